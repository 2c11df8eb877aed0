package graph

import (
	"fmt"
	"maps"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render/terraform/internal/typed"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// typedType returns the type of a typed resource, or that whose objects a data source reads, or nil.
func (i *instance) typedType() *typed.Type {
	if i.block.Kind == "ephemeral" {
		return nil
	}
	return typed.Find(i.block.Type)
}

// checkAttribute refuses a name that a typed resource does not have. A data source may have more than its resource.
func (o *object) checkAttribute(name string) error {
	if o.schema == nil || o.stored != nil || o.schema.Argument(name) != nil {
		return nil
	}
	if near := suggest.Nearest(name, o.schema.Names()); near != "" {
		return fmt.Errorf("%s has no attribute %q, but it has %q", o.place.address, name, near)
	}
	return fmt.Errorf("%s has no attribute %q", o.place.address, name)
}

// typedAttribute returns an attribute as the provider reads it back: in the schema's type, and with the defaults.
// The result is cty.NilVal if only a server could tell.
func (o *object) typedAttribute(argument *typed.Argument) cty.Value {
	e := o.run.eval
	sibling := func(name string) cty.Value {
		v, _ := o.Step(cty.StringVal(name), e.At)
		return v
	}
	if argument.Name == "id" && o.isResource() {
		return o.id()
	}
	v := cty.NullVal(cty.DynamicPseudoType)
	if attribute := o.block.Body.Attributes[argument.Name]; attribute != nil {
		v = e.Value(attribute.Expr, o.block.Scope)
	}
	switch {
	case o.stored != nil && (v.IsNull() && argument.Name != "namespace" || argument.Name == "binary_data"):
		v = o.storedAttribute(argument.Name)
	case argument.ServerExtends(sibling):
		return cty.NilVal
	case v.IsNull():
		v = argument.Unwritten(sibling)
	}
	if v == cty.NilVal || value.AsDeferred(v) != nil {
		return v
	}
	return withoutNullEntries(e.AsArgument(v, argument.Name, o.block.At, argument.Type()))
}

func withoutNullEntries(v cty.Value) cty.Value {
	bare, marks := v.Unmark()
	if !bare.IsKnown() || bare.IsNull() || !bare.Type().IsMapType() {
		return v
	}
	entries := bare.AsValueMap()
	maps.DeleteFunc(entries, func(_ string, entry cty.Value) bool { return entry.IsNull() })
	if len(entries) == 0 {
		return cty.MapValEmpty(bare.Type().ElementType()).WithMarks(marks)
	}
	return cty.MapVal(entries).WithMarks(marks)
}

// id returns namespace/name, or the name of what lives in no namespace.
func (o *object) id() cty.Value {
	t := o.owner.typedType()
	if !t.MakesObject() || !t.IsNested("metadata") {
		return cty.NilVal
	}
	name := o.metadata("name")
	if !t.Namespaced() {
		return name
	}
	parts := []hclsyntax.Expression{
		&hclsyntax.LiteralValueExpr{Val: o.metadata("namespace")},
		&hclsyntax.LiteralValueExpr{Val: cty.StringVal("/")},
		&hclsyntax.LiteralValueExpr{Val: name},
	}
	return o.run.eval.Value(&hclsyntax.TemplateExpr{Parts: parts, SrcRange: o.block.Body.SrcRange}, o.block.Scope)
}

// metadata returns an attribute of a resource's block of that name.
func (o *object) metadata(name string) cty.Value {
	v, err := o.Step(cty.StringVal("metadata"), o.block.At)
	for _, key := range []cty.Value{cty.Zero, cty.StringVal(name)} {
		if err == nil {
			v, err = o.run.eval.Index(v, key, o.block.At)
		}
	}
	if err != nil {
		return failure(o.block.At, "%s has no metadata with a %s", o.place.address, name)
	}
	return value.Force(v, value.ShapeOf(cty.String))
}

// whole returns a typed block with all its attributes. Those that only a server could tell stay deferred.
func (o *object) whole() cty.Value {
	fields := map[string]cty.Value{}
	for name := range o.schema.Names() {
		if name == "timeouts" {
			continue
		}
		fields[name], _ = o.Step(cty.StringVal(name), o.run.eval.At)
	}
	return cty.ObjectVal(fields)
}

// storedAttribute returns what a data source reads from its object, or cty.NilVal.
func (o *object) storedAttribute(name string) cty.Value {
	if node := o.stored().Get(name); node != nil {
		return o.run.valueOf(node)
	}
	return cty.NilVal
}

// valueOf returns a tree as a value, with its marks.
func (r *run) valueOf(node *manifest.Node) cty.Value {
	r.eval.Budget.Step()
	v := cty.NullVal(cty.DynamicPseudoType)
	switch node.Kind {
	case manifest.String:
		v = cty.StringVal(node.Text)
	case manifest.Bool:
		v = cty.BoolVal(node.IsTrue())
	case manifest.Number:
		v = cty.MustParseNumberVal(node.Text)
	case manifest.List:
		items := make([]cty.Value, len(node.Items))
		for i, item := range node.Items {
			items[i] = r.valueOf(item)
		}
		v = cty.TupleVal(items)
	case manifest.Map:
		fields := map[string]cty.Value{}
		for _, field := range node.Fields {
			fields[field.Key] = r.valueOf(field.Value)
		}
		v = cty.ObjectVal(fields)
	}
	return value.WithNodeMarks(v, node.Marks)
}
