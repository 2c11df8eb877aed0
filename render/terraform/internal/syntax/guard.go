package syntax

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/render"
)

const (
	// safeOpeners is how many levels of HCL's parser the stack holds with ease.
	safeOpeners = 12 * render.MaxNesting
	// tokenSteps is the cost of one token, which takes some hundred bytes until the parser is done.
	tokenSteps = 48
)

// charge draws the cost of parsing a text from the budget. It counts what may start a token.
func charge(budget *render.Budget, text string) error {
	tokens, digits, numbers := 0, 0, 0
	for i := range len(text) {
		switch char := text[i]; {
		case char >= '0' && char <= '9':
			digits++
			numbers += digits / 64 // reading a number takes quadratic time
			continue
		case char != ' ' && char != '_' && (char|0x20 < 'a' || char|0x20 > 'z'):
			tokens++
		case char == ' ' && i > 0 && text[i-1] != ' ':
			tokens++
		}
		digits = 0
	}
	return budget.Step(tokens*tokenSteps + len(text)/2 + numbers/32)
}

type lexer func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// prepare returns a text in a form that HCL's parser can take.
func prepare(text, name string, lex lexer) ([]byte, error) {
	source := []byte(strings.TrimPrefix(text, "\ufeff"))
	// A look at the start spares lexing all of a huge text that is too deep throughout.
	if start := 16 * safeOpeners; len(source) > 4*start {
		if err := checkNesting(source[:start], name, lex); err != nil {
			return nil, err
		}
	}
	if err := checkNesting(source, name, lex); err != nil {
		return nil, err
	}
	return breakLiterals(source, name, lex)
}

// checkNesting refuses a text on which HCL's parser, which recurses without bound, could run out of stack. Only a
// text with enough characters that open a level is looked at closely.
func checkNesting(source []byte, name string, lex lexer) error {
	openers := 0
	for _, char := range source {
		switch char {
		case '(', '[', '{', '!', '-', '?', '*':
			openers++
		}
	}
	if openers < safeOpeners {
		return nil
	}
	tokens, _ := lex(source, name, hcl.InitialPos)
	var depth nesting
	for i, token := range tokens {
		if i > 0 && tokens[i-1].Type == hclsyntax.TokenTemplateControl {
			depth.directive(string(token.Bytes))
		}
		depth.take(token.Type)
		if err := render.Nest(len(depth.open) + depth.operators + depth.directives); err != nil {
			return new(render.Diagnose(err, Range(token.Range), render.CodeLimit))
		}
	}
	return nil
}

// nesting follows how deep the parser would be at each token.
type nesting struct {
	open []bracket
	// operators counts the operators that recurse, in all expressions that have not ended.
	operators  int
	directives int
}

type bracket struct {
	closer    hclsyntax.TokenType
	operators int
}

func (n *nesting) directive(keyword string) {
	switch keyword {
	case "if", "for":
		n.directives++
	case "endif", "endfor":
		n.directives = max(0, n.directives-1)
	}
}

func (n *nesting) take(token hclsyntax.TokenType) {
	inner := bracket{closer: hclsyntax.TokenEOF}
	if len(n.open) > 0 {
		inner = n.open[len(n.open)-1]
	}
	switch token {
	case hclsyntax.TokenOParen:
		n.open = append(n.open, bracket{hclsyntax.TokenCParen, n.operators})
	case hclsyntax.TokenOBrack:
		n.open = append(n.open, bracket{hclsyntax.TokenCBrack, n.operators})
	case hclsyntax.TokenOBrace:
		n.open = append(n.open, bracket{hclsyntax.TokenCBrace, n.operators})
	case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		n.open = append(n.open, bracket{hclsyntax.TokenTemplateSeqEnd, n.operators})
	case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion:
		n.operators++
	case hclsyntax.TokenStar: // a splat takes in the rest of its traversal, so it outlasts its bracket
		if n.operators++; inner.closer == hclsyntax.TokenCBrack {
			n.open[len(n.open)-1].operators++
		}
	case hclsyntax.TokenComma, hclsyntax.TokenEqual:
		n.operators = inner.operators
	case inner.closer:
		n.open, n.operators = n.open[:max(0, len(n.open)-1)], inner.operators
	}
}
