// Package syntax parses Terraform's native and JSON syntax into one kind of tree, hclsyntax's. It refuses what
// would overwhelm HCL's parser, and turns HCL's diagnostics into ours.
package syntax

import (
	"strings"
	"sync"
	"weak"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/render"
)

// Parser shares the trees of the texts that it parses, so they must not be changed. It is safe for concurrent use, and
// its zero value is ready.
type Parser struct {
	files     sync.Map
	templates sync.Map
}

type cacheKey struct {
	name string
	text string
}

// parsedFile does not keep its tree alive. A tree takes 20 times the memory of its text, and most modules of a
// repository are needed by one source alone.
type parsedFile struct {
	mutex sync.Mutex
	body  weak.Pointer[hclsyntax.Body]
	err   error
}

// File parses a configuration file, as JSON if its name says so, unless someone still holds its tree. Its errors are
// diagnostics.
func (p *Parser) File(name, text string) (*hclsyntax.Body, error) {
	entry, _ := p.files.LoadOrStore(cacheKey{name, text}, &parsedFile{})
	file := entry.(*parsedFile)
	file.mutex.Lock()
	defer file.mutex.Unlock()
	body := file.body.Value()
	if body == nil && file.err == nil {
		body, file.err = parseFile(name, text)
		file.body = weak.Make(body)
	}
	return body, file.err
}

func parseFile(name, text string) (*hclsyntax.Body, error) {
	if strings.HasSuffix(name, ".json") {
		return parseJSON(name, text)
	}
	if body := parseByBlocks(name, text); body != nil {
		return body, nil
	}
	source, err := prepare(text, name, hclsyntax.LexConfig)
	if err != nil {
		return nil, err
	}
	file, problems := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	return file.Body.(*hclsyntax.Body), FirstError(problems)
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
	parse := sync.OnceValues(func() (Template, error) {
		expression, err := parseSections(name, text)
		if err != nil {
			return Template{}, err
		}
		return Template{expression, References(expression)}, nil
	})
	entry, _ := p.templates.LoadOrStore(cacheKey{name, text}, parse)
	return entry.(func() (Template, error))()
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
