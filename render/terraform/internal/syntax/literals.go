package syntax

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/render"
)

const (
	// longRun is the number of pieces of literal text, mostly lines, from which HCL's way of joining them shows.
	longRun = 2000
	// shortRun is the number of pieces after which a long run is broken.
	shortRun = 32
	// maxCopied bounds the bytes that HCL may copy to join the runs that cannot be broken.
	maxCopied = 1 << 29
)

// breakLiterals puts an empty interpolation at the end of some lines of long literal text. HCL joins the lines of
// such a text one at a time, in quadratic time. The text's value and all positions in it stay the same.
func breakLiterals(source []byte, name string, lex lexer) ([]byte, error) {
	if !mayHaveLongRun(source) {
		return source, nil
	}
	tokens, _ := lex(source, name, hcl.InitialPos)
	var broken []byte
	done, pieces, length, copied := 0, 0, 0, 0
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenStringLit && token.Type != hclsyntax.TokenQuotedLit {
			pieces, length = 0, 0
			continue
		}
		pieces, length = pieces+1, length+len(token.Bytes)
		if copied += length + render.ItemSize*pieces; copied > maxCopied+shortRun*len(source) {
			return nil, render.Errorf(Range(token.Range), render.CodeLimit, "the text is past the work limit for escapes and blank lines in a row").
				WithHint("put it in a file of its own, and read that with file()")
		}
		line := bytes.TrimRight(token.Bytes, "\r\n")
		if pieces >= shortRun && len(line) < len(token.Bytes) && len(bytes.TrimSpace(line)) > 0 && !bytes.ContainsAny(line[len(line)-1:], "$%") {
			end := token.Range.Start.Byte + len(line)
			broken = append(append(broken, source[done:end]...), `${""}`...)
			done, pieces, length = end, 0, 0
		}
	}
	return append(broken, source[done:]...), nil
}

// mayHaveLongRun counts what ends a piece of literal text between one interpolation and the next.
func mayHaveLongRun(source []byte) bool {
	pieces := 0
	for i, char := range source {
		switch {
		case char == '\n', char == '$', char == '%':
			if pieces++; pieces > longRun {
				return true
			}
		case char == '{' && i > 1 && (source[i-1] == '$' || source[i-1] == '%') && source[i-2] != source[i-1]:
			pieces = 0
		}
	}
	return false
}
