package project

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/revision"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// ConfigFolder returns the folder whose configuration applies, or "". With no path, that may be one above the
// caller's, up to the top of the work tree.
func (r Request) ConfigFolder() string {
	dir, err := filepath.Abs(r.Dir)
	if err != nil || r.Unconfigured || len(r.Paths) > 1 {
		return ""
	}
	top := cmp.Or(WorkTree(dir), dir)
	if len(r.Paths) == 1 {
		dir = Absolute(dir, r.Paths[0])
		top = dir
	}
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ConfigName)); err == nil {
			return dir
		}
		if dir == top {
			return ""
		}
	}
}

// configFile is a parsed configuration with its text.
type configFile struct {
	*Config
	text string
}

func (j *Job) readConfigText(checkout *revision.Checkout) (string, error) {
	var roots []rootfs.Root
	for _, path := range j.ownRoots() {
		roots = append(roots, rootfs.Root{Path: path})
	}
	if checkout != nil {
		roots = checkout.Mount(roots)
	}
	files, err := rootfs.Open(j.Home, roots, j.Limits())
	if err != nil {
		return "", err
	}
	defer files.Close()
	return files.ReadText(ConfigName)
}

func (j *Job) readConfig() (*configFile, render.Diagnostics) {
	text, err := j.readConfigText(j.Revision)
	if j.Revision != nil && errors.Is(err, fs.ErrNotExist) {
		// The change that adds the configuration is judged by it.
		text, err = j.readConfigText(nil)
	}
	if err != nil {
		return nil, FileError(err, ConfigName)
	}
	config, problems := parseConfig(ConfigName, text)
	excerpt := secret.NewExcerpt(text)
	for i := range problems {
		problems[i].Source = excerpt.Line(problems[i].Range.Line)
	}
	return &configFile{config, text}, problems
}

// configure returns a job for each chosen target and environment, each with this job's settings on top.
func (j *Job) configure(dir string, targets, environments []string) ([]*Job, render.Diagnostics) {
	j.Home = dir
	j.Dir = dir
	config, problems := j.readConfig()
	if problems != nil {
		return nil, j.DisplayPaths(problems)
	}
	all := j.configuredJobs(config)
	var chosen, others []*Job
	knownEnvironments := map[string]bool{}
	for _, job := range all {
		if job.Environment != "" {
			knownEnvironments[job.Environment] = true
		}
		if chooses(targets, job.Target) && chooses(environments, job.Environment) {
			chosen = append(chosen, job)
		} else {
			others = append(others, job)
		}
	}
	if j.Revision == nil {
		problems = slices.Concat(
			unknownNames("target", targets, config.Targets),
			unknownNames("environment", environments, knownEnvironments),
			checkFolders(all),
		)
		if problems == nil && chosen == nil {
			problems = Usage("no chosen target has a chosen environment")
		}
	}
	skipped := j.Skipped
	for _, job := range all {
		skipped = append(skipped, job.Out)
	}
	for _, job := range all {
		job.Skipped = skipped
		job.Others = others
		if j.Out != "" && len(all) == 1 {
			job.Out = j.Out
			job.TargetOut = j.Out
		} else if j.Out != "" {
			job.Out = filepath.Join(j.Out, job.Name())
			job.TargetOut = filepath.Join(j.Out, job.Target)
		}
		if job.Environment == "" {
			job.TargetOut = ""
		}
	}
	return chosen, j.DisplayPaths(problems)
}

func (j *Job) configuredJobs(config *configFile) []*Job {
	var jobs []*Job
	for _, target := range slices.Sorted(maps.Keys(config.Targets)) {
		environments := slices.Sorted(maps.Keys(config.Targets[target].Environments))
		if len(environments) == 0 {
			environments = []string{""}
		}
		for _, environment := range environments {
			jobs = append(jobs, j.forTarget(config, target, environment))
		}
	}
	return jobs
}

func chooses(chosen []string, name string) bool {
	return len(chosen) == 0 || slices.Contains(chosen, name)
}

func unknownNames[T any](what string, chosen []string, known map[string]T) render.Diagnostics {
	var problems render.Diagnostics
	for _, name := range chosen {
		if _, exists := known[name]; exists {
			continue
		}
		names := cmp.Or(strings.Join(slices.Sorted(maps.Keys(known)), ", "), "none")
		problem := render.Errorf(render.Range{File: ConfigName}, CodeUsage, "there is no %s %q", what, name)
		problems = append(problems, *problem.WithHint("the file has %s", names))
	}
	return problems
}

func (j *Job) forTarget(config *configFile, name, environment string) *Job {
	target := config.Targets[name]
	job := *j
	job.Target = name
	job.Environment = environment
	job.Out = ""
	job.untrusted = map[string]bool{}
	callers := j.Paths()
	distrust := func(path string) string {
		path = Absolute(j.Home, path)
		job.untrusted[path] = !slices.Contains(callers, path)
		return path
	}

	sources := slices.Concat(target.Sources, target.Environments[environment].Sources)
	job.SearchModules = len(sources) == 0
	job.Sources = nil
	for _, path := range sources {
		job.Sources = append(job.Sources, distrust(path))
	}
	if job.SearchModules {
		job.Sources = []string{j.Home}
	}

	if target.Out != "" && target.Environments[environment].Out == "" {
		job.TargetOut = Absolute(j.Home, target.Out)
	}
	if target.Out != "" {
		target.Out = filepath.Join(target.Out, environment)
	}
	for _, settings := range []Settings{target.Environments[environment].Settings, target.Settings} {
		settings.mapPaths(distrust)
		for _, path := range settings.VarPaths {
			settings.VarFiles = append(settings.VarFiles, VarFile{Path: path})
		}
		for _, name := range slices.Sorted(maps.Keys(settings.VarTexts)) {
			settings.VarFiles = append(settings.VarFiles, VarFile{Path: settings.VarTexts[name], Variable: name})
		}
		if vars := settings.varsText(config.text); vars != "" {
			settings.VarFiles = append(settings.VarFiles, VarFile{Path: ConfigName, Text: vars})
		}
		if j.NoEnv {
			settings.AllowEnv = nil
		}
		job.fallBackOn(settings)
	}
	job.UpgradeAPIs = job.UpgradeAPIs || job.Upgrade != nil && *job.Upgrade
	return &job
}

// checkFolders finds the folders that a configuration may not write to.
func checkFolders(jobs []*Job) render.Diagnostics {
	var problems render.Diagnostics
	fail := func(job *Job, format string, args ...any) {
		problem := render.Errorf(render.Range{File: ConfigName}, codeConfiguration, job.Name()+": "+format, args...)
		problems = append(problems, *problem)
	}
	for i, job := range jobs {
		if err := job.Check(); err != nil {
			fail(job, "%v", err)
		}
		if job.Out == "" {
			continue
		}
		out := rootfs.Resolved(job.Out)
		inside := slices.ContainsFunc(
			job.ownRoots(),
			func(root string) bool { return Under(out, rootfs.Resolved(root)) },
		)
		if !inside || rootfs.NamesGit(out) {
			fail(
				job,
				"the folder %s lies outside the root; only --out can name such a folder",
				job.DisplayPath(job.Out),
			)
		}
		for _, other := range jobs[:i] {
			if other.Out != "" && (Under(job.Out, other.Out) || Under(other.Out, job.Out)) {
				fail(
					job,
					"the folder %s overlaps that of %s; give each its own",
					job.DisplayPath(job.Out),
					other.Name(),
				)
			}
		}
	}
	return problems
}
