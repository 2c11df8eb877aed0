package converter

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
)

// CheckOptions are the settings of [Check].
type CheckOptions struct {
	SearchOptions
	CompareOptions
	TreeOptions
	// Against is the folder of committed output. Where it is empty, a configuration's targets name theirs.
	Against string
	// Update first rewrites the committed output, also where a person has edited what an earlier run wrote.
	Update bool
	// Disable names the rules that are switched off.
	Disable []string
}

// Findings is what [Check] found.
type Findings struct {
	report report.Findings
}

// Passed reports whether every source renders, the server would take every object, and nothing has drifted.
func (f *Findings) Passed() bool { return f.report.Passed() }

// Write prints the findings as [FormatText], [FormatJSON], [FormatSARIF], [FormatGitHub], [FormatGitLab],
// [FormatJUnit] or [FormatMarkdown]. All but the first also have the errors that kept a source from being checked.
func (f *Findings) Write(w io.Writer, format Format, color bool) error {
	write, known := map[Format]func(io.Writer) error{
		FormatText: func(w io.Writer) error { return f.report.Text(w, color) },
		FormatJSON: f.report.JSON, FormatSARIF: f.report.SARIF, FormatGitHub: f.report.GitHub,
		FormatGitLab: f.report.GitLab, FormatJUnit: f.report.JUnit, FormatMarkdown: f.report.Markdown,
	}[format]
	if !known {
		return unknownFormat(format)
	}
	return write(w)
}

// Check renders sources, finds what the API server would refuse, and compares the objects with committed output.
//
// Paths are read as by [Render]. With no path, with committed output, with a filter or with a folder that has a
// [ConfigName], sources are found as by [Convert]. It goes on past a source that fails, so there may be errors
// beside a result.
func Check(ctx context.Context, paths []string, options CheckOptions) (*Findings, render.Diagnostics) {
	caller, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, failure(err, "")
	}
	c := &checker{options: options, report: report.Findings{Rules: rules(), FromRoot: fromRoot(caller)}}
	r := request{
		SearchOptions: options.SearchOptions, paths: paths, out: options.Against, settings: options.settings(),
		compare: options.CompareOptions, disabled: options.Disable, searchModules: true,
	}
	var jobs []*job
	if len(paths) == 0 || options.Against != "" || options.Update || r.configFolder(caller) != "" ||
		len(r.Include)+len(r.Exclude)+len(r.Targets)+len(r.Environments) > 0 {
		if jobs, c.diagnostics = r.jobs(); options.Update && !c.diagnostics.HasErrors() {
			c.diagnostics = needFolders(jobs, "--against")
		}
	} else {
		c.diagnostics = c.unknownRules(options.Disable)
	}
	messages, found := make([]render.Diagnostics, len(jobs)), make([]render.Diagnostics, len(jobs))
	for i, j := range jobs {
		_, problems := j.compare.parse()
		messages[i] = append(problems, c.unknownRules(j.disabled)...)
	}
	switch c.diagnostics = append(c.diagnostics, mergeJobs(messages, jobs)...); {
	case c.diagnostics.HasErrors():
	case jobs == nil:
		c.named(ctx, paths)
	default:
		for i, j := range jobs {
			found[i], messages[i] = c.searched(ctx, j)
		}
		c.report.Found, c.diagnostics = mergeJobs(found, jobs), append(c.diagnostics, mergeJobs(messages, jobs)...)
	}
	if c.report.Objects == 0 && !c.diagnostics.HasErrors() {
		c.diagnostics = append(c.diagnostics, noObjects(append(paths, ".")[:max(len(paths), 1)]))
	}
	c.report.Trouble = errorsOf(c.diagnostics)
	return &Findings{c.report}, c.diagnostics
}

// checker gathers the outcome of all jobs.
type checker struct {
	options     CheckOptions
	report      report.Findings
	diagnostics render.Diagnostics
}

func rules() map[string]string {
	summaries := map[string]string{report.CodeDrift: "The committed output equals what the sources yield."}
	for _, rule := range kube.Rules() {
		summaries[rule.Name] = rule.Summary
	}
	return summaries
}

func (c *checker) unknownRules(names []string) (problems render.Diagnostics) {
	for _, name := range names {
		if _, known := c.report.Rules[name]; known {
			continue
		}
		problem := render.Errorf(render.Range{}, codeUsage, "there is no rule %q", name).WithHint("docs/rules.md lists the rules")
		if nearest := suggest.Nearest(name, maps.Keys(c.report.Rules)); nearest != "" {
			problem = problem.WithHint("did you mean %q?", nearest)
		}
		problems = append(problems, *problem)
	}
	return problems
}

// fromRoot returns a function that spells the caller's paths from the top of the work tree.
func fromRoot(caller string) func(string) string {
	return func(path string) string {
		whole := absolute(caller, filepath.FromSlash(path))
		if relative, inside := rootfs.Within(cmp.Or(workTree(whole), caller), whole); inside {
			return filepath.ToSlash(relative)
		}
		return path
	}
}

func (c *checker) named(ctx context.Context, paths []string) {
	s, problems := openSession(ctx, paths, c.options.Options, nil)
	if s == nil {
		c.diagnostics = problems
		return
	}
	defer s.close()
	outcomes, diagnostics := s.run(paths, s.load)
	for _, out := range outcomes {
		c.report.Sources = append(c.report.Sources, out.name())
	}
	objects := objectsOf(outcomes)
	found, others := s.validate(objects, diagnostics, c.options.Disable)
	c.report.Objects, c.report.Found, c.diagnostics = len(objects), s.quote(found), s.finish(others)
}

func (c *checker) searched(ctx context.Context, j *job) (found, diagnostics render.Diagnostics) {
	v, diagnostics := j.survey(ctx)
	if v == nil {
		return nil, diagnostics
	}
	defer v.close()
	var outcomes []*outcome
	for _, s := range v.sources {
		if s.status != report.Outside && s.status != report.Unused {
			outcomes = append(outcomes, s.outcome)
			if name := j.spell(s.Path); !slices.Contains(c.report.Sources, name) {
				c.report.Sources = append(c.report.Sources, name)
			}
		}
	}
	objects := v.converted()
	found, diagnostics = v.validate(objects, slices.Concat(diagnostics, v.notChecked(), v.gather(outcomes)), j.disabled)
	c.report.Objects, found = c.report.Objects+len(objects), j.respell(v.quote(found))
	if j.out != "" {
		diagnostics = append(diagnostics, c.guard(v)...)
	}
	return found, v.tell(diagnostics)
}

// notChecked accounts for the sources that gave no object to check, and no error.
func (v *survey) notChecked() (diagnostics render.Diagnostics) {
	add := func(severity render.Severity, code string, s *source) {
		diagnostics = append(diagnostics, render.Diagnostic{
			Severity: severity, Code: code, Range: render.Range{File: s.Path}, Message: "not checked: " + s.Reason,
		})
	}
	for _, s := range v.having(report.Outside) {
		add(render.Notice, render.CodeNotRendered, s)
	}
	var unused []string
	for _, s := range v.having(report.Unused) {
		if s.outcome != nil && s.outcome.firstWithCode(render.CodeNoHosts) != nil {
			add(render.Warning, render.CodeNoHosts, s)
		} else {
			unused = append(unused, v.job.spell(s.Path))
		}
	}
	if unused == nil {
		return diagnostics
	}
	return append(diagnostics, render.Diagnostic{
		Severity: render.Notice, Code: render.CodeNotRendered, Message: "not checked, because unused with these values: " + some(unused),
		Hint: "`kubeplain convert --dry-run` says why",
	})
}

// guard updates the committed output if it is to, and compares it with what the sources yield.
func (c *checker) guard(v *survey) render.Diagnostics {
	plan, diagnostics := v.plan()
	if c.options.Update {
		changes, warnings := v.apply(plan, tree.Mode{OverwriteEdited: true, OverwriteForeign: c.options.Force})
		if diagnostics = append(diagnostics, warnings...); changes == nil {
			return diagnostics
		}
		if n := len(changes.Written) + len(changes.Removed); n > 0 {
			diagnostics = append(diagnostics, render.Diagnostic{
				Severity: render.Notice, Code: report.CodeDrift, Range: render.Range{File: v.job.out}, Message: "updated " + report.Count(n, "file"),
			})
		}
	}
	if slices.Contains(v.job.disabled, report.CodeDrift) {
		return diagnostics
	}
	drift, problems := v.drift(plan)
	if drift != nil {
		c.report.Drift = append(c.report.Drift, drift)
	}
	return append(diagnostics, problems...)
}

// validate returns the findings about objects, and the other messages. The reader's messages are sorted among them.
func (s *session) validate(objects []*manifest.Object, read render.Diagnostics, disabled []string) (found, others render.Diagnostics) {
	for _, d := range append(read, s.upgrade(objects)...) {
		if d.Code != manifest.CodeDuplicateKey || slices.Contains(disabled, d.Code) {
			others = append(others, d)
		} else {
			d.Severity = render.Error
			found = append(found, d)
		}
	}
	for _, d := range s.catalog(objects).Validate(budget.New(s.ctx, s.limits), objects, s.version) {
		if d.Severity == render.Notice || d.Code == render.CodeLimit {
			others = append(others, d)
		} else if !slices.Contains(disabled, d.Code) {
			found = append(found, d)
		}
	}
	return found, others
}
