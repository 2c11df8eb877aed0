package converter

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/config"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// ConfigName is the name of a repository's configuration file.
const ConfigName = sniff.ConfigName

// configFolder returns the folder whose configuration applies, or "". With no path, that may be one above the
// caller's, up to the top of the work tree.
func (r request) configFolder(caller string) string {
	dir, top := caller, cmp.Or(workTree(caller), caller)
	if r.unconfigured || len(r.paths) > 1 {
		return ""
	}
	if len(r.paths) == 1 {
		dir = absolute(caller, r.paths[0])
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

// configuration is a parsed file with what its jobs need.
type configuration struct {
	*config.File
	text string
	// root is the folder that nothing in the file may lead out of.
	root string
}

func (j *job) readConfig() (*configuration, render.Diagnostics) {
	c := &configuration{root: findRoots(j.home, nil, &Options{Root: j.options.Root})[0]}
	files, err := rootfs.Open(j.home, []rootfs.Root{{Path: c.root}}, j.options.limits())
	if err == nil {
		defer files.Close()
		c.text, err = files.ReadText(ConfigName)
	}
	if err != nil {
		return nil, failure(err, ConfigName)
	}
	var problems render.Diagnostics
	c.File, problems = config.Parse(ConfigName, c.text)
	source := secret.NewExcerpt(c.text)
	for i := range problems {
		problems[i].Source = source.Line(problems[i].Range.Line)
	}
	return c, problems
}

// configure returns a job for each chosen target and environment, each with this job's settings on top.
func (j *job) configure(dir string, r request) ([]*job, render.Diagnostics) {
	j.home = dir
	j.moveTo(dir)
	c, problems := j.readConfig()
	if problems != nil {
		return nil, j.respell(problems)
	}
	var jobs, all []*job
	environments := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.Targets)) {
		target := c.Targets[name]
		names := slices.Sorted(maps.Keys(target.Environments))
		if len(names) == 0 {
			names = []string{""}
		}
		for _, environment := range names {
			next := j.forTarget(c, name, environment)
			all, environments[environment] = append(all, next), true
			if chooses(r.Targets, name) && chooses(r.Environments, environment) {
				jobs = append(jobs, next)
			}
		}
	}
	delete(environments, "")
	problems = slices.Concat(unknownNames("target", r.Targets, c.Targets), unknownNames("environment", r.Environments, environments), c.checkJobs(all))
	if problems == nil && jobs == nil {
		problems = usage("no chosen target has a chosen environment")
	}
	for _, next := range jobs {
		for _, other := range all {
			next.skipped = append(slices.Clip(next.skipped), other.out)
		}
	}
	for _, next := range jobs {
		if j.out != "" && len(all) == 1 {
			next.out = j.out
		} else if j.out != "" {
			next.out = filepath.Join(j.out, next.name)
		}
		if j.out != "" {
			delete(next.options.untrusted, next.out)
		}
	}
	return jobs, j.respell(problems)
}

func chooses(chosen []string, name string) bool {
	return len(chosen) == 0 || slices.Contains(chosen, name)
}

func unknownNames[T any](what string, chosen []string, known map[string]T) (problems render.Diagnostics) {
	for _, name := range chosen {
		if _, exists := known[name]; !exists {
			problems = append(problems, *render.Errorf(render.Range{File: ConfigName}, codeUsage, "there is no %s %q", what, name).
				WithHint("the file has %s", cmp.Or(strings.Join(slices.Sorted(maps.Keys(known)), ", "), "none")))
		}
	}
	return problems
}

func (j *job) forTarget(c *configuration, name, environment string) *job {
	target, next := c.Targets[name], *j
	next.name, next.out, next.options.untrusted = strings.TrimSuffix(name+"/"+environment, "/"), "", map[string]bool{}
	next.sources, next.searchModules = []string{j.home}, len(target.Sources) == 0
	if len(target.Sources) > 0 {
		next.sources = nil
	}
	for _, path := range target.Sources {
		next.sources = append(next.sources, next.distrust(absolute(j.home, path)))
	}
	settings := target.Environments[environment]
	next.fallBackOn(&settings, c.text)
	next.fallBackOn(&target.Settings, c.text)
	if settings.Out != "" {
		next.out = next.distrust(absolute(j.home, settings.Out))
	} else if target.Out != "" {
		next.out = next.distrust(filepath.Join(absolute(j.home, target.Out), environment))
	}
	return &next
}

func (j *job) distrust(path string) string {
	j.options.untrusted[path] = true
	return path
}

// fallBackOn adds settings that give way to those that the job has. Lists of values grow at the weak end.
func (j *job) fallBackOn(s *config.Settings, text string) {
	o := &j.options
	paths := func(configured, given []string) (all []string) {
		for _, path := range configured {
			if path = filepath.Clean(path); path == stdinPath {
				path = "./-"
			}
			all = append(all, j.distrust(path))
		}
		return append(all, given...)
	}
	var files []VarFile
	for _, path := range paths(s.VarFiles, nil) {
		files = append(files, VarFile{Path: path})
	}
	if vars := s.VarsText(text); vars != "" {
		files = append(files, VarFile{Path: ConfigName, Text: vars})
	}
	o.VarFiles = append(files, o.VarFiles...)
	o.Defaults, o.Inventories = paths(s.Defaults, o.Defaults), paths(s.Inventories, o.Inventories)
	o.TemplatePaths, o.Cluster, o.CRDs = paths(s.TemplatePaths, o.TemplatePaths), paths(s.Cluster, o.Cluster), paths(s.CRDs, o.CRDs)
	if len(o.VaultPasswordFiles) == 0 {
		o.VaultPasswordFiles = paths(s.VaultPasswordFiles, nil)
	}
	if o.TerraformState == "" && s.TerraformState != "" {
		o.TerraformState = paths([]string{s.TerraformState}, nil)[0]
	}
	if len(o.Tags) == 0 {
		o.Tags = s.Tags
	}
	o.SkipTags = slices.Concat(s.SkipTags, o.SkipTags)
	o.Host, o.AnsibleVersion, o.KubeVersion = cmp.Or(o.Host, s.Host), cmp.Or(o.AnsibleVersion, s.AnsibleVersion), cmp.Or(o.KubeVersion, s.KubeVersion)
	o.Missing, o.Normalize = cmp.Or(o.Missing, Missing(s.Missing)), cmp.Or(o.Normalize, Form(s.Normalize))
	if !j.upgradeSettled && s.UpgradeAPIs != nil {
		o.UpgradeAPIs, j.upgradeSettled = o.UpgradeAPIs || *s.UpgradeAPIs, true
	}
	if len(j.configured.Include) == 0 {
		j.configured.Include = s.Include
	}
	j.configured.Exclude = slices.Concat(s.Exclude, j.configured.Exclude)
	j.settings.Layout, j.settings.Secrets = cmp.Or(j.settings.Layout, tree.Layout(s.Layout)), cmp.Or(j.settings.Secrets, tree.SecretPolicy(s.Secrets))
	j.compare.Namespace, j.compare.Ignore = cmp.Or(j.compare.Namespace, s.Namespace), slices.Concat(s.Ignore, j.compare.Ignore)
	j.disabled = slices.Concat(s.Disable, j.disabled)
}

// checkJobs finds the folders that a configuration may not write to.
func (c *configuration) checkJobs(jobs []*job) (problems render.Diagnostics) {
	fail := func(j *job, format string, args ...any) {
		problems = append(problems, *render.Errorf(render.Range{File: ConfigName}, config.Code, j.name+": "+format, args...))
	}
	for i, j := range jobs {
		if err := j.configured.Check(); err != nil {
			fail(j, "%v", err)
		}
		if j.out == "" {
			continue
		}
		relative, inside := rootfs.Within(resolved(c.root), resolved(j.out))
		if !inside || slices.ContainsFunc(strings.Split(filepath.ToSlash(relative), "/"), func(part string) bool { return strings.EqualFold(part, ".git") }) {
			fail(j, "the folder %s lies outside the root; only --out can name such a folder", j.spell(j.out))
		}
		for _, other := range jobs[:i] {
			if other.out != "" && (under([]string{other.out}, j.out) || under([]string{j.out}, other.out)) {
				fail(j, "the folder %s overlaps that of %s; give each its own", j.spell(j.out), other.name)
			}
		}
	}
	return problems
}
