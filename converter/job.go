package converter

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/discover"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/render"
)

// SearchOptions are the settings of the functions that search a repository. Where the repository has a
// [ConfigName], they win over it.
type SearchOptions struct {
	Options
	// Include and Exclude choose sources by glob patterns, relative to the repository. What an earlier run wrote
	// for the other sources stays.
	Include, Exclude []string
	// Targets and Environments choose among those of the configuration. Empty means all.
	Targets, Environments []string
	// Progress, unless nil, is told how many candidates have been dealt with. Calls do not overlap.
	Progress func(done, total int)
}

// job is one set of sources with one set of values, and the folder that they go to.
type job struct {
	// name is target or target/environment, and empty without a configuration.
	name    string
	options Options
	// caller is the absolute folder that the caller's paths, and those in messages, start from.
	caller string
	// sources are absolute. A folder is searched, unless it is a role or, without searchModules, a module.
	sources       []string
	searchModules bool
	// home is the absolute folder that names of sources start from.
	home string
	// chosen is the caller's filter, and configured the configuration's.
	chosen, configured discover.Filter
	// out is absolute or empty. skipped has the folders of every job.
	out      string
	skipped  []string
	settings tree.Settings
	compare  CompareOptions
	disabled []string
	progress func(done, total int)
	// upgradeSettled says that an environment has spoken, so that its target's upgradeApis does not count.
	upgradeSettled bool
}

// request is what the caller asks of all jobs.
type request struct {
	SearchOptions
	paths         []string
	out           string
	settings      tree.Settings
	compare       CompareOptions
	disabled      []string
	searchModules bool
	// unconfigured pays no heed to a configuration.
	unconfigured bool
}

// jobs returns the configuration's jobs, or else one job of the paths.
func (r request) jobs() ([]*job, render.Diagnostics) {
	caller, err := filepath.Abs(r.Dir)
	filter := discover.Filter{Include: r.Include, Exclude: r.Exclude}
	if err = cmp.Or(err, filter.Check()); err != nil {
		return nil, usage("%v", err)
	}
	if slices.Contains(r.paths, stdinPath) {
		return nil, usage("standard input cannot be searched or mirrored; save it to a file, and name that")
	}
	r.streams = &streams{}
	j := &job{
		options: r.Options, caller: caller, searchModules: r.searchModules || len(r.paths) == 0,
		chosen: filter, settings: r.settings, compare: r.compare, disabled: r.disabled, progress: r.Progress,
	}
	if r.out != "" {
		j.out = absolute(caller, r.out)
		j.skipped = []string{j.out}
	}
	if dir := r.configFolder(caller); dir != "" {
		return j.configure(dir, r)
	}
	if len(r.Targets)+len(r.Environments) > 0 {
		return nil, usage("there is no %s here to choose a target or an environment from", ConfigName)
	}
	for _, path := range r.paths {
		j.sources = append(j.sources, absolute(caller, path))
	}
	if j.sources == nil {
		j.sources = []string{caller}
	}
	j.home, j.options.Dir = commonFolder(j.sources), caller
	if len(j.sources) == 1 && j.sources[0] == j.home && !isRoleOrModule(j.home) {
		j.moveTo(j.home)
	}
	return []*job{j}, nil
}

// moveTo makes a repository the working folder, as it is for the tools that run in it.
func (j *job) moveTo(dir string) {
	o := &j.options
	if o.Dir = dir; dir == j.caller {
		return
	}
	fix := func(path string) string {
		if path == "" || path == stdinPath {
			return path
		}
		return absolute(j.caller, path)
	}
	o.Root, o.TerraformState, o.VarFiles = fix(o.Root), fix(o.TerraformState), slices.Clone(o.VarFiles)
	for i, file := range o.VarFiles {
		if file.Text == "" {
			o.VarFiles[i].Path = fix(file.Path)
		}
	}
	for _, list := range []*[]string{&o.Defaults, &o.TemplatePaths, &o.Inventories, &o.VaultPasswordFiles, &o.Cluster, &o.CRDs} {
		*list = slices.Clone(*list)
		for i, path := range *list {
			(*list)[i] = fix(path)
		}
	}
}

// spell turns a path of the job's working folder into one that the caller can open.
func (j *job) spell(path string) string {
	if path == "" || path[0] == '<' {
		return path
	}
	whole := absolute(j.options.Dir, filepath.FromSlash(path))
	if relative, err := filepath.Rel(j.caller, whole); err == nil && len(relative) < len(whole) {
		whole = relative
	}
	return filepath.ToSlash(whole)
}

func (j *job) respell(diagnostics render.Diagnostics) render.Diagnostics {
	for i := range diagnostics {
		d := &diagnostics[i]
		d.Range.File, d.Notes = j.spell(d.Range.File), slices.Clone(d.Notes)
		for k := range d.Notes {
			d.Notes[k].Range.File = j.spell(d.Notes[k].Range.File)
		}
	}
	return diagnostics
}

// commonFolder returns the deepest folder that is, or holds, each absolute path.
func commonFolder(paths []string) string {
	dir := paths[0]
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	for _, path := range paths {
		for !under([]string{dir}, path) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}

func isRoleOrModule(dir string) bool {
	entries, _ := os.ReadDir(dir) // the search reports a folder that cannot be read
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return sniff.IsModuleFile(entry) || entry.Name() == "tasks" })
}
