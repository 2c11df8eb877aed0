package manifest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// TitleWarning is the warning about a line that [CutTitle] skipped.
func TitleWarning(title string, at render.Range) render.Diagnostic {
	return render.Diagnostic{
		Severity: render.Warning,
		Code:     codeTitleLine,
		Range:    at,
		Message:  fmt.Sprintf("skipped the title line %q", title),
		Hint:     "remove the line, or start it with #",
	}
}

func (r *reader) warnDuplicates(duplicates []duplicate) {
	for _, d := range duplicates {
		r.duplicateKeys++
		if r.duplicateKeys > maxDuplicateKeys {
			return
		}
		key := strconv.Quote(d.key)
		if d.parent.Marks.Has(rendered.Protected) {
			key = Masked
		}
		r.diagnostics = append(r.diagnostics, render.Diagnostic{
			Severity: render.Warning,
			Code:     CodeDuplicateKey,
			Range:    r.document.Source(d.second),
			Message:  fmt.Sprintf("the key %s is given twice, and the last value wins", key),
			Hint:     "remove one of them",
			Notes:    []render.Note{{Message: "first given here", Range: r.document.Source(d.first)}},
		})
	}
}

func (r *reader) isObject(value *Node) bool {
	const hint = "a Kubernetes object is a map with apiVersion and kind"
	if value.Kind != Map {
		r.refuse(int(value.Line), CodeNotObject, "the document is a "+value.Kind.String()+", not an object", hint)
		return false
	}
	var missing []string
	for _, key := range [...]string{"apiVersion", "kind"} {
		if value.Get(key).Str() == "" {
			missing = append(missing, key)
		}
	}
	if missing != nil {
		r.refuse(int(value.Line), CodeNotObject, "the document has no "+strings.Join(missing, " and no "), hint)
	}
	return missing == nil
}

// failIn reports why a document cannot be read.
func (r *reader) failIn(broken part, err error) {
	at, hasLine := errors.AsType[*lineError](err)
	_, isLimit := errors.AsType[*render.Diagnostic](err)
	if isLimit || !hasLine || !r.refusePasted(broken, at.line) {
		r.fail(err)
	}
}

func (r *reader) fail(err error) {
	at := &lineError{}
	errors.As(err, &at)
	if limit, isLimit := errors.AsType[*render.Diagnostic](err); isLimit {
		r.diagnostics = append(r.diagnostics, render.Diagnose(limit, r.document.Source(at.line), render.CodeLimit))
		r.errorCount = maxErrors
		return
	}
	r.refuse(at.line, codeInvalidYAML, "not valid YAML: "+err.Error(),
		"check the indentation (spaces, no tabs), and quote values that hold ': ' or start with a symbol")
}

func (r *reader) refuse(line int, code, message, hint string) {
	r.errorCount++
	if r.errorCount > maxErrors {
		return
	}
	r.diagnostics = append(r.diagnostics, render.Diagnostic{
		Severity: render.Error,
		Code:     code,
		Message:  message,
		Hint:     hint,
		Range:    r.document.Source(line),
		Rendered: []render.RenderedLine{{Number: line, Culprit: true}},
	})
}
