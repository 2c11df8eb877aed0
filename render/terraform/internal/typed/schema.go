// Package typed knows the typed resources of the hashicorp/kubernetes provider, such as kubernetes_deployment_v1:
// their arguments, and the object that the provider sends for them. One mapper joins the generated table of the
// provider's schema to Kubernetes' own. What neither says is in the tables of exceptions, defaults and checks.
//
// Arguments come in as a tree in the shape of a state's attributes. Evaluating them is left to package resources.
package typed

//go:generate go run ./generate

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

//go:embed schema.txt
var tableText string

// table has the arguments of each resource type and nested block, still as text.
var table = sync.OnceValue(func() map[string]string {
	lines := map[string]string{}
	for line := range strings.Lines(tableText) {
		label, arguments, _ := strings.Cut(strings.TrimSpace(line), " ")
		lines[label] = arguments
	}
	return lines
})

// Form is the way in which an argument is written.
type Form string

// The forms. Object and Objects are attributes that have arguments of their own.
const (
	Value   Form = "value"
	List    Form = "list"
	Map     Form = "map"
	Nested  Form = "block"
	Object  Form = "object"
	Objects Form = "objects"
)

var primitives = map[string]cty.Type{"string": cty.String, "number": cty.Number, "bool": cty.Bool}

// Block is the body of a resource, or of a block at one path in it.
type Block struct {
	// path starts with the type, without the provider's name and the version: job.spec.template.
	path string
	// target is nil where the kind is not known.
	target *schema.Type
	// adjust, unless nil, finishes the struct.
	adjust    func(*manifest.Node, *schema.Type)
	arguments func() []*Argument
}

// Argument is an attribute or a type of nested block.
type Argument struct {
	Name     string
	Form     Form
	Required bool
	// Computed says that the server may give the value, and ReadOnly that only the server does.
	Computed bool
	ReadOnly bool
	// Single says that there may be only one such block.
	Single bool
	// Block is nil for a Value, List or Map.
	Block *Block

	path      string
	item      cty.Type
	unordered bool
	// field is nil for an argument that is not sent.
	field    *schema.Field
	fallback fallback
	check    check
	// isWrapper says that the block's arguments belong to the struct around it.
	isWrapper bool
	// sendsZero says that the argument is sent when it is 0, false or empty, or is not written.
	sendsZero bool
}

func newBlock(label, path string, target *schema.Type) *Block {
	b := &Block{path: path, target: target, adjust: byPath(adjustments, path)}
	b.arguments = sync.OnceValue(func() (arguments []*Argument) {
		for word := range strings.FieldsSeq(table()[label]) {
			arguments = append(arguments, b.newArgument(word))
		}
		return arguments
	})
	return b
}

func (b *Block) newArgument(word string) *Argument {
	name, rest, _ := strings.Cut(word, "=")
	flags := strings.Split(rest, ",")
	form, item, _ := strings.Cut(flags[0], ":")
	a := &Argument{
		Name:      name,
		Form:      Form(form),
		Required:  slices.Contains(flags, "required"),
		Computed:  slices.Contains(flags, "computed"),
		ReadOnly:  slices.Contains(flags, "readonly"),
		Single:    slices.Contains(flags, "single"),
		path:      b.path + "." + name,
		item:      primitives[item],
		unordered: slices.Contains(flags, "unordered"),
	}
	a.field = fieldOf(a, b.target)
	a.fallback = byPath(defaults, a.path)
	a.check = byPath(checks(), a.path)
	a.sendsZero = byPathOr(sendsZero, a.path, a.sendsZeroByType())
	if a.item == cty.NilType {
		a.isWrapper = byPath(wrappers, a.path)
		a.Block = newBlock(item, a.path, a.innerTarget(b.target))
	}
	return a
}

// innerTarget returns the struct that the arguments of a nested block belong to.
func (a *Argument) innerTarget(outer *schema.Type) *schema.Type {
	switch {
	case a.isWrapper:
		return outer
	case a.field == nil:
		return nil
	case a.field.Type.Shape == schema.List:
		return a.field.Type.Item
	case a.field.Type.Shape == schema.Struct:
		return a.field.Type
	}
	return nil
}

// byPath returns the entry whose key is the longest end of a path.
func byPath[T any](entries map[string]T, path string) T {
	var none T
	return byPathOr(entries, path, none)
}

func byPathOr[T any](entries map[string]T, path string, otherwise T) T {
	for more := true; more; _, path, more = strings.Cut(path, ".") {
		if found, ok := entries[path]; ok {
			return found
		}
	}
	return otherwise
}

// Arguments returns the attributes in order of name, and then the nested blocks.
func (b *Block) Arguments() []*Argument { return b.arguments() }

// Argument returns the argument of a name, or nil. A nil block has none.
func (b *Block) Argument(name string) *Argument {
	if b == nil {
		return nil
	}
	for _, a := range b.arguments() {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// IsNested reports whether a name is that of a nested block.
func (b *Block) IsNested(name string) bool {
	a := b.Argument(name)
	return a != nil && a.Form == Nested
}

// Names returns the names of the arguments.
func (b *Block) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, a := range b.arguments() {
			if !yield(a.Name) {
				return
			}
		}
	}
}

// Type returns the type that Terraform converts an attribute's value to.
func (a *Argument) Type() cty.Type {
	if a.Form == List && a.unordered {
		return cty.Set(a.item)
	}
	return a.OrderedType()
}

// OrderedType is [Argument.Type] with a list in place of a set, so that each item keeps its line and its marks.
func (a *Argument) OrderedType() cty.Type {
	switch a.Form {
	case Value:
		return a.item
	case List:
		return cty.List(a.item)
	case Map:
		return cty.Map(a.item)
	}
	types := map[string]cty.Type{}
	var optional []string
	for _, inner := range a.Block.Arguments() {
		types[inner.Name] = inner.OrderedType()
		if !inner.Required {
			optional = append(optional, inner.Name)
		}
	}
	object := cty.ObjectWithOptionalAttrs(types, optional)
	if a.Form == Object {
		return object
	}
	return cty.List(object)
}
