package walk

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func (r *run) includeVars() {
	r.bind(playbook.FreeForm + " file dir depth files_matching ignore_files extensions ignore_unknown_extensions name hash_behaviour")
	var paths []string
	if folder := r.text("dir"); folder != "" {
		paths = r.varsFolder(folder)
	} else {
		paths = []string{r.find("vars", strings.TrimRight(r.text("file", playbook.FreeForm), "\n"))}
	}
	vars := &py.Dict{}
	for _, path := range paths {
		loaded, err := r.LoadVars(path)
		py.Check(err)
		r.AllocItems(3 * loaded.Len())
		vars.Update(loaded.Dict)
	}
	if name := r.text("name"); name != "" {
		vars = py.DictOf(name, vars)
	}
	if r.guessed != nil {
		r.guessed.Trip()
	}
	r.result.value = py.DictOf("ansible_included_var_files", py.ListOf(paths), "ansible_facts", vars.Clone())
	behaviour := r.text("hash_behaviour")
	for name, v := range vars.All() {
		if before, _ := r.t.Scope().Lookup(r.Str(name)); behaviour == "merge" {
			vars.Set(name, mergeValues(r.Runtime, before, v, 0))
		} else if before, _ := r.host.included.Get(name); r.config.Settings.Merge {
			vars.Set(name, mergeValues(r.Runtime, before, v, 0))
		}
	}
	r.setVariables(vars, func(h *host) *py.Dict { return &h.included })
}

// find returns the path of a file that an option names.
func (r *run) find(subfolder, name string) string {
	if name == "" {
		py.Fail("%s names no file", r.task.Title())
	} else if strings.HasPrefix(name, "~/") {
		name = r.join(r.base, name)
	} else if path := r.destination(name); r.Written[path] != nil {
		return path
	}
	return r.t.MustFind(subfolder, name, "it was looked for in the folders "+subfolder+" of the role and of the playbook")
}

// varsFolder returns the files that the option dir chooses.
func (r *run) varsFolder(name string) (paths []string) {
	folder := r.join(filepath.Dir(r.files.Abs(r.task.At.File)), name)
	if role := r.frame.role(); role != nil {
		folder = r.join(filepath.Join(role.path, "vars"), strings.TrimPrefix(name+"/", "vars/")+".")
	}
	depth, _ := py.ToFloat(r.argument("depth"))
	extensions := r.texts("extensions")
	if len(extensions) == 0 {
		extensions = []string{"yaml", "yml", "json"}
	}
	wanted, lenient := r.pattern(r.text("files_matching")), r.flag(r.argument("ignore_unknown_extensions"), false)
	ignored := lists.Map(strings.Fields(strings.Join(r.texts("ignore_files"), " ")), func(end string) *regexp.Regexp { return r.pattern(end + "$") })
	for _, path := range r.filesUnder(folder, int(depth)) {
		file := filepath.Base(path)
		switch {
		case !wanted.MatchString(file) || slices.ContainsFunc(ignored, func(end *regexp.Regexp) bool { return end.MatchString(file) }):
		case slices.Contains(extensions, strings.TrimPrefix(filepath.Ext(file), ".")):
			paths = append(paths, path)
		case !lenient:
			py.Fail("%s does not end in one of %s", r.files.Name(path), strings.Join(extensions, ", "))
		}
	}
	return paths
}

func (r *run) pattern(text string) *regexp.Regexp {
	r.Step(100 * len(text))
	pattern, err := regexp.Compile(text)
	py.Check(err)
	return pattern
}

// filesUnder lists the files of a folder, and then those of its folders, down to a depth unless that is 0.
func (r *run) filesUnder(folder string, depth int) (paths []string) {
	names, err := r.List(folder)
	py.Check(err)
	r.Enter()
	r.Step(200 * (1 + len(names)))
	var below []string
	for _, name := range names {
		path := filepath.Join(folder, name)
		switch mode, err := r.Probe(path); {
		case errors.Is(err, fs.ErrNotExist):
		case !mode.IsDir():
			paths = append(paths, path)
		case depth != 1:
			below = append(below, r.filesUnder(path, depth-1)...)
		}
	}
	r.Leave()
	return append(paths, below...)
}
