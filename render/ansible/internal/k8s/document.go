package k8s

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// maxSimpleKey is the longest key that YAML reads without a question mark before it.
const maxSimpleKey = 1000

// Document returns the object as YAML that kubectl reads as the JSON that the module would send. Each entry has a
// line of its own, which leads to the line where it is written.
func (d Definition) Document(r *py.Runtime, origin render.Range) rendered.Document {
	w := &writer{Runtime: r, from: d.Lines}
	w.entries(d.Object, d.Node, 0, false)
	r.Alloc(len(w.text))
	return rendered.Document{Text: string(w.text), Lines: w.lines, Origin: origin}
}

type writer struct {
	*py.Runtime
	from, lines rendered.LineMap
	text        []byte
	line        int
}

// start begins a line, unless a dash has done so.
func (w *writer) start(node *pyyaml.Node, indent int, begun bool) {
	if begun {
		return
	}
	w.Step(4)
	w.line++
	source := w.from.Source(node.Line)
	w.lines.Point(w.line, source.File, source.Line)
	w.text = w.Grow(w.text, strings.Repeat("  ", indent))
}

// entries writes a list or dictionary that is not empty.
func (w *writer) entries(v py.Value, node *pyyaml.Node, indent int, begun bool) {
	if list, ok := v.(*py.List); ok {
		for i, item := range list.Items() {
			w.start(Item(node, i), indent, begun && i == 0)
			if w.text = append(w.text, "- "...); hasEntries(item) {
				w.entries(item, Item(node, i), indent+1, true)
			} else {
				w.text = append(w.scalar(item), '\n')
			}
		}
		return
	}
	dict, next := py.AsDict(v), 0
	for i, key := range dict.Keys() {
		keyNode, itemNode := node, node
		// Keys come in their written order, but for a few that were left out or added.
		for j := next; j < min(len(node.Keys), next+16); j++ {
			if node.Keys[j].Value == key {
				keyNode, itemNode, next = node.Keys[j], node.Items[j], j+1
				break
			}
		}
		w.start(keyNode, indent, begun && i == 0)
		w.key(key, keyNode, indent)
		if item := dict.At(i); hasEntries(item) {
			w.text = append(w.text, '\n')
			w.entries(item, itemNode, indent+1, false)
		} else {
			w.text = append(w.text, ' ')
			w.text = append(w.scalar(item), '\n')
		}
	}
}

func hasEntries(v py.Value) bool { return (py.Is[*py.Dict](v) || py.Is[*py.List](v)) && py.Truth(v) }

func (w *writer) key(key py.Value, node *pyyaml.Node, indent int) {
	text, ok := key.(string)
	if !ok {
		start := len(w.text)
		text = strings.Trim(string(w.scalar(key)[start:]), `"`)
	}
	if text = strconv.Quote(text); len(text) > maxSimpleKey {
		w.text = w.Grow(w.text, "? "+text+"\n")
		w.start(node, indent, false)
		text = ""
	}
	w.text = append(w.Grow(w.text, text), ':')
}

// scalar returns the text so far with one more value.
func (w *writer) scalar(v py.Value) []byte {
	switch v := v.(type) {
	case string:
		w.Fit(len(w.text) + len(v))
		w.Scan(4 * len(v))
		return strconv.AppendQuote(w.text, v)
	case py.Bytes:
		return w.scalar(w.Decode(v, "utf-8"))
	case py.Time:
		return w.scalar(v.ISO("T"))
	case nil:
		return append(w.text, "null"...)
	case bool:
		return strconv.AppendBool(w.text, v)
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			py.Fail("an object cannot hold the number %s", w.Str(v))
		}
	case int, *big.Int, *py.List, *py.Dict:
	default:
		py.Fail("an object cannot hold a value of type %s", py.TypeName(v))
	}
	if py.Is[*py.List](v) {
		return append(w.text, "[]"...) // an empty tuple too
	}
	return w.Grow(w.text, w.Str(v))
}
