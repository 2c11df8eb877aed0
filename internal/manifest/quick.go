package manifest

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kubeplain/kubeplain/internal/budget"
)

const (
	// maxQuickDepth leaves deep nesting, and its limit, to the decoder.
	maxQuickDepth = 100
	// itemsDepth is the depth of a list in the top map, such as the items of a List.
	itemsDepth = 2
	// maxKeyLength is below the 1024 characters at which YAML stops taking text for a key.
	maxKeyLength = 1000
)

// quickParser reads the plain YAML that nearly all manifests are, ten times faster than the library does.
// It gives up on all else (anchors, tags, folded text, duplicate keys, every error), and the [decoder] then reads
// the document. A fuzz test holds the two to the same answers.
//
// Between values, the parser stands on the first character of the next content. A nil node means it gave up.
type quickParser struct {
	budget    *budget.Budget
	text      string
	pos       int
	lineStart int
	line      int32
	depth     int

	spare  []Node
	fields []Field
	items  []*Node
}

// document returns the value of a text whose first line has the given number, or nil.
func (p *quickParser) document(text string, firstLine int) *Node {
	if !isPlainText(text) {
		return nil
	}
	p.text = text
	p.restore(quickPosition{line: int32(firstLine)})
	p.skipBlank()
	if p.atEnd() {
		return p.newNode(Null, "")
	}
	if node := p.block(-1); p.atEnd() {
		return node
	}
	return nil
}

// isPlainText reports whether a text has no control characters, no unusual line breaks and no document markers.
func isPlainText(text string) bool {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c >= ' ' && c < utf8.RuneSelf-1, c == '\t':
		case c == '\n':
			if startsWithMarker(text[i+1:]) {
				return false
			}
		default:
			r, size := utf8.DecodeRuneInString(text[i:])
			if !isPrintable(r) {
				return false
			}
			i += size - 1
		}
	}
	return !startsWithMarker(text)
}

func startsWithMarker(line string) bool {
	return strings.HasPrefix(line, "...") || strings.HasPrefix(line, "---")
}

// isPrintable reports whether YAML takes a character as itself on a line.
func isPrintable(r rune) bool {
	return r >= ' ' && r < 0x7f || r >= 0xa0 && r != 0x2028 && r != 0x2029 && r != 0xfeff && (r < 0xfffd || r > 0xffff)
}

func (p *quickParser) newNode(kind Kind, text string) *Node {
	if len(p.spare) == 0 {
		p.spare = make([]Node, min(128, 4+(len(p.text)-p.pos)/16))
	}
	node := &p.spare[0]
	p.spare = p.spare[1:]
	p.budget.Step()
	node.Kind = kind
	node.Line = p.line
	node.Text = text
	return node
}

func (p *quickParser) atEnd() bool { return p.pos >= len(p.text) }

// peek returns a byte ahead. The text seems to go on with line breaks.
func (p *quickParser) peek(offset int) byte {
	if at := p.pos + offset; at < len(p.text) {
		return p.text[at]
	}
	return '\n'
}

func (p *quickParser) blankAt(offset int) bool {
	c := p.peek(offset)
	return c == ' ' || c == '\n'
}

// column returns the column from 0, and -1 at the end, which closes every block.
func (p *quickParser) column() int {
	if p.atEnd() {
		return -1
	}
	return p.pos - p.lineStart
}

func (p *quickParser) skipSpaces() {
	for p.pos < len(p.text) && p.text[p.pos] == ' ' {
		p.pos++
	}
}

func (p *quickParser) restOfLine() string {
	rest := p.text[p.pos:]
	if end := strings.IndexByte(rest, '\n'); end >= 0 {
		return rest[:end]
	}
	return rest
}

func (p *quickParser) nextLine() {
	p.pos = min(p.pos+len(p.restOfLine())+1, len(p.text))
	p.lineStart = p.pos
	p.line++
}

// atLineEnd skips spaces and reports whether no more than a comment is left on the line.
func (p *quickParser) atLineEnd() bool {
	p.skipSpaces()
	c := p.peek(0)
	return c == '\n' || c == '#' && (p.pos == p.lineStart || p.text[p.pos-1] == ' ')
}

// skipBlank moves over spaces, comments and line breaks.
func (p *quickParser) skipBlank() {
	for p.atLineEnd() && !p.atEnd() {
		p.nextLine()
	}
}

func (p *quickParser) atItem() bool { return p.peek(0) == '-' && p.blankAt(1) }

// block reads a value that may be a block map or list, inside a block at the parent column.
func (p *quickParser) block(parent int) *Node {
	p.depth++
	if p.depth > maxQuickDepth {
		return nil
	}
	defer func() { p.depth-- }()
	if p.atItem() {
		return p.list(p.column())
	}
	start := p.pos
	column := p.column()
	if key, ok := p.key(false); ok {
		return p.mapping(column, key)
	}
	p.pos = start
	return p.inline(parent)
}

func (p *quickParser) list(column int) *Node {
	node := p.newNode(List, "")
	first := len(p.items)
	for p.column() == column && p.atItem() {
		dash := p.position()
		p.pos++
		var item *Node
		if p.atLineEnd() {
			item = p.below(column, false)
		} else {
			item = p.block(column)
		}
		if (item == nil || p.column() > column) && dash.depth == itemsDepth {
			item = p.itemByLibrary(dash)
		}
		if item == nil || p.column() > column {
			return nil
		}
		p.items = append(p.items, item)
	}
	return p.closeList(node, first)
}

func (p *quickParser) mapping(column int, key string) *Node {
	node := p.newNode(Map, "")
	first := len(p.fields)
	for {
		line := p.line
		var value *Node
		if p.atLineEnd() {
			value = p.below(column, true)
		} else {
			value = p.inline(column)
		}
		if value == nil || p.column() > column {
			return nil
		}
		value.Line = line
		p.fields = append(p.fields, Field{key, value})
		if p.column() < column {
			return p.closeMap(node, first)
		}
		var ok bool
		key, ok = p.key(false)
		if !ok {
			return nil
		}
	}
}

// below reads the value on the lines after a key or dash. A key's list may stand in the key's own column.
func (p *quickParser) below(parent int, afterKey bool) *Node {
	line := p.line
	p.skipBlank()
	if p.column() > parent || afterKey && p.column() == parent && p.atItem() {
		return p.block(parent)
	}
	node := p.newNode(Null, "")
	node.Line = line
	return node
}

// inline reads a value that is no block map or list, and must be the last thing on its line.
func (p *quickParser) inline(parent int) *Node {
	if p.peek(0) == '|' && parent >= 0 {
		return p.literal(parent)
	}
	node := p.value(false)
	if !p.atLineEnd() {
		return nil
	}
	p.skipBlank()
	return node
}

func (p *quickParser) closeList(node *Node, first int) *Node {
	node.Items = slices.Clone(p.items[first:])
	p.items = p.items[:first]
	return node
}

func (p *quickParser) closeMap(node *Node, first int) *Node {
	node.Fields = slices.Clone(p.fields[first:])
	p.fields = p.fields[:first]
	find := node.Finder()
	for _, field := range node.Fields {
		if find(field.Key) != field.Value {
			return nil
		}
	}
	return node
}
