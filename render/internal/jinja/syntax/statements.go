package syntax

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// body parses statements up to a tag with one of the names, and leaves the parser at that name.
// Without names it parses to the end.
func (p *parser) body(opener token, ends ...string) (body []Statement) {
	defer p.restore(p.depth)
	p.deeper()
	if ends != nil {
		p.accept(":")
		p.closeTag()
	}
	for {
		t := p.advance()
		p.inPrint = t.kind == kindPrint
		switch t.kind {
		case kindText:
			body = append(body, p.literalText(t))
			continue
		case kindPrint:
			body = append(body, p.print())
		case kindBlock:
			if slices.ContainsFunc(ends, p.token.is) {
				return body
			}
			body = append(body, p.statement(p.name(), ends))
		default:
			if ends != nil {
				p.template.fail(opener.Span, "", "this %s is never closed with %s", opener.text, ends[0])
			}
			return body
		}
		p.closeTag()
	}
}

// closedBody parses the body of a tag that has only one, with its end tag.
func (p *parser) closedBody(opener token) []Statement {
	body := p.body(opener, "end"+opener.text)
	p.advance()
	return body
}

func (p *parser) literalText(t token) *Text {
	text := strings.ReplaceAll(t.text, "\n", p.Newline)
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	return &Text{
		t.Span,
		text,
		p.template.Line(t.Start),
		strings.Count(text, "\n"),
		strings.TrimLeft(lastLine, " ") == "",
	}
}

func (p *parser) print() *Print {
	start := p.token.Start
	value := p.tuple(p.expression, ")")
	return &Print{p.since(start), value, p.template.Line(start)}
}

func (p *parser) statement(tag token, ends []string) Statement {
	if tag.text != "if" && tag.text != "for" && tag.text != "set" {
		p.escapes++
	}
	switch tag.text {
	case "if":
		return p.ifStatement(tag)
	case "for":
		return p.forStatement(tag)
	case "set":
		return p.set(tag)
	case "with":
		return p.with(tag)
	case "filter":
		filters := p.filters(p.filter(nil))
		return &FilterBlock{tag.Span, Capture{p.closedBody(tag), filters}}
	case "macro":
		name := p.name().text
		p.expect("(")
		return p.macroBody(tag, &Macro{Span: tag.Span, Name: name, Parameters: p.parameters()})
	case "call":
		return p.callBlock(tag)
	case "include":
		return p.include(tag)
	case "import", "from":
		return p.importStatement(tag)
	case "extends":
		return &Extends{tag.Span, p.expression()}
	case "block":
		return p.block(tag)
	case "print":
		return p.print()
	case "autoescape":
		p.expression() // Ansible does not escape what it prints
		return &With{Span: tag.Span, Body: p.closedBody(tag)}
	}
	p.template.fail(tag.Span, tagHint(tag.text, ends), "unexpected tag '%s'", tag.text)
	return nil
}

func tagHint(name string, ends []string) string {
	known := slices.Concat(ends,
		strings.Fields("if for set with filter macro call include import from extends block raw"))
	nearest := suggest.Nearest(name, slices.Values(known))
	switch {
	case name == "do":
		return "Ansible does not enable it; write {% set _ = ... %}"
	case name == "break" || name == "continue":
		return "Ansible does not enable it; filter the loop with {% for x in items if ... %}"
	case strings.HasPrefix(name, "end") && ends != nil:
		return "the innermost open block needs " + ends[0]
	case strings.HasPrefix(name, "end"):
		return "no block is open here"
	case nearest != "":
		return "did you mean " + nearest + "?"
	}
	return ""
}

func (p *parser) ifStatement(tag token) Statement {
	statement := &If{Span: tag.Span}
	for next := "elif"; next != "endif"; next = p.advance().text {
		var branch Branch
		if next == "elif" {
			branch.Condition = p.tuple(p.or, ")")
			branch.Body = p.body(tag, "endif", "elif", "else")
		} else {
			branch.Body = p.body(tag, "endif")
		}
		statement.Branches = append(statement.Branches, branch)
	}
	return statement
}

func (p *parser) forStatement(tag token) Statement {
	loop := &For{Span: tag.Span, Target: p.target()}
	p.expect("in")
	loop.Items = p.tuple(p.or, "recursive")
	if p.accept("if") {
		loop.Condition = p.expression()
	}
	loop.Recursive = p.accept("recursive")
	loop.Constant = constantList(loop.Items)
	before := p.mentions.loop
	escapes := p.escapes
	loop.Body = p.body(tag, "endfor", "else")
	loop.UsesLoop = loop.Recursive || p.mentions.loop > before
	loop.Contained = p.escapes == escapes
	if p.advance().is("else") {
		loop.Else = p.closedBody(tag)
	}
	return loop
}

func constantList(e Expr) *py.List {
	sequence, ok := e.(*Sequence)
	if !ok {
		return nil
	}
	list := py.NewList()
	for _, item := range sequence.Items {
		literal, ok := item.(*Literal)
		if !ok {
			return nil
		}
		list.Append(literal.Value)
	}
	return list
}

func (p *parser) target() Expr {
	target := p.tuple(p.primary, "in")
	p.checkTarget(target)
	return target
}

func (p *parser) checkTarget(target Expr) {
	if tuple, ok := target.(*Sequence); ok && tuple.Tuple {
		for _, item := range tuple.Items {
			p.checkTarget(item)
		}
	} else if _, ok := target.(*Name); !ok {
		p.template.fail(target.Where(), "", "only a name can be assigned to")
	}
}

func (p *parser) set(tag token) Statement {
	set := &Set{Span: tag.Span, Target: p.tuple(p.setTarget, "=")}
	if p.accept("=") {
		set.Value = p.tuple(p.expression, ")")
	} else {
		set.Filters = p.filters(nil)
		set.Body = p.closedBody(tag)
	}
	return set
}

// setTarget parses one target of set, which may be the attribute of a namespace.
func (p *parser) setTarget() Expr {
	if !p.ahead.is(".") {
		target := p.primary()
		p.checkTarget(target)
		return target
	}
	owner := p.name()
	p.advance()
	name := p.name().text
	return &Attr{p.since(owner.Start), &Name{owner.Span, owner.text}, name, name}
}

func (p *parser) filters(subject Expr) Expr {
	defer p.restore(p.depth)
	for p.accept("|") {
		p.deeper()
		subject = p.filter(subject)
	}
	return subject
}

func (p *parser) with(tag token) Statement {
	with := &With{Span: tag.Span}
	for p.token.kind != kindClose {
		if with.Targets != nil {
			p.expect(",")
		}
		with.Targets = append(with.Targets, p.target())
		p.expect("=")
		with.Values = append(with.Values, p.expression())
	}
	with.Body = p.closedBody(tag)
	return with
}

func (p *parser) parameters() (parameters []Binding) {
	p.list(")", func() {
		name := p.name()
		parameter := Binding{Name: name.text}
		if p.accept("=") {
			parameter.Value = p.expression()
		} else if n := len(parameters); n > 0 && parameters[n-1].Value != nil {
			p.template.fail(name.Span, "", "a parameter without a default follows one with a default")
		}
		parameters = append(parameters, parameter)
	})
	return parameters
}

func (p *parser) macroBody(tag token, macro *Macro) *Macro {
	before := p.mentions
	macro.Body = p.closedBody(tag)
	macro.UsesVarargs = p.mentions.varargs > before.varargs && macro.Parameter("varargs") == nil
	macro.UsesKwargs = p.mentions.kwargs > before.kwargs && macro.Parameter("kwargs") == nil
	macro.UsesCaller = p.mentions.caller > before.caller
	if caller := macro.Parameter("caller"); macro.UsesCaller && caller != nil && caller.Value == nil {
		p.template.fail(tag.Span, "write caller=none", "the parameter caller needs a default")
	}
	return macro
}

// Parameter returns the parameter of that name, or nil.
func (m *Macro) Parameter(name string) *Binding {
	if i := slices.IndexFunc(m.Parameters, func(parameter Binding) bool { return parameter.Name == name }); i >= 0 {
		return &m.Parameters[i]
	}
	return nil
}

func (p *parser) callBlock(tag token) Statement {
	caller := &Macro{Span: tag.Span, Name: "caller"}
	if p.accept("(") {
		caller.Parameters = p.parameters()
	}
	call, ok := p.expression().(*Call)
	if !ok {
		p.template.fail(tag.Span, "", "a call block needs a call of a macro")
	}
	return &CallBlock{tag.Span, call, p.macroBody(tag, caller)}
}

func (p *parser) atContext() bool {
	return (p.token.is("with") || p.token.is("without")) && p.ahead.is("context")
}
