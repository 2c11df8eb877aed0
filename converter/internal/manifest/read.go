package manifest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/excerpt"
	"github.com/kubeplain/kubeplain/render"
)

// The codes of this package's diagnostics.
const (
	codeInvalidYAML     = "invalid-yaml"
	codeNotObject       = "not-an-object"
	CodeDuplicateKey    = "duplicate-key"
	codeTitleLine       = "title-line"
	codeDroppedDocument = "dropped-document"
)

// maxFaults is the most broken documents that are reported of one text, since a loop repeats its fault.
const maxFaults = 20

// maxRepeatedKeys is the same for duplicate keys.
const maxRepeatedKeys = 100

// Read returns the objects of a document, with lists flattened. It reads the text as kubectl does or, under
// [render.Document.FirstOnly], as the kubectl provider does.
func Read(budget *render.Budget, document *render.Document) ([]*Object, render.Diagnostics) {
	r := &reader{budget: budget, document: document}
	text := strings.ReplaceAll(document.Text, "\r\n", "\n")
	if document.FirstOnly {
		r.first(text)
	} else {
		r.all(text)
	}
	if document.Omit != "" {
		for _, object := range r.objects {
			object.Root.drop(document.Omit)
		}
	}
	if document.Namespace != "" {
		for _, object := range r.objects {
			if !object.Root.Get("metadata").Is(Map) {
				object.Root.Set("metadata", NewMap())
			}
			object.Root.Get("metadata").Set("namespace", NewString(document.Namespace))
		}
	}
	return r.objects, r.diagnostics
}

// IsAltered reports whether [Read] gives other objects than the document's text alone would.
func IsAltered(document *render.Document) bool {
	withContent := 0
	if document.FirstOnly {
		for part, err := range split(document.Text, false) {
			if err == nil && part.firstContent() > 0 {
				withContent++
			}
		}
	}
	return withContent > 1 || document.Namespace != "" || document.Omit != "" && strings.Contains(document.Text, document.Omit)
}

type reader struct {
	budget      *render.Budget
	document    *render.Document
	quick       quickParser
	excerpts    *excerpt.Text
	objects     []*Object
	diagnostics render.Diagnostics
	faults      int
	// repeatedKeys counts the duplicate keys that are reported.
	repeatedKeys int
}

func (r *reader) all(text string) {
	title, line, text := CutTitle(strings.TrimPrefix(text, "\ufeff"))
	if title != "" {
		r.diagnostics = append(r.diagnostics, TitleWarning(title, locate(r.document, line)))
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	for part, err := range split(text, true) {
		var values []*Node
		if err == nil {
			values, err = r.parse(part)
		}
		for _, value := range values {
			r.add(value)
		}
		if err == nil {
			err = r.budget.Count(len(r.objects), "objects")
		}
		if err != nil {
			r.fail(err)
		}
		if r.faults >= maxFaults {
			return
		}
	}
}

// TitleWarning is the warning about a line that [CutTitle] skipped.
func TitleWarning(title string, at render.Range) render.Diagnostic {
	return render.Diagnostic{
		Severity: render.Warning, Code: codeTitleLine, Range: at,
		Message: fmt.Sprintf("skipped the title line %q", title), Hint: "remove the line, or start it with #",
	}
}

func (r *reader) first(text string) {
	done, leading := false, true
	for part, err := range split(text, false) {
		content := part.firstContent()
		switch {
		case err != nil:
			r.fail(err)
			return
		case content == 0 && (leading || done):
		case done:
			r.diagnostics = append(r.diagnostics, render.Diagnostic{
				Severity: render.Warning, Code: codeDroppedDocument, Range: locate(r.document, content),
				Message: "dropped a further document in yaml_body, as the kubectl provider does",
				Hint:    "give each document a resource of its own, or split them with kubectl_file_documents",
			})
			return
		default:
			done = true
			if values, err := r.parse(part); err != nil {
				r.fail(err)
			} else if r.isObject(values[0]) {
				r.objects = append(r.objects, &Object{values[0], r.document})
			}
		}
		leading = false
	}
	if !done {
		r.diagnostics = append(r.diagnostics, *render.Errorf(r.document.Origin, codeNotObject, "yaml_body is empty").
			WithHint("the provider needs an object; leave the resource out with count = 0"))
	}
}

// parse returns the value of a document, or the several values of a JSON stream.
func (r *reader) parse(part part) ([]*Node, error) {
	if value := r.quick.document(part.text, part.firstLine); value != nil {
		return []*Node{value}, errors.Join(r.budget.Step(r.quick.made), r.budget.Alloc(r.quick.made*render.ItemSize))
	}
	if strings.HasPrefix(strings.TrimSpace(part.text), "{") {
		if values, duplicates, err := readJSON(r.budget, part.text, part.firstLine); err == nil {
			r.warnOf(duplicates)
			return values, nil
		}
	}
	d := decoder{budget: r.budget, lineOffset: part.firstLine - 1}
	value, err := d.document(part.text)
	if err != nil {
		return nil, err
	}
	r.warnOf(d.duplicates)
	return []*Node{value}, nil
}

func (r *reader) warnOf(duplicates []duplicate) {
	for _, d := range duplicates {
		if r.repeatedKeys++; r.repeatedKeys > maxRepeatedKeys {
			return
		}
		r.diagnostics = append(r.diagnostics, render.Diagnostic{
			Severity: render.Warning, Code: CodeDuplicateKey, Range: locate(r.document, d.second),
			Message: fmt.Sprintf("the key %q is given twice, and the last value wins", d.key), Hint: "remove one of them",
			Notes: []render.Note{{Message: "first given here", Range: locate(r.document, d.first)}},
		})
	}
}

func (r *reader) add(value *Node) {
	if value.Kind == Null || !r.isObject(value) {
		return
	}
	kind, items := value.Get("kind").Text, value.Get("items")
	itemKind, isList := strings.CutSuffix(kind, "List")
	if !isList || kind != "List" && !items.Is(List) && !items.Is(Null) {
		r.objects = append(r.objects, &Object{value, r.document})
		return
	}
	if items != nil && !items.Is(List) && !items.Is(Null) {
		r.refuse(int(items.Line), codeNotObject, "the items of a List are a "+items.Kind.String(), "make them a list")
	}
	for _, item := range items.Elements() {
		// The server leaves the type out of the items of a typed list, such as a PodList.
		if item.Kind == Map && item.Get("kind") == nil && item.Get("apiVersion") == nil && itemKind != "" {
			item.Set("apiVersion", NewString(value.Get("apiVersion").Text))
			item.Set("kind", NewString(itemKind))
		}
		r.add(item)
	}
}

func (r *reader) isObject(value *Node) bool {
	const hint = "a Kubernetes object is a map with apiVersion and kind"
	if value.Kind != Map {
		r.refuse(int(value.Line), codeNotObject, "the document is a "+value.Kind.String()+", not an object", hint)
		return false
	}
	var lacking []string
	for _, key := range [...]string{"apiVersion", "kind"} {
		if value.Get(key).Str() == "" {
			lacking = append(lacking, key)
		}
	}
	if lacking != nil {
		r.refuse(int(value.Line), codeNotObject, "the document has no "+strings.Join(lacking, " and no "), hint)
	}
	return lacking == nil
}

func (r *reader) fail(err error) {
	at := &lineError{}
	errors.As(err, &at)
	var limit *render.Diagnostic
	if errors.As(err, &limit) {
		r.diagnostics = append(r.diagnostics, render.Diagnose(limit, locate(r.document, at.line), render.CodeLimit))
		r.faults = maxFaults
		return
	}
	r.refuse(at.line, codeInvalidYAML, "not valid YAML: "+err.Error(),
		"check the indentation (spaces, no tabs), and quote values that hold ': ' or start with a symbol")
}

func (r *reader) refuse(line int, code, message, hint string) {
	if r.faults++; r.faults > maxFaults {
		return
	}
	if r.excerpts == nil {
		r.excerpts = excerpt.New(r.document.Text)
	}
	r.diagnostics = append(r.diagnostics, render.Diagnostic{
		Severity: render.Error, Code: code, Message: message, Hint: hint,
		Range: locate(r.document, line), Rendered: r.excerpts.Around(line),
	})
}
