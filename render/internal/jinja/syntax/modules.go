package syntax

import (
	"strings"
)

// context parses "with context" or "without context", if it is there.
func (p *parser) context(otherwise bool) bool {
	if !p.atContext() {
		return otherwise
	}
	with := p.advance().is("with")
	p.advance()
	return with
}

func (p *parser) include(tag token) Statement {
	template := p.expression()
	ignoreMissing := p.ahead.is("missing") && p.accept("ignore") && p.accept("missing")
	return &Include{p.since(tag.Start), template, ignoreMissing, p.context(true)}
}

func (p *parser) importStatement(tag token) Statement {
	statement := &Import{Span: tag.Span, Template: p.expression()}
	if tag.is("import") {
		p.expect("as")
		statement.Module = p.name().text
	} else {
		p.expect("import")
		for more := true; more && !p.atContext(); more = p.accept(",") {
			name := p.name()
			if strings.HasPrefix(name.text, "_") {
				p.template.fail(name.Span, "", "a name that starts with an underscore cannot be imported")
			}
			statement.Names = append(statement.Names, name.text)
			if p.accept("as") {
				name = p.name()
			}
			statement.Aliases = append(statement.Aliases, name.text)
		}
	}
	statement.WithContext = p.context(false)
	return statement
}

func (p *parser) block(tag token) Statement {
	name := p.name()
	if p.blockNames[name.text] {
		p.template.fail(name.Span, "", "the block %s is defined twice", name.text)
	} else if p.blockNames == nil {
		p.blockNames = map[string]bool{}
	}
	p.blockNames[name.text] = true
	block := &Block{Span: name.Span, Name: name.text, Scoped: p.accept("scoped"), Required: p.accept("required")}
	if block.Scoped {
		p.mentions.loop++ // a template that replaces the block may use it
	}
	block.Body = p.closedBody(tag)
	p.accept(name.text)
	p.template.Blocks = append(p.template.Blocks, block)
	return block
}
