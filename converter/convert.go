package converter

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/converter/internal/varsfile"
	"github.com/kubeplain/kubeplain/render"
)

// Layout says how objects are spread over files.
type Layout string

// The layouts.
const (
	FilePerObject = Layout(tree.PerObject)
	FilePerSource = Layout(tree.PerSource)
)

// SecretPolicy says what becomes of Secrets that have values.
type SecretPolicy string

// The policies.
const (
	// WriteSecrets writes them to files that only their owner may read, with a warning.
	WriteSecrets = SecretPolicy(tree.WriteSecrets)
	OmitSecrets  = SecretPolicy(tree.OmitSecrets)
)

// TreeOptions say how a converted folder is written. An empty setting is the configuration's, else the one that
// the folder was last written with, else [FilePerObject] or [WriteSecrets].
type TreeOptions struct {
	Layout  Layout
	Secrets SecretPolicy
	// Force also overwrites and removes files that a person made or edited.
	Force bool
}

func (o TreeOptions) settings() tree.Settings {
	return tree.Settings{Layout: tree.Layout(o.Layout), Secrets: tree.SecretPolicy(o.Secrets)}
}

// ConvertOptions are the settings of [Convert].
type ConvertOptions struct {
	SearchOptions
	TreeOptions
	// Out is the folder to write. It may be empty if the configuration names the folders.
	Out string
	// DryRun reports what would be done, and touches nothing.
	DryRun bool
}

// Conversion accounts for every source that [Convert] found.
type Conversion struct {
	report report.Conversion
}

// Converted returns the number of sources whose objects were written.
func (c *Conversion) Converted() int { return c.report.Count(report.Converted) }

// Complete reports whether no target or source failed, none needs values, and no file of a person's was in the way.
func (c *Conversion) Complete() bool { return c.report.Complete() }

// Write prints the report as [FormatText], [FormatJSON] or [FormatMarkdown].
func (c *Conversion) Write(w io.Writer, format Format, color bool) error {
	switch format {
	case FormatText:
		return c.report.Text(w, color)
	case FormatJSON:
		return c.report.JSON(w)
	case FormatMarkdown:
		return c.report.Markdown(w)
	}
	return unknownFormat(format)
}

// Convert finds the sources in a repository, or takes the targets of its [ConfigName], and writes their objects as
// plain files. An empty repo is the working folder.
//
// It goes on past a source or target that fails, so there may be errors beside a result.
func Convert(ctx context.Context, repo string, options ConvertOptions) (*Conversion, render.Diagnostics) {
	jobs, diagnostics := request{
		SearchOptions: options.SearchOptions, paths: pathsOf(repo), out: options.Out, settings: options.settings(), searchModules: true,
	}.jobs()
	if diagnostics = append(diagnostics, needFolders(jobs, "--out")...); diagnostics.HasErrors() {
		return nil, diagnostics
	}
	conversion := &Conversion{report.Conversion{DryRun: options.DryRun}}
	mode := tree.Mode{DryRun: options.DryRun, OverwriteEdited: options.Force, OverwriteForeign: options.Force}
	messages := make([]render.Diagnostics, len(jobs))
	for i, j := range jobs {
		var target *report.Target
		if target, messages[i] = j.convert(ctx, mode); target == nil {
			conversion.report.FailedTargets = append(conversion.report.FailedTargets, j.name)
		} else {
			conversion.report.Targets = append(conversion.report.Targets, *target)
		}
	}
	if diagnostics = append(diagnostics, mergeJobs(messages, jobs)...); len(conversion.report.Targets) == 0 {
		return nil, diagnostics
	}
	if conversion.Converted() == 0 {
		diagnostics = append(diagnostics, *render.Errorf(render.Range{}, CodeEmpty, "no source could be converted"))
	}
	return conversion, diagnostics
}

func pathsOf(repo string) []string {
	if repo == "" {
		return nil
	}
	return []string{repo}
}

func needFolders(jobs []*job, flag string) render.Diagnostics {
	for _, j := range jobs {
		if j.out == "" && j.name == "" {
			return render.Diagnostics{*render.Errorf(render.Range{}, codeUsage, "no folder is named for the output").
				WithHint("name one with %s DIR, or write a %s with `kubeplain init`", flag, ConfigName)}
		}
		if j.out == "" {
			return render.Diagnostics{*render.Errorf(render.Range{File: j.spell(ConfigName)}, codeUsage, "the target %s has no folder for its output", j.name).
				WithHint("give it an `out`, or pass %s DIR", flag)}
		}
	}
	return nil
}

func (j *job) convert(ctx context.Context, mode tree.Mode) (*report.Target, render.Diagnostics) {
	v, diagnostics := j.survey(ctx)
	if v == nil {
		return nil, diagnostics
	}
	defer v.close()
	plan, warnings := v.plan()
	target := &report.Target{Name: j.name, Out: j.spell(j.out), Sources: v.accounts(plan)}
	diagnostics = slices.Concat(diagnostics, warnings, v.sourceMessages())
	changes, warnings := v.apply(plan, mode)
	diagnostics = v.tell(append(diagnostics, warnings...))
	if changes == nil {
		return nil, diagnostics
	}
	target.Changes = *changes
	return target, diagnostics
}

// sourceMessages returns what the report does not say: the warnings about converted sources, and the first error of
// each that failed.
func (v *survey) sourceMessages() (diagnostics render.Diagnostics) {
	var stoodIn []string
	for _, s := range v.having(report.Converted) {
		diagnostics = append(diagnostics, firstOfEachCode(s.outcome.diagnostics)...)
		if len(s.outcome.unknowns) > 0 {
			stoodIn = append(stoodIn, v.job.spell(s.Path))
		}
	}
	for _, s := range v.having(report.Failed) {
		diagnostics = append(diagnostics, errorsOf(s.outcome.diagnostics)[0])
	}
	if stoodIn != nil {
		diagnostics = append(diagnostics, render.Diagnostic{
			Severity: render.Warning, Code: render.CodeMissing, Message: "placeholders stand for unknown values in " + some(stoodIn),
			Hint: "those files are not fit to apply; `kubeplain vars` lists the values",
		})
	}
	return diagnostics
}

// firstOfEachCode keeps one source's many like warnings from burying the rest.
func firstOfEachCode(diagnostics render.Diagnostics) (firsts render.Diagnostics) {
	counts := map[string]int{}
	for _, d := range diagnostics.Sorted() {
		if counts[d.Code]++; counts[d.Code] == 1 && d.Code != render.CodeNotRendered {
			firsts = append(firsts, d)
		}
	}
	for i, d := range firsts {
		if more := counts[d.Code] - 1; more > 0 {
			firsts[i].Notes = append(slices.Clip(d.Notes), render.Note{Message: fmt.Sprintf("this source has %d more like it, which `kubeplain render` shows", more)})
		}
	}
	return firsts
}

func errorsOf(diagnostics render.Diagnostics) render.Diagnostics {
	return slices.DeleteFunc(slices.Clone(diagnostics), func(d render.Diagnostic) bool { return d.Severity != render.Error })
}

func (v *survey) accounts(plan *tree.Plan) []report.Source {
	files := map[string][]string{}
	for _, file := range plan.Files {
		files[file.Source] = append(files[file.Source], file.Path)
	}
	accounts := make([]report.Source, len(v.sources))
	for i, s := range v.sources {
		account := report.Source{Path: s.name, Kind: string(s.Kind), Status: s.status, Reason: v.secrets.Mask(s.Reason)}
		if s.status == report.Converted {
			account.Objects, account.Files = len(s.outcome.objects), files[s.name]
		}
		if s.outcome != nil && (s.status != report.Outside || !s.outcome.diagnostics.HasErrors()) {
			account.Missing = v.missingNames(s.outcome)
			account.Errors = v.job.respell(v.quote(errorsOf(s.outcome.diagnostics)))
			account.NotRendered = v.job.respell(v.quote(slices.DeleteFunc(slices.Clone(s.outcome.diagnostics),
				func(d render.Diagnostic) bool { return d.Code != render.CodeNotRendered })))
		}
		accounts[i] = account
	}
	return accounts
}

func (v *survey) missingNames(out *outcome) (names []string) {
	for _, uses := range varsfile.ByName(out.unknowns) {
		names = append(names, v.secrets.Mask(uses[0].Name))
	}
	return slices.Compact(names)
}
