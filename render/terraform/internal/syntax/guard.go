package syntax

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/limit"
)

// safeOpeners is how many levels of HCL's parser the stack holds with ease.
const safeOpeners = 12 * budget.MaxNesting

type lexer func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

const byteOrderMark = "\ufeff"

// prepare returns a text's bytes, unless HCL's parser, which recurses without bound, could run out of stack or time
// on them. Only a text with enough of the characters that matter is looked at closely.
func prepare(text, name string, lex lexer) ([]byte, error) {
	source := []byte(text)
	if !mayNestDeeply(text) && mostCopied(text) <= limit.Copied {
		return source, nil
	}
	// A look at the start spares lexing all of a huge text that is too deep throughout.
	if len(source) > 4*safeOpeners {
		tokens, _ := lex(source[:safeOpeners], name, hcl.InitialPos)
		if err := checkNesting(tokens); err != nil {
			return nil, err
		}
	}
	tokens, _ := lex(source, name, hcl.InitialPos)
	return source, cmp.Or(checkNesting(tokens), checkJoining(tokens))
}

func mayNestDeeply(text string) bool {
	if len(text) < safeOpeners {
		return false
	}
	openers := 0
	for i := range len(text) {
		switch text[i] {
		case '(', '[', '{', '!', '-', '?', '*':
			openers++
		}
	}
	return openers >= safeOpeners
}

func checkNesting(tokens hclsyntax.Tokens) error {
	var depth nesting
	for i := range tokens {
		depth.take(tokens, i)
		if err := budget.Nest(depth.level()); err != nil {
			return new(render.Diagnose(err, Range(tokens[i].Range), render.CodeLimit))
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

func (n *nesting) level() int { return len(n.open) + n.operators + n.directives }

func (n *nesting) take(tokens hclsyntax.Tokens, i int) {
	token := tokens[i].Type
	if token == hclsyntax.TokenTemplateControl {
		rest := tokens[i+1:]
		for len(rest) > 1 && (rest[0].Type == hclsyntax.TokenNewline || rest[0].Type == hclsyntax.TokenComment) {
			rest = rest[1:]
		}
		n.directive(string(rest[0].Bytes))
	}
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
		n.operators++
		if inner.closer == hclsyntax.TokenCBrack {
			n.open[len(n.open)-1].operators++
		}
	case hclsyntax.TokenComma, hclsyntax.TokenEqual:
		n.operators = inner.operators
	case inner.closer:
		n.open = n.open[:max(0, len(n.open)-1)]
		n.operators = inner.operators
	}
}
