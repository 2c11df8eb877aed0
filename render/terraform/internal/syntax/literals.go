package syntax

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/limit"
)

// HCL joins the pieces of a template's literal text, mostly lines, one at a time, which takes quadratic time.
const (
	// sectionLines is the length from which a template is parsed in sections.
	sectionLines = 500
	pieceSize    = 16
)

func isLiteral(token hclsyntax.Token) bool {
	return token.Type == hclsyntax.TokenStringLit || token.Type == hclsyntax.TokenQuotedLit
}

// mostCopied bounds the bytes that joining copies. It counts each character that may end a piece.
func mostCopied(text string) int {
	pieces := strings.Count(text, "\n") + 2*strings.Count(text, "$") + 2*strings.Count(text, "%")
	return pieces * (len(text) + pieceSize*pieces) / 2
}

// checkJoining refuses a text that HCL would take many seconds to join.
func checkJoining(tokens hclsyntax.Tokens) error {
	type template struct{ joins, run int }
	open := []template{{}}
	copied := 0
	for _, token := range tokens {
		inner := &open[len(open)-1]
		switch {
		case token.Type == hclsyntax.TokenOQuote || token.Type == hclsyntax.TokenOHeredoc:
			open = append(open, template{})
		case (token.Type == hclsyntax.TokenCQuote || token.Type == hclsyntax.TokenCHeredoc) && len(open) > 1:
			open = open[:len(open)-1]
		case isLiteral(token):
			copied += inner.run + pieceSize*inner.joins
			inner.joins += min(1, inner.run)
			inner.run += len(token.Bytes)
		case token.Type == hclsyntax.TokenTemplateSeqEnd:
			copied += pieceSize * inner.joins
			inner.run = 0
		}
		if copied > limit.Copied {
			return render.Errorf(Range(token.Range), render.CodeLimit,
				"the text is past the size limit for one heredoc, string or directive").
				WithHint("put it in a file of its own, and read that with file() or templatefile()")
		}
	}
	return nil
}

// plainText returns the tree of a template that is all text, as most files of manifests are, or nil. HCL's lexer
// would take longer over it than all that follows.
func plainText(name, text string) hclsyntax.Expression {
	hasSequence := strings.Contains(text, "${") || strings.Contains(text, "%{")
	if text == "" || hasSequence || !utf8.ValidString(text) || strings.ContainsAny(text, "\r"+byteOrderMark) {
		return nil
	}
	end := hcl.Pos{Line: 1 + strings.Count(text, "\n"), Column: 1, Byte: len(text)}
	whole := hcl.Range{Filename: name, Start: hcl.InitialPos, End: end}
	literal := &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text), SrcRange: whole}
	return &hclsyntax.TemplateExpr{Parts: []hclsyntax.Expression{literal}, SrcRange: whole}
}

// parseSections parses a long template in sections, which end between two literal lines outside any directive.
func parseSections(name, text string) (hclsyntax.Expression, error) {
	if strings.Count(text, "\n") < 4*sectionLines {
		return parseTemplate(name, text, hcl.InitialPos)
	}
	text = strings.TrimPrefix(text, byteOrderMark)
	tokens, _ := hclsyntax.LexTemplate([]byte(text), name, hcl.InitialPos)
	starts := []hcl.Pos{hcl.InitialPos}
	var depth nesting
	for i, token := range tokens {
		depth.take(tokens, i)
		isFar := token.Range.Start.Line >= starts[len(starts)-1].Line+sectionLines
		if isFar && depth.level() == 0 && isLiteral(token) && isLiteral(tokens[i-1]) &&
			bytes.HasSuffix(tokens[i-1].Bytes, []byte("\n")) && !bytes.HasPrefix(token.Bytes, []byte(byteOrderMark)) {
			starts = append(starts, token.Range.Start)
		}
	}
	if len(starts) == 1 {
		return parseTemplate(name, text, hcl.InitialPos)
	}
	starts = append(starts, tokens[len(tokens)-1].Range.End)
	whole := &hclsyntax.TemplateExpr{SrcRange: hcl.Range{Filename: name, Start: starts[0], End: starts[len(starts)-1]}}
	for i, start := range starts[:len(starts)-1] {
		section, err := parseTemplate(name, text[start.Byte:starts[i+1].Byte], start)
		if err != nil {
			return nil, err
		}
		whole.Parts = append(whole.Parts, section)
	}
	return whole, nil
}
