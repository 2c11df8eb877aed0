package resources

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/typed"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// metaArguments are the arguments and blocks of a resource that belong to Terraform, not to the provider.
var metaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}

// typedRenderer returns the renderer of a typed resource of the kubernetes provider, or nil.
func typedRenderer(resourceType string) Renderer {
	t := typed.Find(resourceType)
	if t == nil || !t.IsRendered() {
		return nil
	}
	return func(i *Instance) cluster.Action {
		reader := typedReader{Instance: i, usable: true}
		arguments := reader.body(i.Block, t.Block, resourceType)
		if reader.usable && !i.Diagnostics.HasErrors() {
			i.Diagnostics = append(i.Diagnostics, t.Validate(arguments)...)
		}
		if !reader.usable || i.Diagnostics.HasErrors() {
			return nil
		}
		action := t.Send(arguments)
		for _, object := range action.Objects {
			object.Origin = i.Block.At
			if reader.incomplete {
				object.Root.Marks |= rendered.Placeholder
			}
			if i.Raw {
				text := cty.StringVal(string(manifest.AppendYAML(nil, object.Root)))
				i.Documents = append(i.Documents, *i.document("", text))
			}
		}
		if i.Raw {
			return nil
		}
		return action
	}
}

// RefuseType is the renderer of a type that the kubernetes provider does not have.
func RefuseType(resourceType string) Renderer {
	return func(i *Instance) cluster.Action {
		problem := render.Errorf(i.Block.At, render.CodeEvaluation,
			"the kubernetes provider has no resource type %s", resourceType).
			WithHint("if a newer release of the provider has it, leave the resource out with --skip")
		if near := suggest.Nearest(resourceType, typed.TypeNames()); near != "" {
			problem = problem.WithHint("did you mean %s?", near)
		}
		i.Report(problem)
		return nil
	}
}

// typedReader evaluates the body of a typed resource into a tree, in which each type of nested block is a list.
type typedReader struct {
	*Instance
	usable bool
	// incomplete says that the blocks of a dynamic block are left out, because its for_each is unknown.
	incomplete bool
}

func (r *typedReader) body(block eval.Block, schema *typed.Block, title string) *manifest.Node {
	isTop := block.Body == r.Block.Body
	block.Body = syntax.WithBlocks(block.Body, schema.IsNested)
	node := manifest.NewMap().At(block.At)
	r.checkNames(block.Body, schema, title, isTop)
	for _, argument := range schema.Arguments() {
		var given *manifest.Node
		if argument.Form == typed.Nested {
			given = r.blocks(block, argument)
		} else if attribute := block.Body.Attributes[argument.Name]; attribute != nil {
			given = r.attribute(block, attribute, argument)
		} else if argument.Required {
			r.Report(render.Errorf(block.At, render.CodeEvaluation, "%s needs the argument %s", title, argument.Name))
		}
		if given != nil {
			node.Fields = append(node.Fields, manifest.Field{Key: argument.Name, Value: given})
		}
	}
	return node
}

// checkNames refuses what the schema does not have, or has in the other form.
func (r *typedReader) checkNames(body *hclsyntax.Body, schema *typed.Block, title string, isTop bool) {
	check := func(name string, at render.Range, isBlock bool) {
		argument := schema.Argument(name)
		switch {
		case isTop && slices.Contains(metaArguments, name):
		case argument == nil:
			problem := render.Errorf(at, render.CodeEvaluation, "%s has no argument or block %s", title, name)
			if near := suggest.Nearest(name, schema.Names()); near != "" {
				problem = problem.WithHint("did you mean %s?", near)
			}
			r.Report(problem)
		case isBlock && argument.Form != typed.Nested:
			r.Report(render.Errorf(at, render.CodeEvaluation, "%s is an argument, not a block", name).
				WithHint("write %s = ...", name))
		case !isBlock && argument.Form == typed.Nested:
			r.Report(render.Errorf(at, render.CodeEvaluation, "%s is a block, not an argument", name).
				WithHint("write %s { ... }, or a dynamic block", name))
		}
	}
	for name, attribute := range body.Attributes {
		check(name, syntax.Range(attribute.NameRange), false)
	}
	for _, block := range body.Blocks {
		check(config.BlockType(block), syntax.Range(block.TypeRange), true)
	}
}

func (r *typedReader) attribute(
	block eval.Block, attribute *hclsyntax.Attribute, argument *typed.Argument,
) *manifest.Node {
	at := syntax.Range(attribute.NameRange)
	ty := argument.OrderedType()
	r.Eval.At = syntax.Range(attribute.Expr.Range())
	given := value.Force(r.Eval.Value(attribute.Expr, block.Scope), value.ShapeOf(ty))
	if given.Type() == cty.String && ty != cty.String && len(value.Causes(given.Marks())) > 0 {
		given = r.Eval.Derived(ty, given) // a placeholder is text, whatever it stands for
	}
	v, usable := r.RequireAt(argument.Name, at, r.Eval.AsArgument(given, argument.Name, at, ty))
	if !usable {
		r.usable = false
		return nil
	}
	origin := Origin{At: at}
	if argument.Form != typed.Value {
		inner := *r.Instance
		inner.Block = block
		origin = inner.OriginOf(attribute.Expr, at)
	}
	if v.Type().IsPrimitiveType() {
		origin.At = r.Eval.PlaceOf(attribute.Expr, block, at)
	}
	node := Tree(v, origin)
	if node == nil {
		r.Report(render.Errorf(at, render.CodeEvaluation, "%s has an infinite number", argument.Name))
	}
	return node
}

func (r *typedReader) blocks(outer eval.Block, argument *typed.Argument) *manifest.Node {
	var list *manifest.Node
	decided := true
	for _, block := range r.Eval.BlocksOfType(outer, argument.Name) {
		r.Eval.Budget.Step()
		if block.Unexpanded != nil {
			decided = false
			r.unexpanded(block, argument)
			continue
		}
		if list == nil {
			list = manifest.NewList().At(block.At)
		}
		if argument.Single && len(list.Items) == 1 {
			r.Report(render.Errorf(block.At, render.CodeEvaluation, "only one block %s is allowed", argument.Name))
		}
		list.Items = append(list.Items, r.body(block, argument.Block, argument.Name))
	}
	if list == nil && decided && argument.Required {
		r.Report(render.Errorf(outer.At, render.CodeEvaluation, "a block %s is required here", argument.Name))
	}
	return list
}

// unexpanded names all that a dynamic block would need once its for_each is known. Its errors are left aside.
func (r *typedReader) unexpanded(dynamic eval.Block, argument *typed.Argument) {
	_, usable := r.RequireAt("for_each", dynamic.At, *dynamic.Unexpanded)
	r.usable = r.usable && usable
	r.incomplete = true
	for _, content := range r.Eval.GuessContent(dynamic) {
		guess := typedReader{Instance: &Instance{Eval: r.Eval, Address: r.Address, Follow: r.Follow}}
		guess.body(content, argument.Block, argument.Name)
		r.Causes = append(r.Causes, slices.DeleteFunc(guess.Causes, (*value.Cause).IsFailure)...)
	}
}
