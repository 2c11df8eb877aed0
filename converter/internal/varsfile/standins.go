package varsfile

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// appendStandIns adds the entries for the plugins that are never run. They belong in kubeplain.yaml and are no
// variables, so they are comments here.
func appendStandIns(out []byte, unknowns []render.Unknown) []byte {
	plugins := slices.DeleteFunc(slices.Clone(unknowns), func(use render.Unknown) bool { return use.Plugin == "" })
	if len(plugins) == 0 {
		return out
	}
	out = appendComment(
		append(out, '\n'),
		"These plugins are never run. Copy the entries to a target of kubeplain.yaml, and give each a Jinja\n"+
			"expression of value, args and kwargs. A fixed text needs quotes of its own: \"'text'\".",
	)
	out = manifest.AppendComment(out, "standIns:")
	for _, uses := range group(plugins, func(use render.Unknown) string { return use.Plugin }) {
		kind, name, _ := strings.Cut(uses[0].Plugin, ":")
		place := render.Range{File: uses[0].Range.File, Line: uses[0].Range.Line}
		out = manifest.AppendComment(out, "  # Used at "+place.String())
		out = manifest.AppendComment(
			out,
			"  - "+kind+": "+strings.TrimSpace(string(manifest.AppendYAML(nil, manifest.NewString(name)))),
		)
		out = manifest.AppendComment(out, "    expression: "+render.Unknown{Name: name}.Placeholder())
	}
	return out
}
