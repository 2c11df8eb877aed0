package starter

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

const heading = `# A bare "kubeplain convert" writes each target to its folder, and a bare "kubeplain check" guards it.
# A target also takes vars, varFiles, inventories, environments, ignore and more: see docs/configuration.md of kubeplain.
`

// text returns the configuration, with the folders for the output under out.
func (p *plan) text(out string) string {
	text := []byte(heading)
	if len(p.trials) > 0 {
		text = manifest.AppendComment(text, "Left out as tests or examples: "+strings.Join(p.trials, ", "))
	}
	text = fmt.Appendf(text, "version: %d\ntargets:\n", project.FormatVersion)
	for _, name := range slices.Sorted(maps.Keys(p.targets)) {
		folder := out
		if len(p.targets) > 1 {
			folder = path.Join(out, name)
		}
		if sample := p.targets[name].sample; sample != nil {
			text = sample.appendTarget(text, name, folder)
			continue
		}
		text = appendKey(text, "  ", name)
		text = p.targets[name].appendTo(text, folder)
	}
	return string(text)
}

func (t *target) appendTo(text []byte, out string) []byte {
	const indent = "    "
	if t.searched > 0 {
		text = fmt.Appendf(
			text,
			"%s# With no sources, the whole folder is searched. That finds %d today.\n",
			indent,
			t.searched,
		)
	}
	text = appendSources(text, indent, t.sources)
	text = appendList(text, indent, "exclude", t.exclude)
	text = appendList(text, indent, "inventories", t.inventories)
	text = appendList(text, indent, "varFiles", t.varFiles)
	text = append(text, indent+"out: "+scalar(out)+"\n"...)
	if len(t.environments) == 0 {
		return text
	}
	text = appendKey(text, indent, "environments")
	for _, name := range slices.Sorted(maps.Keys(t.environments)) {
		const inner = indent + "    "
		text = appendKey(text, indent+"  ", name)
		text = appendSources(text, inner, t.environments[name].sources)
		text = appendList(text, inner, "inventories", t.environments[name].inventories)
		text = appendList(text, inner, "varFiles", t.environments[name].varFiles)
	}
	return text
}

func appendKey(text []byte, indent, key string) []byte {
	return append(text, indent+scalar(key)+":\n"...)
}

func appendSources(text []byte, indent string, sources []source) []byte {
	if len(sources) > 0 {
		text = appendKey(text, indent, "sources")
	}
	for _, found := range sources {
		text = manifest.AppendComment(append(text, indent+"  "...), found.remark)
		text = append(text, indent+"  - "+scalar(found.path)+"\n"...)
	}
	return text
}

func appendList(text []byte, indent, key string, items []string) []byte {
	if len(items) == 1 {
		return append(text, indent+key+": "+scalar(items[0])+"\n"...)
	}
	if len(items) > 0 {
		text = appendKey(text, indent, key)
	}
	for _, item := range items {
		text = append(text, indent+"  - "+scalar(item)+"\n"...)
	}
	return text
}

// scalar spells a text as YAML on one line.
func scalar(text string) string {
	node := manifest.NewString(text)
	if strings.Contains(text, "\n") {
		return string(manifest.AppendJSON(nil, node))
	}
	return strings.TrimSuffix(string(manifest.AppendYAML(nil, node)), "\n")
}
