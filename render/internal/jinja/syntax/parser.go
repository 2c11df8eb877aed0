package syntax

import (
	"fmt"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
)

// bytesPerCode is about what the tokens and the tree take for each byte of code.
const bytesPerCode = 64

type parser struct {
	tokenizer
	token token
	ahead token
	// end is where the last token ended.
	end     int32
	depth   int
	inPrint bool
	// mentions counts the uses so far of the names that change how a loop or macro is set up.
	mentions struct {
		loop    int
		varargs int
		kwargs  int
		caller  int
	}
	// escapes counts the places so far that can keep a scope or a loop beyond its end.
	escapes    int
	blockNames map[string]bool
	names      map[string]bool
}

// Parse parses a template. Its error is a *[render.Diagnostic].
func Parse(source Source, settings Settings, limits budget.Limits) (*Template, error) {
	return parse(source, settings, limits, (*scanner).scan)
}

// ParseExpression parses a bare expression, as a template of one [Print].
func ParseExpression(source Source, settings Settings, limits budget.Limits) (*Template, error) {
	scan := func(s *scanner) { s.code(kindPrint, "", Span{}) }
	return parse(source, settings, limits, scan)
}

func parse(source Source, settings Settings, limits budget.Limits, scan func(*scanner)) (_ *Template, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			diagnostic, ours := cause.(*render.Diagnostic)
			if !ours {
				panic(cause)
			}
			err = diagnostic
		}
	}()
	if strings.Contains(source.Text, "\r") {
		source.Text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source.Text)
	}
	template := &Template{Source: source, Newline: settings.Newline, Names: map[string]bool{}}
	for at := 0; ; at++ {
		length := strings.IndexByte(source.Text[at:], '\n')
		if length < 0 {
			break
		}
		at += length
		template.breaks = append(template.breaks, int32(at))
	}
	s := &scanner{Settings: settings, template: template, text: source.Text}
	if !settings.KeepTrailingNewline {
		s.text = strings.TrimSuffix(s.text, "\n")
	}
	scan(s)
	if int64(len(s.masked))*bytesPerCode > limits.Memory {
		panic(render.Errorf(template.Range(Span{}), render.CodeLimit,
			"the template's code is past the memory limit of %d MiB", limits.Memory>>20))
	}
	p := &parser{tokenizer: tokenizer{scanner: s}, names: template.Names}
	p.token = p.next()
	p.ahead = p.next()
	template.Body = p.body(token{})
	return template, nil
}

// fail unwinds to parse.
func (t *Template) fail(at Span, hint, format string, args ...any) {
	diagnostic := render.Errorf(t.Range(at), render.CodeSyntax, format, args...)
	diagnostic.Hint = hint
	panic(diagnostic)
}

func (p *parser) advance() token {
	taken := p.token
	p.end = taken.End
	p.token = p.ahead
	p.ahead = p.next()
	return taken
}

// is reports whether the token is this name or operator.
func (t token) is(text string) bool {
	return t.text == text && (t.kind == kindName || t.kind == kindOperator)
}

func (p *parser) accept(text string) bool {
	found := p.token.is(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected("'" + text + "'")
	}
}

func (p *parser) name() token {
	if p.token.kind != kindName {
		p.unexpected("a name")
	}
	return p.advance()
}

func (p *parser) closeTag() {
	if p.token.kind != kindClose {
		p.unexpected("the end of the tag")
	}
	p.advance()
}

func (p *parser) unexpected(wanted string) {
	found := fmt.Sprintf("'%s'", p.token.text)
	hint := ""
	switch {
	case p.token.kind == kindClose:
		found = "the end of the tag"
	case p.token.kind == kindString:
		found = "a string"
	case p.token.is("."):
		hint = rawHint
	case p.token.is("="):
		hint = "to compare, write =="
	case p.token.is("if") && wanted == "the end of the tag":
		hint = "for another branch, write elif"
	}
	p.template.fail(p.token.Span, hint, "expected %s, found %s", wanted, found)
}

// since returns the span from a start to the end of the last token.
func (p *parser) since(start int32) Span { return Span{start, max(start, p.end)} }

// deeper counts one more level of the tree. The caller restores the depth.
func (p *parser) deeper() {
	p.depth++
	p.template.nest(p.depth, p.token.Span)
}

func (t *Template) nest(depth int, at Span) {
	if depth > budget.MaxNesting {
		panic(new(render.Diagnose(budget.Nest(depth), t.Range(at), render.CodeLimit)))
	}
}

func (p *parser) restore(depth int) { p.depth = depth }

// list parses items separated by commas up to a closing bracket, and consumes that.
func (p *parser) list(closing string, item func()) {
	for first := true; !p.accept(closing); first = false {
		if !first {
			p.expect(",")
			if p.accept(closing) {
				return
			}
		}
		item()
	}
}
