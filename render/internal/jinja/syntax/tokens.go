package syntax

import (
	"strings"
	"sync"

	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/tokens"
)

type kind uint8

const (
	kindEOF kind = iota
	kindText
	kindPrint // the start of {{ }}
	kindBlock // the start of {% %}
	kindClose // the end of either
	kindName
	kindString
	kindNumber
	kindOperator
)

type token struct {
	Span
	kind kind
	text string
}

// To gonja's lexer, the masked copy is one long expression. That lexer passes over a character that it does not know,
// and leaves it at the front of the next token. So these masks cost no token of their own, and those of a string and
// of a tag's end become one with the comma that follows them.
const (
	maskSpace  = '\n'
	maskString = '$'
	maskClose  = '#'
	maskOpener = "{{\n"
)

// batchSize is about how much code goes to gonja's lexer at once.
const batchSize = 32 << 10

// blankLexer is copied for each batch, because making a lexer compiles regular expressions.
var blankLexer = sync.OnceValue(func() *tokens.Lexer {
	const never = "\x00"
	return tokens.NewLexer("",
		&config.Config{VariableStartString: "{{", VariableEndString: never, BlockEndString: never})
})

// tokenizer yields the tokens of the scanner's pieces.
type tokenizer struct {
	*scanner
	lexed chan *tokens.Token
	// from and to are the part of the masked copy that was lexed last.
	from, to int
	inside   bool
}

func (t *tokenizer) next() token {
	if len(t.pieces) == 0 {
		return token{Span: span(len(t.text), len(t.text))}
	}
	current := t.pieces[0]
	switch {
	case current.kind == kindText:
		t.pieces = t.pieces[1:]
		return token{current.Span, kindText, t.text[current.Start:current.End]}
	case !t.inside:
		if int(current.masked) >= t.to {
			t.lexBatch()
		}
		t.inside = true
		return token{Span: Span{current.Start, current.Start}, kind: current.kind}
	}
	lexed := <-t.lexed
	at := int(current.Start-current.masked) + t.from + lexed.Pos - len(maskOpener)
	if lexed.Type == tokens.Error {
		t.template.fail(span(at, at), "", "this is not a valid number or operator")
	}
	masked := strings.TrimLeft(lexed.Val, string(maskSpace))
	if masked[0] == maskClose {
		t.pieces = t.pieces[1:]
		t.inside = false
		return token{Span: Span{current.End, current.End}, kind: kindClose}
	}
	end := at + len(lexed.Val)
	start := end - len(masked)
	kind := kindOperator
	first := t.text[start]
	switch {
	case masked[0] == maskString:
		kind = kindString
	case '0' <= first && first <= '9':
		kind = kindNumber
	case isLetter(masked[0]):
		kind = kindName
	}
	return token{span(start, end), kind, t.text[start:end]}
}

func (t *tokenizer) lexBatch() {
	t.from = t.to
	t.to = len(t.masked)
	for _, later := range t.pieces[1:] {
		if later.kind != kindText && int(later.masked) > t.from+batchSize {
			t.to = int(later.masked)
			break
		}
	}
	lexer := *blankLexer()
	lexer.Input = maskOpener + string(t.masked[t.from:t.to])
	// With room for a token at every byte, the lexer runs to its end and needs no goroutine.
	lexer.Tokens = make(chan *tokens.Token, len(lexer.Input))
	lexer.Run()
	t.lexed = lexer.Tokens
	<-t.lexed // the opener
}
