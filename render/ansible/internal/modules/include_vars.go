package modules

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func includeVars(run *task.Run, world *World) {
	run.Bind(playbook.FreeForm +
		" file dir depth files_matching ignore_files extensions ignore_unknown_extensions name hash_behaviour")
	var paths []string
	if folder := run.Text("dir"); folder != "" {
		paths = varsFilesIn(run, world.Disk, folder)
	} else {
		paths = []string{world.Disk.find(run, "vars", strings.TrimRight(run.Text("file", playbook.FreeForm), "\n"))}
	}
	setVariablesOf(run, world, paths)
}

func setVariablesOf(run *task.Run, world *World, paths []string) {
	variables := &py.Dict{}
	for _, path := range paths {
		loaded, err := world.session.LoadVars(path)
		py.Check(err)
		variables.Update(loaded.Dict)
	}
	if name := run.Text("name"); name != "" {
		variables = py.DictOf(name, variables)
		if run.Templar.Tracing() {
			variables.Define(name, &py.Definition{At: run.Task.At, Note: "include_vars"})
		}
	}
	if run.Guessed != nil {
		run.Guessed.Trip()
	}
	run.Result.Value = py.DictOf("ansible_included_var_files", py.ListOf(paths), "ansible_facts", variables.Clone())
	if run.Text("hash_behaviour") == "merge" {
		for name, v := range variables.All() {
			before, _ := run.Templar.Scope().Lookup(run.Templar.Str(name))
			variables.Set(name, MergeVariables(world.session.Budget(), before, v))
		}
	}
	run.Result.Variables = variables
	run.Result.Store = task.IncludedVars
}

// loadVars is that of community.sops. The session leaves the encrypted values unknown.
func loadVars(run *task.Run, world *World) {
	run.Bind("")
	setVariablesOf(run, world, []string{world.Disk.find(run, "vars", run.Text("file"))})
}

// MergeVariables merges dictionaries to any depth, as hash_behaviour = merge does. Of other values, the higher wins.
func MergeVariables(b *budget.Budget, lower, higher py.Value) py.Value {
	return merge(b, lower, higher, 0)
}

func merge(b *budget.Budget, lower, higher py.Value, depth int) py.Value {
	b.Descend(depth)
	if !py.Is[*py.Dict](lower) || !py.Is[*py.Dict](higher) {
		return higher
	}
	both := py.AsDict(lower).Clone()
	both.KeyMarks |= py.AsDict(higher).KeyMarks
	for key, v := range py.AsDict(higher).All() {
		before, _ := both.Get(key)
		both.Set(key, merge(b, before, v, depth+1))
		both.Define(key, py.AsDict(higher).Definition(key))
	}
	return both
}

// varsFilesIn returns the files that the option dir chooses.
func varsFilesIn(run *task.Run, disk *Disk, name string) []string {
	files := run.Templar.Engine.Files
	folder := disk.Join(filepath.Dir(files.Abs(run.Task.At.File)), name)
	if role := run.Context.RolePath; role != "" {
		folder = disk.Join(filepath.Join(role, "vars"), strings.TrimPrefix(name+"/", "vars/")+".")
	}
	depth, _ := py.ToFloat(run.Argument("depth"))
	extensions := run.Texts("extensions")
	if len(extensions) == 0 {
		extensions = []string{"yaml", "yml", "json"}
	}
	wanted := compile(run.Text("files_matching"))
	lenient := run.Flag(run.Argument("ignore_unknown_extensions"), false)
	ignored := lists.Map(strings.Fields(strings.Join(run.Texts("ignore_files"), " ")), func(end string) *regexp.Regexp {
		return compile(end + "$")
	})
	var paths []string
	for _, path := range disk.FilesUnder(folder, int(depth)) {
		file := filepath.Base(path)
		matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(file) }
		switch {
		case !matches(wanted) || slices.ContainsFunc(ignored, matches):
		case slices.Contains(extensions, strings.TrimPrefix(filepath.Ext(file), ".")):
			paths = append(paths, path)
		case !lenient:
			py.Fail("%s does not end in one of %s", files.Name(path), strings.Join(extensions, ", "))
		}
	}
	return paths
}

func compile(text string) *regexp.Regexp {
	pattern, err := regexp.Compile(text)
	py.Check(err)
	return pattern
}
