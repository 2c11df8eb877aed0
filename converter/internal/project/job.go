package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/revision"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/role"
	"github.com/kubeplain/kubeplain/render"
)

// Job is one set of sources with one set of settings. All its paths are absolute, but for [StdinPath].
type Job struct {
	Settings
	// Target and Environment are empty without a configuration.
	Target      string
	Environment string
	// TargetOut is the folder that the target's environments lie in. It is empty if this one has none, or its own.
	TargetOut string
	// Caller is the folder that the paths in messages start from.
	Caller string
	// Sources are the inputs. In a search, a folder is searched unless it is a role or, without SearchModules, a
	// module.
	Sources       []string
	SearchModules bool
	// Home is the folder that the names of sources start from.
	Home string
	// Chosen is the caller's filter. The files of a source that it leaves out stay.
	Chosen Filter
	// Skipped has the output folders of every job, which no search enters.
	Skipped []string
	// Others has the jobs of the configuration that the caller did not choose.
	Others   []*Job
	Progress func(done, total int)
	// Streams is shared by all jobs of a call.
	Streams *Streams
	// ReadOnly says that the objects are only shown. The folder then gives the settings that it remembers, and no more.
	ReadOnly bool
	// NoArguments says that the steps that are not rendered are only counted and named, never compared or recorded.
	NoArguments bool
	// Revision, unless nil, is read in place of its work tree.
	Revision *revision.Checkout

	// untrusted has the paths that a repository's configuration names. Unlike the caller's, they never widen the root.
	untrusted map[string]bool
}

// Name is TARGET or TARGET/ENVIRONMENT, and empty without a configuration.
func (j *Job) Name() string { return strings.TrimSuffix(j.Target+"/"+j.Environment, "/") }

// Named returns the job of some paths that are read as they are named, with no search and no configuration.
func Named(paths []string, settings Settings) (*Job, render.Diagnostics) {
	settings, problems := settings.Resolve()
	if problems != nil {
		return nil, problems
	}
	job := &Job{Settings: settings, Caller: settings.Dir, Home: settings.Dir, Streams: &Streams{}}
	for _, path := range paths {
		if path != StdinPath {
			path = Absolute(job.Caller, path)
		}
		job.Sources = append(job.Sources, path)
	}
	return job, nil
}

// Request is what the caller asks of a repository.
type Request struct {
	SearchOptions
	// Settings has those that SearchOptions lacks.
	Settings      Settings
	Paths         []string
	SearchModules bool
	// Unconfigured ignores a kubeplain.yaml.
	Unconfigured bool
	// Revision, unless nil, has the sources and, if it has one, the configuration. It may lack a chosen name.
	Revision *revision.Checkout
}

// Jobs returns the chosen jobs of the configuration, or else one job of the paths.
func (r Request) Jobs() ([]*Job, render.Diagnostics) {
	r.Settings.Options = r.Options
	job, problems := Named(r.Paths, r.Settings)
	if problems != nil {
		return nil, problems
	}
	job.Chosen = Filter{Include: r.Include, Exclude: r.Exclude}
	if err := job.Chosen.Check(); err != nil {
		return nil, Usage("%v", err)
	}
	if slices.Contains(r.Paths, StdinPath) {
		return nil, Usage("standard input cannot be searched or mirrored; save it to a file, and name that")
	}
	job.SearchModules = r.SearchModules || len(r.Paths) == 0
	job.Progress = r.Progress
	job.Revision = r.Revision
	if job.Out != "" {
		job.Skipped = []string{job.Out}
	}
	if dir := r.ConfigFolder(); dir != "" {
		return job.configure(dir, r.Targets, r.Environments)
	}
	if len(r.Targets)+len(r.Environments) > 0 {
		return nil, Usage("there is no %s here to choose a target or an environment from", ConfigName)
	}
	if job.Sources == nil {
		job.Sources = []string{job.Caller}
	}
	job.Home = CommonFolder(job.Sources...)
	// A repository is the working folder, as it is for the tools that run in it.
	if len(job.Sources) == 1 && job.Sources[0] == job.Home && !isRoleOrModule(job.Home) {
		job.Dir = job.Home
	}
	return []*Job{job}, nil
}

// TargetJobs returns the chosen jobs of the configuration, which must exist.
func (r Request) TargetJobs() ([]*Job, render.Diagnostics) {
	if r.ConfigFolder() == "" {
		problem := render.Errorf(render.Range{}, CodeUsage, "no path is named, and there is no %s here", ConfigName)
		return nil, render.Diagnostics{*problem.WithHint("name what to read, or write the file with `kubeplain init`")}
	}
	return r.Jobs()
}

// OneEnvironment finds jobs that cannot stand for one cluster, because they are of several environments.
func OneEnvironment(jobs []*Job) render.Diagnostics {
	var names []string
	for _, job := range jobs {
		if job.Environment != "" && !slices.Contains(names, job.Environment) {
			names = append(names, job.Environment)
		}
	}
	if len(names) < 2 {
		return nil
	}
	problem := render.Errorf(render.Range{}, CodeUsage, "there are several environments: %s", strings.Join(names, ", "))
	return render.Diagnostics{*problem.WithHint("choose one with --environment")}
}

func isRoleOrModule(dir string) bool {
	entries, _ := os.ReadDir(dir) // the search reports a folder that cannot be read
	return slices.ContainsFunc(entries, sniff.IsModuleFile) || role.HasEntryPoint(disk{}, dir)
}

// NeedFolders finds a job that has no output folder. The flag is the one that names a folder.
func NeedFolders(jobs []*Job, flag string) render.Diagnostics {
	for _, job := range jobs {
		switch {
		case job.Out != "":
		case job.Target == "":
			return render.Diagnostics{*render.Errorf(render.Range{}, CodeUsage, "no folder is named for the output").
				WithHint("name one with %s DIR, or write a %s with `kubeplain init`", flag, ConfigName)}
		default:
			at := render.Range{File: job.DisplayPath(ConfigName)}
			return render.Diagnostics{
				*render.Errorf(at, CodeUsage, "the target %s has no folder for its output", job.Name()).
					WithHint("give it an `out`, or pass %s DIR", flag),
			}
		}
	}
	return nil
}

// DisplayPath turns a path of the job's working folder into one that the caller can open.
func (j *Job) DisplayPath(path string) string {
	if path == "" || path[0] == '<' {
		return path
	}
	return DisplayPath(j.Caller, Absolute(j.Dir, filepath.FromSlash(path)))
}

// DisplayPaths does so for the positions of messages, in place.
func (j *Job) DisplayPaths(diagnostics render.Diagnostics) render.Diagnostics {
	for i := range diagnostics {
		d := &diagnostics[i]
		d.Range.File = j.DisplayPath(d.Range.File)
		d.Notes = slices.Clone(d.Notes)
		for k := range d.Notes {
			d.Notes[k].Range.File = j.DisplayPath(d.Notes[k].Range.File)
		}
	}
	return diagnostics
}
