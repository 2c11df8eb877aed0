package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/render"
)

// CodeDrift is the rule that committed output equals what the sources yield.
const CodeDrift = "drift"

// Findings is the outcome of a check.
type Findings struct {
	// Sources are the inputs that were checked, with or without findings.
	Sources []string
	Objects int
	// Found has what a rule found. Trouble has the errors that kept a source from being checked.
	Found, Trouble render.Diagnostics
	// Drift has a comparison for each committed folder, which stands on the left.
	Drift []*Comparison
	// Rules describes the codes that are rules.
	Rules map[string]string
	// FromRoot spells a path of a message relative to the repository, as forges want it.
	FromRoot func(path string) string
}

// Drifted counts the objects that differ from the committed output.
func (f *Findings) Drifted() (n int) {
	for _, comparison := range f.Drift {
		n += len(comparison.Objects)
	}
	return n
}

// Passed reports whether there is no trouble, no drift and no finding that is an error.
func (f *Findings) Passed() bool {
	return !f.Found.HasErrors() && len(f.Trouble) == 0 && f.Drifted() == 0
}

func (f *Findings) summary() string {
	text := fmt.Sprintf("%s of %s checked: %s", Count(f.Objects, "object"), Count(len(f.Sources), "source"), Count(len(f.Found), "finding"))
	if len(f.Drift) > 0 {
		text += fmt.Sprintf(", %d drifted", f.Drifted())
	}
	if len(f.Trouble) > 0 {
		text += ", " + Count(len(f.Trouble), "error") + " in rendering"
	}
	return text
}

// all returns trouble, findings and drift as one list, for the formats that know nothing else.
func (f *Findings) all() render.Diagnostics {
	list := slices.Concat(f.Trouble, f.Found)
	for _, comparison := range f.Drift {
		for i := range comparison.Objects {
			list = append(list, comparison.drift(&comparison.Objects[i]))
		}
	}
	return list
}

func (c *Comparison) drift(object *diff.Object) render.Diagnostic {
	d := render.Diagnostic{Severity: render.Error, Code: CodeDrift, Range: object.Right.Range, Hint: updateHint}
	switch object.Status {
	case diff.Added:
		d.Message = fmt.Sprintf("%s is rendered, but is not in %s", title(object), c.Left)
	case diff.Removed:
		d.Message, d.Range = fmt.Sprintf("%s is in %s, but no source yields it", title(object), c.Left), object.Left.Range
	default:
		d.Message = fmt.Sprintf("%s differs from its copy in %s", title(object), c.Left)
		d.Range = cmp.Or(object.Changes[0].Right.Range, d.Range)
		d.Notes = []render.Note{{Message: strings.TrimSuffix(c.details(object), "\n")}}
	}
	return d
}

const updateHint = "if the sources are right, rewrite the committed output with `kubeplain check --update`"

// Text prints findings and drift for people. Trouble is left to the caller's standard error.
func (f *Findings) Text(w io.Writer, color bool) error {
	if err := Diagnostics(w, f.Found, color); err != nil {
		return err
	}
	for _, comparison := range f.Drift {
		if err := comparison.Text(w, color); err != nil {
			return err
		}
	}
	t := newTerminal(w, color)
	if f.Drifted() > 0 {
		t.put(cyan, "hint: ")
		t.line(plain, updateHint)
	}
	t.line(bold, f.summary())
	return t.Flush()
}

// JSON prints the outcome for programs.
func (f *Findings) JSON(w io.Writer) error {
	out := struct {
		Passed   bool               `json:"passed"`
		Sources  []string           `json:"sources"`
		Objects  int                `json:"objects"`
		Findings render.Diagnostics `json:"findings"`
		Errors   render.Diagnostics `json:"errors"`
		Drift    []*comparisonJSON  `json:"drift"`
	}{
		f.Passed(), append([]string{}, f.Sources...), f.Objects,
		append(render.Diagnostics{}, f.Found...), append(render.Diagnostics{}, f.Trouble...), []*comparisonJSON{},
	}
	for _, comparison := range f.Drift {
		out.Drift = append(out.Drift, comparison.asJSON())
	}
	return writeJSON(w, out)
}

// maxSummarySize keeps a report under the 1 MiB that GitHub takes for a step's summary.
const maxSummarySize = 900 << 10

// Markdown prints the outcome for a pull request or a job's summary.
func (f *Findings) Markdown(w io.Writer) error {
	parts := []string{"### kubeplain check\n\n" + prose(f.summary()) + "\n"}
	if list := slices.Concat(f.Trouble, f.Found); len(list) > 0 {
		rows := [][]string{{"Where", "Severity", "Rule", "Message"}}
		for _, d := range list {
			rows = append(rows, []string{d.Range.String(), string(d.Severity), d.Code, whole(d)})
		}
		parts = slices.AppendSeq(append(parts, "\n"), strings.Lines(table(rows)))
	}
	for _, comparison := range f.Drift {
		for i := range comparison.Objects {
			object := &comparison.Objects[i]
			parts = append(parts, "\n#### "+prose(comparison.drift(object).Message)+"\n\n"+fenced("diff", comparison.details(object)))
		}
	}
	var out strings.Builder
	for _, part := range parts {
		if out.Len()+len(part) > maxSummarySize {
			out.WriteString("\nThe report is cut short here. `kubeplain check` prints all of it.\n")
			break
		}
		out.WriteString(part)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
