package syntax

import "strings"

// tuple parses items separated by commas, without brackets. One item with no comma stands for itself.
func (p *parser) tuple(item func() Expr, stop string) Expr {
	start := p.token.Start
	first := item()
	if !p.token.is(",") {
		return first
	}
	items := []Expr{first}
	for p.accept(",") && p.token.kind != kindClose && !p.token.is(stop) {
		items = append(items, item())
	}
	return &Sequence{p.since(start), items, true}
}

func (p *parser) expression() Expr {
	defer p.restore(p.depth)
	p.deeper()
	start := p.token.Start
	result := p.or()
	for p.accept("if") {
		p.deeper()
		choice := &Choice{Then: result, Condition: p.or()}
		if p.accept("else") {
			choice.Else = p.expression()
		}
		choice.Span = p.since(start)
		result = choice
	}
	return result
}

func (p *parser) or() Expr { return p.operation(bindsOr) }

func (p *parser) prefixed(operand func() Expr) Expr {
	defer p.restore(p.depth)
	p.deeper()
	operator := p.advance()
	result := operand()
	return &Unary{p.since(operator.Start), operator.text, result}
}

func (p *parser) comparison(start int32, first Expr) Expr {
	compare := &Compare{Operands: []Expr{first}}
	for p.binding() == bindsComparison {
		operator := p.advance().text
		if operator == "not" {
			operator += " " + p.advance().text
		}
		compare.Operators = append(compare.Operators, operator)
		compare.Operands = append(compare.Operands, p.operation(bindsComparison+1))
	}
	compare.Span = p.since(start)
	return compare
}

func (p *parser) concat(start int32, first Expr) Expr {
	parts := []Expr{first}
	for p.accept("~") {
		parts = append(parts, p.operation(bindsConcat+1))
	}
	return &Concat{p.since(start), parts}
}

func (p *parser) filtered() Expr {
	defer p.restore(p.depth)
	start := p.token.Start
	result := p.unary()
	for {
		switch {
		case p.accept("|"):
			result = p.filter(result)
		case p.accept("is"):
			result = p.test(result)
		case p.accept("("):
			result = p.call(start, result)
		default:
			return result
		}
		p.deeper()
	}
}

func (p *parser) unary() Expr {
	if p.token.is("-") || p.token.is("+") {
		return p.prefixed(p.unary)
	}
	return p.postfix()
}

func (p *parser) postfix() Expr {
	defer p.restore(p.depth)
	start := p.token.Start
	result := p.primary()
	for {
		switch {
		case p.accept("."):
			if p.token.kind == kindNumber {
				key := p.primary()
				result = &Item{p.since(start), result, key}
			} else {
				name := p.name().text
				result = &Attr{p.since(start), result, name, name}
			}
		case p.accept("["):
			result = p.subscript(start, result)
		case p.accept("("):
			result = p.call(start, result)
		default:
			return result
		}
		p.deeper()
	}
}

func (p *parser) subscript(start int32, subject Expr) Expr {
	var bounds [3]Expr
	if !p.token.is(":") {
		bounds[0] = p.tuple(p.expression, "]")
		if p.accept("]") {
			return &Item{p.since(start), subject, bounds[0]}
		}
	}
	for i := 1; i < len(bounds) && p.accept(":"); i++ {
		if !p.token.is(":") && !p.token.is("]") {
			bounds[i] = p.expression()
		}
	}
	p.expect("]")
	return &Slice{p.since(start), subject, bounds}
}

func (p *parser) primary() Expr {
	start := p.token.Start
	switch {
	case p.token.kind == kindName:
		return p.word(p.advance())
	case p.token.kind == kindNumber:
		t := p.advance()
		return &Literal{t.Span, p.number(t)}
	case p.token.kind == kindString:
		parts := make([]string, 0, 1)
		for p.token.kind == kindString {
			parts = append(parts, p.text(p.advance()))
		}
		return &Literal{p.since(start), strings.Join(parts, "")}
	case p.accept("("):
		if p.accept(")") {
			return &Sequence{Span: p.since(start), Tuple: true}
		}
		inner := p.tuple(p.expression, ")")
		p.expect(")")
		return inner
	case p.accept("["):
		var items []Expr
		p.list("]", func() { items = append(items, p.expression()) })
		return &Sequence{Span: p.since(start), Items: items}
	case p.accept("{"):
		return p.dict(start)
	}
	p.unexpected("an expression")
	return nil
}

func (p *parser) dict(start int32) Expr {
	if p.token.is("{") {
		p.template.fail(Span{start, p.token.End}, "inside a tag, write the name alone",
			"{{ }} cannot stand inside another tag")
	}
	dict := &Dict{}
	p.list("}", func() {
		dict.Keys = append(dict.Keys, p.expression())
		p.expect(":")
		dict.Values = append(dict.Values, p.expression())
	})
	dict.Span = p.since(start)
	return dict
}

func (p *parser) word(t token) Expr {
	switch t.text {
	case "true", "True", "false", "False":
		return &Literal{t.Span, t.text[0]|0x20 == 't'}
	case "none", "None":
		return &Literal{t.Span, nil}
	case "loop":
		p.mentions.loop++
		if !p.token.is(".") || p.ahead.is("cycle") || p.ahead.is("changed") {
			p.escapes++
		}
	case "varargs":
		p.mentions.varargs++
	case "kwargs":
		p.mentions.kwargs++
	case "caller":
		p.mentions.caller++
	}
	p.names[t.text] = true
	return &Name{t.Span, t.text}
}

func (p *parser) call(start int32, callee Expr) *Call {
	arguments := p.arguments()
	return &Call{p.since(start), callee, arguments}
}

func (p *parser) arguments() (a Arguments) {
	seen := map[string]bool{}
	p.list(")", func() {
		at := p.token.Span
		named := p.token.kind == kindName && p.ahead.is("=")
		misplaced := a.StarStar != nil
		switch {
		case p.accept("**"):
			a.StarStar = p.expression()
		case p.accept("*"):
			misplaced = misplaced || a.Star != nil
			a.Star = p.expression()
		case named:
			name := p.advance().text
			p.advance()
			misplaced = misplaced || seen[name]
			seen[name] = true
			a.Named = append(a.Named, Binding{name, p.expression()})
		default:
			misplaced = misplaced || a.Star != nil || a.Named != nil
			a.Positional = append(a.Positional, p.expression())
		}
		if misplaced {
			p.template.fail(at, "", "this argument is out of order or repeated")
		}
	})
	return a
}

func (p *parser) dottedName(subject Expr) *Filter {
	start := p.token.Start
	parts := []string{p.name().text}
	for p.accept(".") {
		parts = append(parts, p.name().text)
	}
	return &Filter{Span: p.since(start), Subject: subject, Name: strings.Join(parts, ".")}
}

func (p *parser) filter(subject Expr) Expr {
	filter := p.dottedName(subject)
	if p.accept("(") {
		filter.Arguments = p.arguments()
	}
	return filter
}

func (p *parser) test(subject Expr) Expr {
	negated := p.accept("not")
	test := p.dottedName(subject)
	test.Test = true
	switch t := p.token; {
	case p.accept("("):
		test.Arguments = p.arguments()
	case t.is("else") || t.is("or") || t.is("and"):
	case t.is("is"):
		p.template.fail(t.Span, "put the first test in parentheses", "tests cannot be chained with is")
	case t.kind == kindName || t.kind == kindString || t.kind == kindNumber || t.is("[") || t.is("{"):
		test.Positional = []Expr{p.postfix()}
	}
	if negated {
		return &Unary{test.Span, "not", test}
	}
	return test
}
