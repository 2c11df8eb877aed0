package syntax

import (
	"bytes"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// parseIndented parses a file whose heredocs are indented, as most that hold manifests are. HCL takes a buffer of
// 4 KiB to measure each line's margin, so it is shown plain heredocs, and the margins come off afterwards. The result
// is nil for anything unusual, errors included, which HCL must then parse as it is.
func parseIndented(source []byte, name string, start hcl.Pos) *hclsyntax.Body {
	const indented, plain = "<<-", " <<"
	left := bytes.Count(source, []byte(indented))
	for _, unusual := range []string{"~}", "{~", "\n${", "\n%{", "\r", byteOrderMark} {
		if left == 0 || bytes.Contains(source, []byte(unusual)) {
			return nil
		}
	}
	file, problems := hclsyntax.ParseConfig(bytes.ReplaceAll(source, []byte(indented), []byte(plain)), name, start)
	if problems.HasErrors() {
		return nil
	}
	body := file.Body.(*hclsyntax.Body)
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if heredoc, ok := node.(*hclsyntax.TemplateExpr); ok {
			opener := &heredoc.SrcRange.Start
			if bytes.HasPrefix(source[max(0, opener.Byte-start.Byte-1):], []byte(indented)) && cutMargin(literalsOf(heredoc, nil)) {
				opener.Byte, opener.Column, left = opener.Byte-1, opener.Column-1, left-1
			}
		}
		return nil
	})
	if left != 0 { // one was in a string, comment or other heredoc
		return nil
	}
	return body
}

// literalsOf appends the text of a template and of its directives, and not that of the strings in its expressions.
func literalsOf(template hclsyntax.Expression, found []*hclsyntax.LiteralValueExpr) []*hclsyntax.LiteralValueExpr {
	for _, part := range template.(*hclsyntax.TemplateExpr).Parts {
		switch part := part.(type) {
		case *hclsyntax.LiteralValueExpr:
			if part.Val.Type() == cty.String {
				found = append(found, part)
			}
		case *hclsyntax.TemplateJoinExpr:
			found = literalsOf(part.Tuple.(*hclsyntax.ForExpr).ValExpr, found)
		case *hclsyntax.ConditionalExpr:
			if IsDirective(part) {
				found = literalsOf(part.FalseResult, literalsOf(part.TrueResult, found))
			}
		}
	}
	return found
}

// IsDirective tells %{ if } from the operator ?:.
func IsDirective(x *hclsyntax.ConditionalExpr) bool {
	return x.SrcRange.Start.Byte < x.Condition.Range().Start.Byte
}

// cutMargin removes the spaces that all lines but the blank ones start with. It gives up on a margin of other kinds.
func cutMargin(literals []*hclsyntax.LiteralValueExpr) bool {
	counts := func(literal *hclsyntax.LiteralValueExpr, isFirst bool, line string) bool {
		return (!isFirst || literal.SrcRange.Start.Column == 1) && strings.TrimLeft(line, " ") != "\n"
	}
	margin := math.MaxInt
	for _, literal := range literals {
		isFirst := true
		for line := range strings.Lines(literal.Val.AsString()) {
			if counts(literal, isFirst, line) {
				rest := strings.TrimLeft(line, " ")
				if rest != "" && (rest[0] < ' ' || rest[0] >= utf8.RuneSelf) {
					return false
				}
				margin = min(margin, len(line)-len(rest))
			}
			isFirst = false
		}
	}
	for _, literal := range literals {
		var text strings.Builder
		text.Grow(len(literal.Val.AsString()))
		isFirst := true
		for line := range strings.Lines(literal.Val.AsString()) {
			if counts(literal, isFirst, line) {
				if line = line[margin:]; isFirst {
					literal.SrcRange.Start.Column += margin
					literal.SrcRange.Start.Byte += margin
				}
			}
			text.WriteString(line)
			isFirst = false
		}
		literal.Val = cty.StringVal(text.String())
	}
	return true
}
