package syntax

import (
	"strings"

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

// batchSize is how much code goes to gonja's lexer at once. It reserves 20 bytes for each byte.
const batchSize = 32 << 10

// tokenizer yields the tokens of the scanner's pieces.
type tokenizer struct {
	*scanner
	stream *tokens.Stream
	// batch is where the stream's input starts in the masked copy.
	batch  int
	inside bool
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
		if t.stream == nil || t.stream.EOF() {
			t.lexBatch()
		}
		t.stream.Next()
		t.inside = true
		return token{Span: Span{current.Start, current.Start}, kind: current.kind}
	}
	lexed := t.stream.Current()
	if !t.stream.End() { // the stream cannot step past an error
		t.stream.Next()
	}
	start := min(int(current.Start)+t.batch+lexed.Pos-int(current.masked), int(current.End))
	end, kind := min(start+len(lexed.Val), int(current.End)), kindOperator
	switch lexed.Type {
	case tokens.VariableEnd:
		t.pieces, t.inside = t.pieces[1:], false
		return token{Span: Span{current.End, current.End}, kind: kindClose}
	case tokens.Error, tokens.EOF, tokens.BlockEnd:
		t.template.fail(span(start, start), "", "this is not a valid number or operator")
	case tokens.String:
		end, kind = end+2, kindString
	case tokens.Name, tokens.In, tokens.Is, tokens.And, tokens.Or, tokens.Not, tokens.Integer, tokens.Float:
		if kind = kindName; strings.IndexByte("0123456789", t.text[start]) >= 0 {
			kind = kindNumber
		}
	}
	return token{span(start, end), kind, t.text[start:end]}
}

func (t *tokenizer) lexBatch() {
	t.batch = int(t.pieces[0].masked) - len("{{ ")
	end := len(t.masked)
	for _, later := range t.pieces[1:] {
		if later.kind != kindText && int(later.masked) > t.batch+batchSize {
			end = int(later.masked) - len("{{ ")
			break
		}
	}
	t.stream = tokens.LexAll(string(t.masked[t.batch:end]), config.New())
}
