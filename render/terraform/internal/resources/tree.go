package resources

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// Tree returns a wholly known, measured value as nodes with its marks and the lines of its origin. It is nil if the
// value has an infinite number, which JSON cannot hold.
func Tree(v cty.Value, origin Origin) *manifest.Node {
	node := value.Node(v)
	if node != nil {
		origin.place(node)
	}
	return node
}

// place gives a node and its parts the lines on which they are written, or else that of the nearest one around them.
func (o Origin) place(node *manifest.Node) {
	node.At(o.At)
	if len(node.Fields)+len(node.Items) == 0 {
		return
	}
	parts := o.Parts()
	originOf := func(key string) Origin {
		if part, found := parts[key]; found {
			return part
		}
		return Origin{At: o.At}
	}
	for _, field := range node.Fields {
		originOf(field.Key).place(field.Value)
	}
	for i, item := range node.Items {
		originOf(strconv.Itoa(i)).place(item)
	}
}

// object returns the object of a tree, or reports what it lacks and returns nil.
func (i *Instance) object(root *manifest.Node) *manifest.Object {
	var lacking string
	switch {
	case root.Get("apiVersion").Str() == "" && root.Get("kind").Str() == "":
		lacking = "apiVersion and no kind"
	case root.Get("apiVersion").Str() == "":
		lacking = "apiVersion"
	case root.Get("kind").Str() == "":
		lacking = "kind"
	default:
		return &manifest.Object{Root: root, Origin: i.Block.At}
	}
	i.Report(render.Errorf(root.Range(), manifest.CodeNotObject, "the document has no %s", lacking).
		WithHint("a Kubernetes object is a map with apiVersion and kind"))
	return nil
}

// apply returns the action that sends an object, which was made from a body. It is nil if there is no object.
func (i *Instance) apply(object *manifest.Object, body cty.Value) cluster.Action {
	if object == nil {
		return nil
	}
	if len(i.Causes) > 0 && i.Eval.Marks(body).Has(value.Guessed) {
		object.Root.Marks |= rendered.Placeholder // fields may be absent that the real run would write
	}
	return cluster.Apply{Objects: []*manifest.Object{object}}
}

// unknownBody is the action of a manifest of which nothing is known.
func unknownBody(argument string) cluster.Action {
	return cluster.NotRendered{
		Reason: "its whole " + argument + " is unknown, so no placeholder can stand for it",
		Hint:   "supply the values that `kubeplain vars` lists",
	}
}

// document returns the text of an argument. One with no lines of its own leads to the argument.
func (i *Instance) document(argument string, text cty.Value) *rendered.Document {
	document := i.Eval.Document(text)
	document.Origin = i.Block.At
	if document.Lines.Source(1).File == "" {
		at := i.RangeOf(argument)
		document.Lines = rendered.LineMap{}
		document.Lines.Point(1, at.File, at.Line)
	}
	return document
}
