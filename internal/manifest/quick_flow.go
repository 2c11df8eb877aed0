package manifest

// flow reads a list in brackets or a map in braces.
func (p *quickParser) flow(kind Kind, closer byte) *Node {
	p.depth++
	if p.depth > maxQuickDepth {
		return nil
	}
	node := p.newNode(kind, "")
	firstField := len(p.fields)
	firstItem := len(p.items)
	p.pos++
	for p.skipBlank(); p.peek(0) != closer; p.skipBlank() {
		if !p.flowEntry(kind) {
			return nil
		}
		p.skipBlank()
		if p.peek(0) == ',' {
			p.pos++
		} else if p.peek(0) != closer {
			return nil
		}
	}
	p.pos++
	p.depth--
	if kind == List {
		return p.closeList(node, firstItem)
	}
	return p.closeMap(node, firstField)
}

func (p *quickParser) flowEntry(kind Kind) bool {
	if kind == List {
		item := p.value(true)
		p.items = append(p.items, item)
		return item != nil
	}
	line := p.line
	key, ok := p.key(true)
	if !ok {
		return false
	}
	p.skipSpaces()
	value := p.value(true)
	if value != nil {
		value.Line = line
		p.fields = append(p.fields, Field{key, value})
	}
	return value != nil
}
