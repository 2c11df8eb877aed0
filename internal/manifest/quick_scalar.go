package manifest

import (
	"strconv"
	"strings"
)

// value reads a scalar that ends on its line, or a flow collection.
func (p *quickParser) value(inFlow bool) *Node {
	switch p.peek(0) {
	case '[':
		return p.flow(List, ']')
	case '{':
		return p.flow(Map, '}')
	}
	text, quoted, ok := p.scalar(inFlow)
	kind := String
	if !quoted {
		kind, text = resolve(text)
	}
	if !ok || kind == Number && !isFinite(text) {
		return nil
	}
	return p.newNode(kind, text)
}

// key reads a key and its colon.
func (p *quickParser) key(inFlow bool) (string, bool) {
	start := p.pos
	text, quoted, ok := p.scalar(inFlow)
	p.skipSpaces()
	if !ok || p.peek(0) != ':' || !p.blankAt(1) && !inFlow || p.pos-start > maxKeyLength || text == "<<" {
		return "", false
	}
	p.pos++
	if quoted {
		return text, true
	}
	return resolveKey(text)
}

func (p *quickParser) scalar(inFlow bool) (text string, quoted, ok bool) {
	switch p.peek(0) {
	case '"':
		text, ok = p.doubleQuoted()
		return text, true, ok
	case '\'':
		text, ok = p.singleQuoted()
		return text, true, ok
	case '&', '*', '!', '|', '>', '%', '@', '`', '?', ':', ',', '[', ']', '{', '}', '#', '\n':
		return "", false, false
	}
	if p.atItem() {
		return "", false, false
	}
	text, ok = p.plain(inFlow)
	return text, false, ok
}

func (p *quickParser) plain(inFlow bool) (string, bool) {
	start := p.pos
	end := p.pos
scan:
	for ; p.pos < len(p.text); p.pos++ {
		switch p.text[p.pos] {
		case '\t':
			return "", false
		case '\n':
			break scan
		case ' ':
			if p.peek(1) == '#' {
				break scan
			}
			continue
		case ':':
			if p.blankAt(1) {
				break scan
			}
		case ',', '[', ']', '{', '}', '?':
			if inFlow {
				break scan
			}
		}
		end = p.pos + 1
	}
	return p.text[start:end], true
}

func (p *quickParser) singleQuoted() (string, bool) {
	for length := 1; p.peek(length) != '\n'; length++ {
		if p.peek(length) != '\'' {
			continue
		}
		length++
		if p.peek(length) != '\'' {
			text := p.text[p.pos+1 : p.pos+length-1]
			p.pos += length
			return strings.ReplaceAll(text, "''", "'"), true
		}
	}
	return "", false
}

func (p *quickParser) doubleQuoted() (string, bool) {
	escaped := false
	for length := 1; p.peek(length) != '\n'; length++ {
		switch p.peek(length) {
		case '\\':
			// These escapes mean the same in Go.
			length++
			if strings.IndexByte(`"\nrtu`, p.peek(length)) < 0 {
				return "", false
			}
			escaped = true
		case '"':
			text := p.text[p.pos : p.pos+length+1]
			p.pos += length + 1
			if !escaped {
				return text[1:length], true
			}
			text, err := strconv.Unquote(text)
			return text, err == nil
		}
	}
	return "", false
}

// literal reads a block scalar that starts with |, |- or |+.
func (p *quickParser) literal(parent int) *Node {
	node := p.newNode(String, "")
	chomping := p.peek(1)
	p.pos++
	if chomping == '-' || chomping == '+' {
		p.pos++
	}
	if !p.atLineEnd() {
		return nil
	}
	p.nextLine()
	first := p.restOfLine()
	indent := leadingSpaces(first)
	if indent <= parent || indent == len(first) || first[indent] == '\t' {
		return nil
	}
	var text strings.Builder
	for ; !p.atEnd(); p.nextLine() {
		line := p.restOfLine()
		spaces := leadingSpaces(line)
		if spaces < indent && spaces < len(line) {
			break
		}
		text.WriteString(p.text[p.pos+min(indent, len(line)) : min(p.pos+len(line)+1, len(p.text))])
	}
	node.Text = text.String()
	if content := len(strings.TrimRight(node.Text, "\n")); chomping == '-' {
		node.Text = node.Text[:content]
	} else if chomping != '+' {
		node.Text = node.Text[:min(content+1, len(node.Text))]
	}
	p.skipBlank()
	return node
}

func leadingSpaces(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
