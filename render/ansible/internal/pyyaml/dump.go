package pyyaml

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// DumpOptions are the parameters of PyYAML's dump.
type DumpOptions struct {
	// Flow is default_flow_style: true, false, or None for flow style where a collection has only scalars.
	Flow py.Value
	// Style is default_style: 0 or one of ' " | >.
	Style         byte
	Indent        int
	Width         int
	SortKeys      bool
	ExplicitStart bool
	ExplicitEnd   bool
	// LineBreak ends each line.
	LineBreak string
}

// maxSimpleKey is the length in bytes up to which a key is written without "? ".
const maxSimpleKey = 128

// dumper writes what PyYAML does with libyaml's emitter, which Ansible uses wherever it is installed.
type dumper struct {
	writer
	// anchors has each collection that was seen, with its number if it occurs twice, negated once it is written.
	anchors    map[py.Value]int
	lastAnchor int
}

// Dump is PyYAML's dump.
func Dump(r *py.Runtime, v py.Value, options DumpOptions) string {
	if options.Indent < 2 || options.Indent > 9 {
		options.Indent = 2
	}
	if options.Width < 0 {
		options.Width = 1 << 31
	} else if options.Width <= 2*options.Indent {
		options.Width = 80
	}
	d := &dumper{
		writer:  writer{Runtime: r, DumpOptions: options, margin: -1, spaced: true, indenting: true},
		anchors: map[py.Value]int{},
	}
	d.findAnchors(v, 0)
	if options.ExplicitStart {
		d.indicator("---", true)
	}
	d.node(v, false, false)
	d.margin = 0
	if options.ExplicitEnd || d.openEnded {
		d.newLine()
		d.indicator("...", true)
	}
	d.newLine()
	return string(d.out)
}

// children returns the items of a list, or the keys and values of a dictionary in turn.
func (d *dumper) children(v py.Value) (items []py.Value, isCollection bool) {
	dict, ok := v.(*py.Dict)
	if !ok {
		if py.Is[*py.List](v) || py.Is[*py.Range](v) {
			return d.Items(v), true
		}
		return nil, false
	}
	keys := dict.Keys()
	if d.SortKeys {
		d.Try(func() { keys = d.Sorted(keys, nil, false) }) // keys that have no order stay as they are
	}
	for _, key := range keys {
		item, _ := dict.Get(key)
		items = append(items, key, item)
	}
	return items, true
}

func (d *dumper) findAnchors(v py.Value, depth int) {
	d.Budget().Descend(depth)
	if list, ok := v.(*py.List); ok && list.Tuple && list.Len() == 0 || !ok && !py.Is[*py.Dict](v) {
		return
	}
	if number, seen := d.anchors[v]; seen {
		if number == 0 {
			d.lastAnchor++
			d.anchors[v] = d.lastAnchor
		}
		return
	}
	d.anchors[v] = 0
	items, _ := d.children(v)
	for _, item := range items {
		d.findAnchors(item, depth+1)
	}
}

func (d *dumper) node(v py.Value, inMapping, simpleKey bool) {
	items, isCollection := d.children(v)
	if !isCollection {
		d.scalar(d.represent(v), simpleKey)
		return
	}
	number := d.anchors[v]
	if number < 0 {
		d.indicator(fmt.Sprintf("*id%03d", -number), true)
		return
	}
	if number > 0 {
		d.anchors[v] = -number
		d.indicator(fmt.Sprintf("&id%03d", number), true)
	}
	flow := py.Truth(d.Flow)
	if d.Flow == nil {
		flow = d.Style == 0 &&
			!slices.ContainsFunc(items, func(item py.Value) bool { return py.IsIterable(item) && !py.Is[string](item) })
	}
	outer := d.margin
	isMapping := py.Is[*py.Dict](v)
	switch {
	case flow || d.flowLevel > 0 || len(items) == 0:
		d.flowCollection(items, isMapping)
	case isMapping:
		d.deeper(false)
		d.blockMapping(items)
	default:
		if !inMapping || d.indenting {
			d.deeper(false)
		}
		for _, item := range items {
			d.newLine()
			d.lead("-")
			d.node(item, false, false)
		}
	}
	d.margin = outer
}

func (d *dumper) isSimpleKey(key py.Value) bool {
	if items, isCollection := d.children(key); isCollection {
		return len(items) == 0
	}
	text := d.represent(key).text
	return len(text) <= maxSimpleKey && !strings.ContainsFunc(text, isBreak)
}

func (d *dumper) blockMapping(items []py.Value) {
	for pair := range slices.Chunk(items, 2) {
		d.newLine()
		if d.isSimpleKey(pair[0]) {
			d.node(pair[0], true, true)
			d.indicator(":", false)
		} else {
			d.lead("?")
			d.node(pair[0], true, false)
			d.newLine()
			d.lead(":")
		}
		d.node(pair[1], true, false)
	}
}

func (d *dumper) flowCollection(items []py.Value, isMapping bool) {
	brackets := "[]"
	size := 1
	if isMapping {
		brackets = "{}"
		size = 2
	}
	d.indicator(brackets[:1], true)
	d.spaced = true
	d.deeper(true)
	d.flowLevel++
	for i := 0; i < len(items); i += size {
		if i > 0 {
			d.indicator(",", false)
		}
		d.wrap()
		if isMapping && d.isSimpleKey(items[i]) {
			d.node(items[i], true, true)
			d.indicator(":", false)
		} else if isMapping {
			d.indicator("?", true)
			d.node(items[i], true, false)
			d.wrap()
			d.indicator(":", true)
		}
		d.node(items[i+size-1], isMapping, false)
	}
	d.flowLevel--
	d.indicator(brackets[1:], false)
}

// scalar is a value as text, with the tag that must come back when it is read.
type scalar struct {
	text string
	tag  string
}

func (d *dumper) represent(v py.Value) scalar {
	switch v := v.(type) {
	case string:
		return scalar{v, tagString}
	case nil:
		return scalar{"null", tagNull}
	case bool:
		return scalar{fmt.Sprint(v), tagBool}
	case py.Time:
		return scalar{v.Str(), tagTimestamp}
	case py.Bytes:
		var lines []byte
		for line := range slices.Chunk([]byte(v), 57) {
			lines = append(base64.StdEncoding.AppendEncode(lines, line), '\n')
		}
		return scalar{string(lines), tagBinary}
	case float64:
		text := strings.NewReplacer("inf", ".inf", "nan", ".nan").Replace(py.FormatFloat(v))
		if !strings.Contains(text, ".") {
			text = strings.Replace(text, "e", ".0e", 1)
		}
		return scalar{text, tagFloat}
	}
	if !py.IsInteger(v) {
		py.Fail("a value of type %s cannot be written as YAML", py.TypeName(py.Known(v)))
	}
	return scalar{d.Str(v), tagInt}
}
