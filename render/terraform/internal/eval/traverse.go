package eval

import (
	"fmt"
	"maps"
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// maxCandidates keeps the search for a near name cheap, since try() drops most such errors.
const maxCandidates = 32

func (e *Evaluator) reference(x *hclsyntax.ScopeTraversalExpr, in *env) cty.Value {
	name := x.Traversal.RootName()
	for bound := in; bound != nil; bound = bound.outer {
		if bound.name == name {
			if bound.origin != nil {
				e.AddInput(bound.origin)
			}
			return e.traverse(bound.value, x.Traversal[1:], x.SrcRange)
		}
	}
	e.At = syntax.Range(x.SrcRange)
	v, taken, err := in.scope.Resolve(x.Traversal)
	if err != nil {
		return e.failWith(err, x.SrcRange)
	}
	if e.Tracing() {
		e.traceName(in.scope, name)
	}
	return e.traverse(v, x.Traversal[taken:], x.SrcRange)
}

func (e *Evaluator) traverse(v cty.Value, steps hcl.Traversal, at hcl.Range) cty.Value {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = e.index(v, cty.StringVal(step.Name), at)
		case hcl.TraverseIndex:
			v = e.index(v, step.Key, at)
		}
	}
	return v
}

func (e *Evaluator) index(collection, key cty.Value, at hcl.Range) cty.Value {
	if e.Tracing() {
		return e.indexTraced(collection, key, at)
	}
	return e.indexUntraced(collection, key, at)
}

func (e *Evaluator) indexUntraced(collection, key cty.Value, at hcl.Range) cty.Value {
	e.At = syntax.Range(at)
	v, err := e.Index(collection, key, e.At)
	if err != nil {
		return e.failWith(err, at)
	}
	return v
}

// Index returns an attribute or element of a value.
func (e *Evaluator) Index(collection, key cty.Value, at render.Range) (cty.Value, error) {
	key, size := e.Settle(value.Force(key, render.ShapeText))
	bareKey, keyMarks := key.Unmark()
	switch deferred := value.AsDeferred(collection); {
	case key.IsNull() || key.IsKnown() && !key.Type().IsPrimitiveType():
		return cty.DynamicVal, fmt.Errorf("an index must be a string or a number, not %s", value.Describe(key))
	case collection.IsNull():
		return cty.DynamicVal, fmt.Errorf("the value is null, so it has no %s", describeKey(key))
	case size.Unknown:
		return e.anyItem(collection, key, at), nil
	case deferred != nil:
		v, err := deferred.Step(bareKey, at)
		return v.WithMarks(value.Inherited(collection), keyMarks), err
	case !collection.IsKnown():
		return cty.DynamicVal.WithSameMarks(collection, key), nil
	}
	bare, _ := collection.Unmark()
	marks := value.EntryMarks(collection, bareKey)
	v, err := e.pick(bare, key)
	if err != nil && (value.MayGain(collection) || value.IsProvisional(keyMarks)) {
		return cty.DynamicVal.WithMarks(marks, keyMarks), nil
	}
	if bare.Type().IsObjectType() {
		delete(keyMarks, value.Sensitive) // as in HCL
	}
	if marks == nil && keyMarks == nil {
		return v, err
	}
	return v.WithMarks(value.PartMarks(v, marks), keyMarks), err
}

func (e *Evaluator) pick(collection, key cty.Value) (cty.Value, error) {
	bareKey, _ := key.Unmark()
	name, _ := value.Text(bareKey)
	switch ty := collection.Type(); {
	case ty.IsObjectType() && ty.HasAttribute(name):
		return collection.GetAttr(name), nil
	case ty.IsObjectType():
		return cty.DynamicVal, e.absentAttribute(ty, name, describeKey(key))
	case ty.IsMapType() && collection.HasIndex(cty.StringVal(name)).True():
		return collection.Index(cty.StringVal(name)), nil
	case ty.IsMapType():
		return cty.DynamicVal, fmt.Errorf("the map has no %s", describeKey(key))
	case ty.IsSetType():
		return cty.DynamicVal, fmt.Errorf("a set has no %s; use tolist() or a for expression", describeKey(key))
	case value.IsSequence(ty):
		if number, err := e.Convert(bareKey, cty.Number); err == nil {
			if i, accuracy := number.AsBigFloat().Int64(); accuracy == big.Exact && i >= 0 &&
				i < int64(collection.LengthInt()) {
				return collection.Index(number), nil
			}
		}
		return cty.DynamicVal, fmt.Errorf("the list of %d items has no %s", collection.LengthInt(), describeKey(key))
	}
	return cty.DynamicVal, fmt.Errorf("%s has no %s", value.Describe(collection), describeKey(key))
}

func (e *Evaluator) absentAttribute(object cty.Type, name, key string) error {
	if attributes := object.AttributeTypes(); len(attributes) <= maxCandidates {
		if near := suggest.Nearest(name, maps.Keys(attributes)); near != "" {
			return fmt.Errorf("the object has no %s; did you mean %q?", key, near)
		}
	}
	return fmt.Errorf("the object has no %s", key)
}

func describeKey(key cty.Value) string {
	switch {
	case key.IsMarked() || !key.IsKnown():
		return "such key"
	case key.Type() == cty.String:
		return fmt.Sprintf("attribute %.200q", key.AsString())
	}
	return "element " + value.Index(key)
}

// items returns the collection of a for expression or splat. If it is unknown, item stands for each of its items.
func (e *Evaluator) items(source cty.Value, shape render.Shape, at hcl.Range) (collection, item cty.Value) {
	collection = value.Force(source, shape)
	if deferred := value.AsDeferred(source); deferred != nil && !collection.IsKnown() {
		if item, err := deferred.Step(cty.DynamicVal, syntax.Range(at)); err == nil {
			return collection, item
		}
	}
	return collection, cty.DynamicVal
}
