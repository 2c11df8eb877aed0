package manifest

import (
	"strings"
	"unique"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// The codes of this package's diagnostics.
const (
	codeInvalidYAML  = "invalid-yaml"
	CodeNotObject    = "not-an-object"
	CodeDuplicateKey = "duplicate-key"
	codeTitleLine    = "title-line"
)

// maxErrors is the most broken documents that are reported of one text, since a loop repeats its fault.
const maxErrors = 20

// maxDuplicateKeys is the same for duplicate keys.
const maxDuplicateKeys = 100

// Read returns the objects of a document as kubectl reads them, with lists flattened. An error names the line of the
// rendered text under [render.Diagnostic.Rendered], and quotes nothing.
func Read(b *budget.Budget, document *rendered.Document) ([]*Object, render.Diagnostics) {
	r := newReader(b, document)
	r.run(r.all)
	return r.objects, r.diagnostics
}

// ReadFirstValue returns the first document of a YAML stream, or nil if it has none. No final newline is added.
// Next is where a further document starts, or the zero Range.
func ReadFirstValue(
	b *budget.Budget,
	document *rendered.Document,
) (value *Node, next render.Range, problems render.Diagnostics) {
	r := newReader(b, document)
	r.run(func() { value, next = r.first() })
	r.locate(value)
	return value, next, r.diagnostics
}

// ReadFirstObject is [ReadFirstValue] for a document that must be an object. A list is not flattened.
func ReadFirstObject(
	b *budget.Budget,
	document *rendered.Document,
) (object *Object, next render.Range, problems render.Diagnostics) {
	r := newReader(b, document)
	var value *Node
	r.run(func() { value, next = r.first() })
	if value == nil || !r.isObject(value) {
		return nil, next, r.diagnostics
	}
	return r.object(value), next, r.diagnostics
}

// reader reads one text. Until [reader.locate] is called on a node, its Line is that of the rendered text.
type reader struct {
	budget   *budget.Budget
	document *rendered.Document
	// text and spans are the document's, with plain line ends.
	text  string
	spans []rendered.Span
	// line is where the part that is being read starts.
	line        int
	quick       quickParser
	objects     []*Object
	diagnostics render.Diagnostics
	errorCount  int
	// duplicateKeys counts the duplicate keys that are reported.
	duplicateKeys int
	// printed is roughly the bytes of the values so far as indented text.
	printed int64
}

func newReader(b *budget.Budget, document *rendered.Document) *reader {
	text, spans := withPlainLineEnds(document.Text, document.Spans)
	return &reader{budget: b, document: document, text: text, spans: spans, quick: quickParser{budget: b}}
}

func (r *reader) run(work func()) {
	if limit := r.budget.Run(work); limit != nil {
		r.fail(&lineError{r.line, limit})
	}
}

func (r *reader) all() {
	title, line, text := CutTitle(strings.TrimPrefix(r.text, "\ufeff"))
	if title != "" {
		if marksIn(r.spans, 0, strings.Index(r.text, title)+len(title)).Has(rendered.Protected) {
			title = Masked
		}
		r.diagnostics = append(r.diagnostics, TitleWarning(title, r.document.Source(line)))
	}
	r.spans = shifted(r.spans, len(text)-len(r.text))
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
		r.budget.Count(len(r.objects), "objects")
		if err != nil {
			r.failIn(part, err)
		}
		if r.errorCount >= maxErrors {
			return
		}
	}
}

func (r *reader) first() (value *Node, next render.Range) {
	done := false
	leading := true
	for part, err := range split(r.text, false) {
		content := part.firstContent()
		switch {
		case err != nil:
			r.fail(err)
			return nil, next
		case content == 0 && (leading || done):
		case done:
			return value, r.document.Source(content)
		default:
			done = true
			values, err := r.parse(part)
			if err != nil {
				r.failIn(part, err)
			} else {
				value = values[0]
			}
		}
		leading = false
	}
	return value, next
}

// parse returns the value of a document, or the several values of a JSON stream.
func (r *reader) parse(part part) ([]*Node, error) {
	r.line = part.firstLine
	r.budget.Step()
	values, err := r.decode(part)
	if err == nil {
		r.warnOfNoBreakSpace(part)
	}
	for _, value := range values {
		r.checkPrintedSize(value, 0)
	}
	return values, err
}

// checkPrintedSize bounds the bytes that the values take when they are printed. Aliases of a long text, or many lines
// at a deep indentation, can make that far more than their source.
func (r *reader) checkPrintedSize(node *Node, indent int) {
	r.printed += int64(indent*(1+strings.Count(node.Text, "\n")) + len(node.Text))
	if limit := r.budget.Limits().Size; r.printed > limit {
		r.line = int(node.Line)
		r.budget.Exceed(budget.SizeError(limit))
	}
	for _, item := range node.Items {
		r.checkPrintedSize(item, indent+2)
	}
	for _, field := range node.Fields {
		r.printed += int64(len(field.Key))
		r.checkPrintedSize(field.Value, indent+2)
	}
}

// decode tries the quick parser, then JSON, then the YAML library.
func (r *reader) decode(part part) ([]*Node, error) {
	spans := spansOf(part, r.spans)
	if len(spans) == 0 {
		if value := r.quick.document(part.text, part.firstLine); value != nil {
			return []*Node{value}, nil
		}
	}
	if strings.HasPrefix(strings.TrimSpace(part.text), "{") {
		values, duplicates, err := readJSON(r.budget, part.text, part.firstLine, spans)
		if err == nil {
			r.warnDuplicates(duplicates)
			return values, nil
		}
	}
	d := decoder{budget: r.budget, lineOffset: part.firstLine - 1, spans: spans}
	value, err := d.document(part.text)
	if err != nil {
		return nil, err
	}
	r.warnDuplicates(d.duplicates)
	return []*Node{value}, nil
}

func (r *reader) add(value *Node) {
	if value.Kind == Null || !r.isObject(value) {
		return
	}
	kind := value.Get("kind").Text
	items := value.Get("items")
	itemKind, isList := strings.CutSuffix(kind, "List")
	if !isList || kind != "List" && !items.Is(List) && !items.Is(Null) {
		r.objects = append(r.objects, r.object(value))
		return
	}
	if items != nil && !items.Is(List) && !items.Is(Null) {
		r.refuse(int(items.Line), CodeNotObject, "the items of a List are a "+items.Kind.String(), "make them a list")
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

func (r *reader) object(root *Node) *Object {
	r.locate(root)
	return &Object{Root: root, Origin: r.document.Origin}
}

// locate turns the lines of the rendered text into those of the source, and marks the placeholders that it spells out.
func (r *reader) locate(root *Node) {
	var name string
	var file unique.Handle[string]
	root.Walk(func(node *Node) {
		if strings.Contains(node.Text, render.PlaceholderPrefix) {
			node.Marks |= rendered.Placeholder
		}
		if node.Line == 0 {
			return
		}
		at := r.document.Source(int(node.Line))
		if at.File == "" {
			return
		}
		if at.File != name {
			name = at.File
			file = unique.Make(name)
		}
		node.file = file
		node.Line = int32(at.Line)
	})
}
