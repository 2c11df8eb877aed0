package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/clustertool"
)

// useOfScriptFiles returns how the files that a command line runs, or those that these run, change a cluster, or "".
func (i *instance) useOfScriptFiles(line string) string {
	r := i.module.run
	base := "."
	if folders := i.texts(i.block.Body, "working_dir", "working_directory"); folders != nil {
		base = strings.Join(folders, "")
	}
	key := commandLine{base, line}
	use, isKnown := r.scriptUses[key]
	if !isKnown {
		use = r.useOfScriptFiles(base, line)
		r.scriptUses[key] = use
	}
	return use
}

// commandLine is a line and the folder that it runs in.
type commandLine struct {
	base string
	line string
}

func (r *run) useOfScriptFiles(base, line string) string {
	found := map[string]bool{}
	for _, command := range clustertool.Split(line) {
		names := []string{command.Script()}
		if len(command.Words) > 0 && strings.Contains(command.Words[0], "/") {
			names = append(names, command.Words[0])
		}
		r.collectFiles(found, base, names)
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		text, _ := r.eval.Files.ReadText(path) // what cannot be read is not seen to write
		if clustertool.IsShellScript(path, text) && clusterProgramIn(text) != "" ||
			clustertool.IsCode(path, text) && clustertool.WritesInCode(text) {
			r.eval.Use(path, len(text)) // by which a search knows that the module is about a cluster
			return "a script"
		}
	}
	return ""
}
