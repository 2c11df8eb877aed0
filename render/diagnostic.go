package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Range is a place in a source file. Lines and columns count from 1, columns in characters, and 0 means "not
// known". EndColumn is one past the end, on the same line.
type Range struct {
	File      string `json:"file,omitempty"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
	EndColumn int    `json:"endColumn,omitempty"`
}

// String returns file:line:column, as far as they are known.
func (r Range) String() string {
	text := r.File
	if r.Line > 0 {
		text += ":" + strconv.Itoa(r.Line)
		if r.Column > 0 {
			text += ":" + strconv.Itoa(r.Column)
		}
	}
	return text
}

// Compare orders ranges by file, line and column.
func (r Range) Compare(other Range) int {
	return cmp.Or(cmp.Compare(r.File, other.File), cmp.Compare(r.Line, other.Line), cmp.Compare(r.Column, other.Column))
}

// Severity says whether a diagnostic stops the work.
type Severity string

// The severities. Only an Error makes a result unusable.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Notice  Severity = "notice"
)

// Codes that callers act on. Renderers add codes of their own, in the same spelling.
const (
	CodeSyntax      = "syntax"        // a source cannot be parsed
	CodeEvaluation  = "evaluation"    // the original tool would fail here too
	CodeFile        = "file"          // a file cannot be read, or lies outside the root
	CodeLimit       = "limit"         // the input is past one of the [Limits]
	CodeMissing     = "missing-value" // an [Unknown] reached the output or decided a branch
	CodeNoHosts     = "no-hosts"      // the inventory has no host for a play
	CodeNotRendered = "not-rendered"  // the source changes the cluster in a way that is not rendered
	CodeTaskFailed  = "task-failed"   // a playbook fails on purpose; with placeholders, only a warning
)

// Diagnostic is one message about a source. As a pointer it is also an error.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	// Code is a stable name for the kind of problem. For a finding it is the rule's name.
	Code string `json:"code"`
	// Message is the cause, in one sentence with no position.
	Message string `json:"message"`
	// Hint is the way out, where there is one.
	Hint  string `json:"hint,omitempty"`
	Range Range  `json:"range,omitzero"`
	// Notes are related places, such as the chain of includes, innermost first.
	Notes []Note `json:"notes,omitempty"`
	// Source is the line that Range points at, with secrets masked. Package converter fills it in.
	Source string `json:"source,omitempty"`
	// Rendered quotes the rendered text around the problem, where the source alone does not show it.
	Rendered []RenderedLine `json:"rendered,omitempty"`
}

// Note is a place that helps to explain a diagnostic.
type Note struct {
	Message string `json:"message"`
	Range   Range  `json:"range,omitzero"`
}

// RenderedLine is a quoted line of rendered text, with secrets masked.
type RenderedLine struct {
	Number  int    `json:"number"`
	Text    string `json:"text"`
	Culprit bool   `json:"culprit,omitempty"`
}

// Errorf returns a diagnostic of severity [Error].
func Errorf(at Range, code, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Error, Code: code, Message: fmt.Sprintf(format, args...), Range: at}
}

// WithHint sets the way out and returns the diagnostic.
func (d *Diagnostic) WithHint(format string, args ...any) *Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

func (d *Diagnostic) Error() string {
	if d.Range.File == "" {
		return d.Message
	}
	return d.Range.String() + ": " + d.Message
}

// Diagnose turns an error into a diagnostic. One that already is a diagnostic keeps its code and hint, and takes
// the position only if it has none.
func Diagnose(err error, at Range, code string) Diagnostic {
	var known *Diagnostic
	if !errors.As(err, &known) {
		return Diagnostic{Severity: Error, Code: code, Message: err.Error(), Range: at}
	}
	diagnostic := *known
	if diagnostic.Range.File == "" {
		diagnostic.Range = at
	}
	return diagnostic
}

// Diagnostics is a list of messages.
type Diagnostics []Diagnostic

// HasErrors reports whether any message is of severity [Error].
func (list Diagnostics) HasErrors() bool {
	return slices.ContainsFunc(list, func(d Diagnostic) bool { return d.Severity == Error })
}

// Sorted returns the messages in order of position, without repeats.
func (list Diagnostics) Sorted() Diagnostics {
	compare := func(a, b Diagnostic) int {
		return cmp.Or(a.Range.Compare(b.Range), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	}
	sorted := slices.SortedStableFunc(slices.Values(list), compare)
	return slices.CompactFunc(sorted, func(a, b Diagnostic) bool { return compare(a, b) == 0 })
}
