// Package syntax parses Terraform's native and JSON syntax into one kind of tree, hclsyntax's. It refuses what
// would overwhelm HCL's parser, and turns HCL's diagnostics into ours.
package syntax

import (
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/render"
)

// Parser parses each text once. The trees are shared, and must not be changed. It is safe for concurrent use, and
// its zero value is ready.
type Parser struct {
	entries sync.Map
}

type cacheKey struct {
	name, text string
	template   bool
}

func cached[T any](p *Parser, key cacheKey, parse func() (T, error)) (T, error) {
	entry, _ := p.entries.LoadOrStore(key, sync.OnceValues(parse))
	return entry.(func() (T, error))()
}

// File parses a configuration file, as JSON if its name says so. Its errors are diagnostics.
func (p *Parser) File(name, text string) (*hclsyntax.Body, error) {
	return cached(p, cacheKey{name: name, text: text}, func() (*hclsyntax.Body, error) {
		if strings.HasSuffix(name, ".json") {
			return parseJSON(name, text)
		}
		source, err := prepare(text, name, hclsyntax.LexConfig)
		if err != nil {
			return nil, err
		}
		file, problems := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
		return file.Body.(*hclsyntax.Body), FirstError(problems)
	})
}

// Template is a parsed template with the references in it.
type Template struct {
	Expression hclsyntax.Expression
	References []hcl.Traversal
}

// Template parses the text of a template.
func (p *Parser) Template(name, text string) (Template, error) {
	if literal := plainText(name, text); literal != nil {
		return Template{Expression: literal}, nil
	}
	return cached(p, cacheKey{name, text, true}, func() (Template, error) {
		expression, err := parseSections(name, text)
		if err != nil {
			return Template{}, err
		}
		return Template{expression, References(expression)}, nil
	})
}

func parseTemplate(name, text string, start hcl.Pos) (hclsyntax.Expression, error) {
	source, err := prepare(text, name, hclsyntax.LexTemplate)
	if err != nil {
		return nil, err
	}
	expression, problems := hclsyntax.ParseTemplate(source, name, start)
	return expression, FirstError(problems)
}

// Expression parses one expression that starts at a place in a file.
func Expression(name, text string, start hcl.Pos) (hclsyntax.Expression, error) {
	source, err := prepare(text, name, hclsyntax.LexExpression)
	if err != nil {
		return nil, err
	}
	expression, problems := hclsyntax.ParseExpression(source, name, start)
	return expression, FirstError(problems)
}

// IsDirective tells %{ if } from the operator ?:.
func IsDirective(x *hclsyntax.ConditionalExpr) bool {
	return x.SrcRange.Start.Byte < x.Condition.Range().Start.Byte
}

// Range converts a range of HCL.
func Range(r hcl.Range) render.Range {
	at := render.Range{File: r.Filename, Line: r.Start.Line, Column: r.Start.Column}
	if r.End.Line == r.Start.Line {
		at.EndColumn = r.End.Column
	}
	return at
}

// FirstError returns the first of HCL's errors as a diagnostic, or nil. Later ones mostly follow from it.
func FirstError(problems hcl.Diagnostics) error {
	for _, problem := range problems {
		if problem.Severity != hcl.DiagError {
			continue
		}
		var at render.Range
		if problem.Subject != nil {
			at = Range(*problem.Subject)
		}
		detail, hint, _ := strings.Cut(problem.Detail, "\n\n")
		return render.Errorf(at, render.CodeSyntax, "%s: %s", clause(problem.Summary), clause(detail)).WithHint("%s",
			clause(hint))
	}
	return nil
}

// clause makes a sentence of HCL's fit into one of our messages.
func clause(sentence string) string {
	if len(sentence) > 1 && sentence[1] >= ' ' && (sentence[1] < 'A' || sentence[1] > 'Z') {
		sentence = strings.ToLower(sentence[:1]) + sentence[1:]
	}
	return strings.TrimSuffix(sentence, ".")
}
