package manifest

import "strings"

// itemByLibrary has the [decoder] read the list item whose dash is at the given position, after the quick parser has
// given up on it. One folded text in a dump of a whole cluster would otherwise cost gigabytes, since the library
// keeps a tree of its own. It returns nil if the item may not mean the same when it is read alone.
func (p *quickParser) itemByLibrary(dash quickPosition) *Node {
	p.restore(dash)
	column := p.column()
	if strings.TrimLeft(p.text[p.lineStart:p.pos], " ") != "" {
		return nil
	}
	p.nextLine()
	for !p.atEnd() && continuesItem(p.restOfLine(), column) {
		p.nextLine()
	}
	d := decoder{budget: p.budget, lineOffset: int(dash.line) - 1}
	list, err := d.parse(p.text[dash.lineStart:p.pos])
	if err != nil || len(list.Items) != 1 || d.copied > 0 || len(d.duplicates) > 0 {
		return nil
	}
	p.skipBlank()
	return list.Items[0]
}

func continuesItem(line string, column int) bool {
	content := strings.TrimLeft(line, " ")
	return content == "" || content[0] == '#' || len(line)-len(content) > column
}

// quickPosition is all that the parser needs to go back.
type quickPosition struct {
	pos       int
	lineStart int
	line      int32
	depth     int
	fields    int
	items     int
}

func (p *quickParser) position() quickPosition {
	return quickPosition{p.pos, p.lineStart, p.line, p.depth, len(p.fields), len(p.items)}
}

func (p *quickParser) restore(to quickPosition) {
	p.pos = to.pos
	p.lineStart = to.lineStart
	p.line = to.line
	p.depth = to.depth
	p.fields = p.fields[:to.fields]
	p.items = p.items[:to.items]
}
