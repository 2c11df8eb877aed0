// Package syntax parses Jinja templates and expressions into trees that never change and can be shared.
//
// [Parse] and [ParseExpression] are the entry points. What the trees mean is left to package jinja.
package syntax

import (
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Expr is an expression.
type Expr interface{ Where() Span }

// Statement is a tag or a piece of text.
type Statement interface{ Where() Span }

// The expressions. A part that was left out is nil.
type (
	// Literal is None, a boolean, a number or a string.
	Literal struct {
		Span
		Value py.Value
	}
	// Name reads a variable.
	Name struct {
		Span
		Name string
	}
	// Sequence is a list or a tuple.
	Sequence struct {
		Span
		Items []Expr
		Tuple bool
	}
	// Dict is a dictionary.
	Dict struct {
		Span
		Keys   []Expr
		Values []Expr
	}
	// Attr is subject.name. Key is the name as a value.
	Attr struct {
		Span
		Subject Expr
		Name    string
		Key     py.Value
	}
	// Item is subject[key].
	Item struct {
		Span
		Subject Expr
		Key     Expr
	}
	// Slice is subject[start:stop:step].
	Slice struct {
		Span
		Subject Expr
		Bounds  [3]Expr
	}
	// Call is callee(arguments).
	Call struct {
		Span
		Callee Expr
		Arguments
	}
	// Filter is subject | name(arguments), or subject is name(arguments). Its span is that of the name.
	// In a block's chain of filters, the innermost has no subject.
	Filter struct {
		Span
		Subject Expr
		Name    string
		Test    bool
		Arguments
	}
	// Unary is not, - or +.
	Unary struct {
		Span
		Operator string
		Operand  Expr
	}
	// Binary is arithmetic.
	Binary struct {
		Span
		Operator string
		Left     Expr
		Right    Expr
	}
	// Logical is and, or else or.
	Logical struct {
		Span
		And   bool
		Left  Expr
		Right Expr
	}
	// Concat joins its parts with ~.
	Concat struct {
		Span
		Parts []Expr
	}
	// Compare is a chain of comparisons.
	Compare struct {
		Span
		Operands  []Expr
		Operators []string
	}
	// Choice is "then if condition else otherwise".
	Choice struct {
		Span
		Then      Expr
		Condition Expr
		Else      Expr
	}
)

// Arguments are those of a call, filter or test.
type Arguments struct {
	Positional []Expr
	Named      []Binding
	// Star and StarStar are *list and **dictionary.
	Star, StarStar Expr
}

// Binding is name=value.
type Binding struct {
	Name  string
	Value Expr
}

// The statements.
type (
	// Text is literal output.
	Text struct {
		Span
		Text   string
		Line   int
		Breaks int
		// Blank says that the last line of the text has only spaces.
		Blank bool
	}
	// Print is {{ value }}.
	Print struct {
		Span
		Value Expr
		Line  int
	}
	// If has a branch for each of if, elif and else. That of else has no condition.
	If struct {
		Span
		Branches []Branch
	}
	// For is a loop.
	For struct {
		Span
		Target    Expr
		Items     Expr
		Condition Expr
		Body      []Statement
		Else      []Statement
		Recursive bool
		UsesLoop  bool
		// Contained says that nothing can refer to the loop or its scope once it has ended.
		Contained bool
		// Constant has the items, where they are a list of literals.
		Constant *py.List
	}
	// Set assigns a value or, without one, the text of a body after its filters.
	Set struct {
		Span
		Target Expr
		Value  Expr
		Capture
	}
	// FilterBlock writes the text of a body after its filters.
	FilterBlock struct {
		Span
		Capture
	}
	// With runs a body in a scope of its own.
	With struct {
		Span
		Targets []Expr
		Values  []Expr
		Body    []Statement
	}
	// Macro defines a macro. A parameter's value is its default.
	Macro struct {
		Span
		Name        string
		Parameters  []Binding
		Body        []Statement
		UsesVarargs bool
		UsesKwargs  bool
		UsesCaller  bool
	}
	// CallBlock calls a macro with a body as its caller.
	CallBlock struct {
		Span
		Call   *Call
		Caller *Macro
	}
	// Include renders another template in place.
	Include struct {
		Span
		Template      Expr
		IgnoreMissing bool
		WithContext   bool
	}
	// Import binds another template to a name, or some of its names to others.
	Import struct {
		Span
		Template    Expr
		Module      string
		Names       []string
		Aliases     []string
		WithContext bool
	}
	// Extends names the parent template.
	Extends struct {
		Span
		Template Expr
	}
	// Block is a part that a child template can replace.
	Block struct {
		Span
		Name     string
		Body     []Statement
		Scoped   bool
		Required bool
	}
)

// Branch is one branch of an [If].
type Branch struct {
	Condition Expr
	Body      []Statement
}

// Capture is a body whose text goes through filters, of which there may be none.
type Capture struct {
	Body    []Statement
	Filters Expr
}
