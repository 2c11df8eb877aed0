package value

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Node returns a value as nodes with its marks, and with null for what is unknown. It is nil if the value has an
// infinite number, which JSON cannot hold.
func Node(v cty.Value) *manifest.Node {
	bare, marks := v.Unmark()
	var node *manifest.Node
	switch ty := bare.Type(); {
	case !bare.IsKnown() || bare.IsNull():
		node = &manifest.Node{}
	case ty == cty.String:
		node = manifest.NewString(bare.AsString())
	case ty == cty.Bool:
		node = manifest.NewBool(bare.True())
	case ty == cty.Number:
		text, _ := Text(bare)
		node = manifest.NewNumber(text)
	default:
		node = collectionNode(bare)
	}
	node.Mark(MarksOf(marks))
	return node
}

func collectionNode(v cty.Value) *manifest.Node {
	node := manifest.NewList()
	if IsMapping(v.Type()) {
		node.Kind = manifest.Map
	}
	for key, part := range v.Elements() {
		child := Node(part)
		switch {
		case child == nil:
			return nil
		case node.Kind == manifest.Map:
			node.Fields = append(node.Fields, manifest.Field{Key: key.AsString(), Value: child})
		default:
			node.Items = append(node.Items, child)
		}
	}
	return node
}
