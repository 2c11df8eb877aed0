package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
)

const (
	codeLooksTemplated = "looks-templated"
	// CodeInternal marks a fault in kubeplain itself.
	CodeInternal = "internal"
)

// Outcome is what one input yields.
type Outcome struct {
	// Input has the kind that the text decided.
	Input Input
	renderer.Result
	// End is empty unless the result is usable.
	End cluster.EndState

	job *project.Job
	// folded says that End is filled in, from a cluster that started with the given objects.
	folded bool
	given  []*manifest.Object
	// bytes is roughly the memory that the outcome holds.
	bytes int64
}

// FirstWithCode returns the first message with a code, or nil.
func (o *Outcome) FirstWithCode(code string) *render.Diagnostic {
	at := slices.IndexFunc(o.Diagnostics, func(d render.Diagnostic) bool { return d.Code == code })
	if at < 0 {
		return nil
	}
	return &o.Diagnostics[at]
}

// WentPastFailure reports whether a real run would have stopped, so that what the walk did not reach tells nothing.
func (o *Outcome) WentPastFailure() bool { return o.FirstWithCode(render.CodeTaskFailed) != nil }

// HasVariables reports whether the input is rendered from variables, and not only read.
func (o *Outcome) HasVariables() bool {
	return o.Input.Kind == Template || o.Input.Kind.HasSteps()
}

// HitLimit reports whether a limit ended the work.
func (o *Outcome) HitLimit() bool { return o.FirstWithCode(render.CodeLimit) != nil }

// Size estimates the memory that the outcome holds on to.
func (o *Outcome) Size() int64 { return o.bytes }

// Load renders an input and folds its steps.
func (s *Session) Load(input Input) *Outcome {
	outcome := s.render(s.renderers, input, pass{noArguments: s.noArguments})
	if s.Withholds && !s.Job.Placeholders() {
		return s.withoutWithheldValues(outcome)
	}
	return outcome
}

// LoadRaw renders an input to text alone. A file that could be manifests or a template is taken as a template.
func (s *Session) LoadRaw(input Input) *Outcome {
	return s.render(s.renderers, input, pass{raw: true, noArguments: s.noArguments})
}

// pass says what is wanted of one render. Its fields are those of [renderer.Input].
type pass struct {
	raw         bool
	noArguments bool
}

func (s *Session) render(engines *renderers, input Input, wanted pass) (outcome *Outcome) {
	outcome = &Outcome{Input: input, job: s.Job}
	// No caller can recover for another goroutine, so a fault of ours becomes an error of the one input.
	defer func() {
		if cause := recover(); cause != nil {
			problem := render.Errorf(render.Range{File: input.Name()}, CodeInternal, "internal error: %v", cause).
				WithHint("this is a fault in kubeplain; please report it with the input")
			outcome.Result = renderer.Result{Diagnostics: render.Diagnostics{*problem}}
		}
	}()
	if input.passed != nil {
		outcome.Steps = []cluster.Step{*input.passed}
	} else {
		s.run(engines, outcome, wanted)
	}
	if !outcome.Diagnostics.HasErrors() && (len(outcome.Unknowns) == 0 || engines.options.Placeholders) {
		s.fold(outcome)
	}
	return outcome
}

func (s *Session) run(engines *renderers, outcome *Outcome, wanted pass) {
	raw := wanted.raw
	source := renderer.Input{
		Path:        outcome.Input.Name(),
		Raw:         raw,
		NoLines:     raw,
		NoArguments: wanted.noArguments,
		Alone:       outcome.Input.Alone,
	}
	b := s.NewBudget()
	b.Admit(s.settings.size())
	if !outcome.Input.Folder {
		source.Text = s.readText(outcome)
		if source.Text == nil {
			return
		}
		b.Admit(len(*source.Text))
	}
	undecided := outcome.Input.Kind == ""
	if undecided && raw {
		outcome.Input.Kind = Template
	} else if undecided {
		outcome.Input.Kind = Manifest
	}
	if outcome.Input.Kind.Language() == sniff.Terraform {
		s.sawModule.Store(true)
	}
	result := outcome.Input.Kind.row().render(engines, b, source)
	if undecided && !raw {
		if result.Diagnostics.HasErrors() && sniff.HasJinja(*source.Text) {
			outcome.Input.Kind = Template
			result = engines.template(b, source)
		} else {
			result.Diagnostics = append(result.Diagnostics, s.noticeOfJinja(source)...)
		}
	}
	result.Diagnostics = append(outcome.Diagnostics, result.Diagnostics...)
	outcome.Result = result
}

// readText reads an input that is a file, and returns nil if there is nothing to render. The input's kind stays empty
// only for manifests that may be a template.
func (s *Session) readText(outcome *Outcome) *string {
	input := &outcome.Input
	read := s.readNamed
	if input.Found {
		read = s.Files.ReadText
	}
	text, err := read(input.Path)
	if err != nil {
		outcome.Diagnostics = project.FileError(err, input.Name())
		return nil
	}
	if input.optional && !strings.Contains(text, "apiVersion") {
		return nil
	}
	title, line, body := manifest.CutTitle(text)
	if input.Kind == "" && !input.Found {
		// A state that a walk comes upon is no source.
		input.Kind = detect(probe{path: input.Path, text: body, isRead: true})
	}
	if input.Kind == "" {
		if language := sniff.ByText(body); language != sniff.Manifests {
			input.Kind = detect(probe{language: language})
		} else if sniff.ByName(title) == sniff.Jinja {
			input.Kind = Template
		}
	}
	// The title of a template or of manifests is skipped when the text is read as objects.
	if title != "" && input.Kind.HasSteps() {
		outcome.Diagnostics = append(
			outcome.Diagnostics,
			manifest.TitleWarning(title, render.Range{File: input.Name(), Line: line}),
		)
		text = body
	}
	return &text
}

func (s *Session) noticeOfJinja(source renderer.Input) render.Diagnostics {
	if len(s.Job.Vars)+len(s.Job.VarFiles)+len(s.Job.Defaults) == 0 {
		return nil
	}
	name, line := sniff.JinjaVariable(*source.Text)
	if name == "" {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Notice,
		Code:     codeLooksTemplated,
		Range:    render.Range{File: source.Path, Line: line},
		Message:  fmt.Sprintf("the file is valid as manifests, so {{ %s }} stays text", name),
		Hint:     "if it is a template, give it the extension .j2 or pass --from jinja",
	}}
}

func (s *Session) fold(outcome *Outcome) {
	for _, document := range outcome.Documents {
		outcome.bytes += int64(len(document.Text))
	}
	if outcome.Input.Kind.HasSteps() {
		outcome.given = s.settings.cluster
	}
	end, problems := cluster.Fold(outcome.Steps, outcome.given...)
	outcome.Diagnostics = append(outcome.Diagnostics, problems...)
	for _, object := range end.Objects {
		if file := outcome.Input.indexed; file != nil {
			file.Describe(object)
		}
		object.FromState = outcome.Input.Kind == State
		outcome.bytes += memoryOf(object.Root)
	}
	cluster.AssignPolicies(outcome.Steps, end.Objects)
	if s.Job.Placeholders() { // the pass for withheld objects looks for placeholders that stand for values
		cluster.MarkGuesses(outcome.Steps, end.Objects)
	}
	outcome.End = end
	outcome.folded = true
}
