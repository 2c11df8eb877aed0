package project

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// maxListed is the most sources that a starter names. Past it, a search is easier to keep up than a list.
const maxListed = 40

// Found is a source for a first configuration.
type Found struct {
	// Path is relative to the configuration, with slashes.
	Path string
	// Remark says what it is and what it needs.
	Remark string
}

// Starter returns a first configuration, with a target for each top folder that has sources.
func Starter(found []Found, out string) string {
	text := fmt.Appendf(nil, `# A bare "kubeplain convert" writes each target to its folder, and a bare "kubeplain check" guards it.
# A target also takes vars, varFiles, inventories, environments, ignore and more: see docs/configuration.md of kubeplain.
version: %d
targets:
`, formatVersion)
	if len(found) > maxListed {
		return fmt.Sprintf("%s  all:\n    # With no sources, the whole folder is searched. That finds %d today.\n    out: %s", text, len(found), scalar(out))
	}
	targets := map[string][]Found{}
	for _, source := range found {
		top, _, _ := strings.Cut(source.Path, "/")
		top, _, _ = strings.Cut(top, ".")
		name := cmp.Or(strings.ToLower(toName(top)), "main")
		targets[name] = append(targets[name], source)
	}
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		text = fmt.Appendf(text, "  %s:\n    sources:\n", strings.TrimSuffix(scalar(name), "\n"))
		for _, source := range targets[name] {
			text = manifest.AppendComment(append(text, "      "...), source.Remark)
			text = append(text, "      - "+scalar(source.Path)...)
		}
		if len(targets) == 1 {
			name = ""
		}
		text = append(text, "    out: "+scalar(path.Join(out, name))...)
	}
	return string(text)
}

// scalar spells a text as one line of YAML, with its line end.
func scalar(text string) string {
	node := manifest.NewString(text)
	if strings.Contains(text, "\n") {
		return string(manifest.AppendJSON(nil, node)) + "\n"
	}
	return string(manifest.AppendYAML(nil, node))
}
