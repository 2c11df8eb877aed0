package converter

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
)

const (
	codeLooksTemplated = "looks-templated"
)

// outcome is what one input yields.
type outcome struct {
	input
	steps       []cluster.Step
	documents   []rendered.Document
	objects     []*manifest.Object
	diagnostics render.Diagnostics
	unknowns    []render.Unknown
	used        []string
	// treeBytes is the memory that the objects take.
	treeBytes int64
}

func (o *outcome) take(result renderer.Result) {
	o.steps = result.Steps
	o.documents, o.unknowns, o.used = result.Documents, result.Unknowns, result.Used
	o.diagnostics = append(o.diagnostics, result.Diagnostics...)
}

func (o *outcome) firstWithCode(code string) *render.Diagnostic {
	if at := slices.IndexFunc(o.diagnostics, func(d render.Diagnostic) bool { return d.Code == code }); at >= 0 {
		return &o.diagnostics[at]
	}
	return nil
}

// wentPastFailure reports whether a real run would have stopped, so that what the walk did not reach tells nothing.
func (o *outcome) wentPastFailure() bool {
	return o.firstWithCode(render.CodeTaskFailed) != nil
}

func (o *outcome) hitLimit() bool {
	return o.firstWithCode(render.CodeLimit) != nil
}

// complete reports whether the outcome's documents and objects are the input's whole answer.
func (s *session) complete(o *outcome) bool {
	return !o.diagnostics.HasErrors() && (len(o.unknowns) == 0 || s.options.placeholders())
}

// load renders an input and reads the objects in it.
func (s *session) load(in input) *outcome {
	runtime.LockOSThread() // for the budget's clock
	defer runtime.UnlockOSThread()
	budget := budget.New(s.ctx, s.limits)
	out := s.read(budget, in)
	for _, object := range out.objects {
		size := object.Root.Size()
		if err := budget.Fit(size.Printed); err != nil {
			out.objects, out.diagnostics = nil, append(out.diagnostics, render.Diagnose(err, object.Range(nil), render.CodeLimit))
			break
		}
		out.treeBytes += size.Memory()
	}
	return out
}

func (s *session) read(budget *budget.Budget, in input) *outcome {
	out, text := s.open(in)
	if out.diagnostics.HasErrors() {
		return out
	}
	if out.kind == "" || out.kind == Manifests {
		if in.optional && !strings.Contains(*text, "apiVersion") {
			return out
		}
		if s.loadManifests(budget, out, *text) {
			return out
		}
	}
	s.renderText(budget, out, renderer.Input{Path: out.name(), Text: text})
	if !s.complete(out) {
		return out
	}
	end, problems := cluster.Fold(out.steps)
	out.objects, out.diagnostics = end.Objects, append(out.diagnostics, problems...)
	for _, step := range end.NotRendered {
		action := step.Action.(cluster.NotRendered)
		out.diagnostics = append(out.diagnostics, render.Diagnostic{
			Severity: render.Notice, Code: render.CodeNotRendered, Range: step.At,
			Message: step.Name + " is not rendered: " + action.Reason, Hint: action.Hint,
		})
	}
	if out.kind == Ansible {
		out.objects = manifest.WithoutRepeats(out.objects)
	}
	return out
}

// loadRaw renders an input to text alone. A file that could be manifests or a template is taken as a template.
func (s *session) loadRaw(in input) *outcome {
	runtime.LockOSThread() // for the budget's clock
	defer runtime.UnlockOSThread()
	out, text := s.open(in)
	switch {
	case out.diagnostics.HasErrors():
	case out.kind == Manifests:
		out.documents = []rendered.Document{{Text: *text}}
	default:
		s.renderText(budget.New(s.ctx, s.limits), out, renderer.Input{Path: out.name(), Text: text, Raw: true, NoLines: true})
	}
	return out
}

// open reads an input that is a file. The outcome's kind stays empty only for manifests that may be a template.
func (s *session) open(in input) (*outcome, *string) {
	out := &outcome{input: in}
	if in.folder {
		return out, nil
	}
	read := s.readNamed
	if in.found {
		read = s.files.ReadText
	}
	text, err := read(in.path)
	if err != nil {
		out.diagnostics = failure(err, in.name())
		return out, nil
	}
	title, line, body := manifest.CutTitle(text)
	if out.kind == "" {
		if kind := Kind(sniff.ByText(body)); kind != Manifests {
			out.kind = kind
		} else if sniff.ByName(title) == sniff.Jinja {
			out.kind = Jinja
		}
	}
	// The title of a template or of manifests is skipped when the text is read as objects.
	if title != "" && (out.kind == Terraform || out.kind == Ansible) {
		out.diagnostics = append(out.diagnostics, manifest.TitleWarning(title, render.Range{File: in.name(), Line: line}))
		text = body
	}
	return out, &text
}

// loadManifests reads a text as it stands. It reports false for a text that turns out to be a template.
func (s *session) loadManifests(budget *budget.Budget, out *outcome, text string) bool {
	documents := []rendered.Document{{Text: text, Origin: render.Range{File: out.name()}}}
	documents[0].Lines.Copy(1, out.name(), 1)
	objects, diagnostics := manifest.Read(budget, &documents[0])
	if out.kind == "" && diagnostics.HasErrors() && sniff.HasJinja(text) {
		return false
	}
	for i := range diagnostics {
		diagnostics[i].Rendered = nil // the source line says it all
	}
	if out.kind == "" && len(s.options.Vars)+len(s.options.VarFiles)+len(s.options.Defaults) > 0 {
		if name, line := sniff.JinjaVariable(text); name != "" {
			diagnostics = append(diagnostics, render.Diagnostic{
				Severity: render.Notice, Code: codeLooksTemplated, Range: render.Range{File: out.name(), Line: line},
				Message: fmt.Sprintf("the file is valid as manifests, so {{ %s }} stays text", name),
				Hint:    "if it is a template, give it the extension .j2 or pass --from jinja",
			})
		}
	}
	out.kind, out.documents, out.objects, out.diagnostics = Manifests, documents, objects, diagnostics
	return true
}

func (s *session) renderText(budget *budget.Budget, out *outcome, source renderer.Input) {
	if out.kind == Terraform {
		out.take(s.terraform.Module(budget, source))
		return
	}
	renderer, err := s.ansible()
	switch {
	case err != nil:
		out.diagnostics = append(out.diagnostics, render.Diagnose(err, render.Range{}, codeUsage))
	case out.kind == Ansible:
		out.take(renderer.Playbook(budget, source))
	default:
		out.kind = Jinja
		out.take(renderer.Template(budget, source))
	}
}
