package syntax

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// WithBlocks returns a body in which the properties of a JSON file that a schema knows as blocks have become blocks.
// A body in native syntax is returned as it is.
func WithBlocks(body *hclsyntax.Body, isBlock func(name string) bool) *hclsyntax.Body {
	var names []string
	for name, attribute := range body.Attributes {
		if strings.HasSuffix(attribute.NameRange.Filename, ".json") && (name == "dynamic" || isBlock(name)) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return body
	}
	slices.SortFunc(names, func(a, b string) int {
		return body.Attributes[a].NameRange.Start.Byte - body.Attributes[b].NameRange.Start.Byte
	})
	changed := &hclsyntax.Body{Attributes: maps.Clone(body.Attributes), SrcRange: body.SrcRange}
	for _, name := range names {
		attribute := body.Attributes[name]
		blocks, ok := blocksOf(name, attribute.NameRange, attribute.Expr)
		if ok {
			delete(changed.Attributes, name)
			changed.Blocks = append(changed.Blocks, blocks...)
		}
	}
	changed.Blocks = append(changed.Blocks, body.Blocks...)
	slices.SortStableFunc(changed.Blocks, func(a, b *hclsyntax.Block) int {
		return a.TypeRange.Start.Byte - b.TypeRange.Start.Byte
	})
	return changed
}

func blocksOf(name string, at hcl.Range, x hclsyntax.Expression) (blocks hclsyntax.Blocks, ok bool) {
	switch x := x.(type) {
	case *hclsyntax.LiteralValueExpr:
		return nil, x.Val.IsNull()
	case *hclsyntax.TupleConsExpr:
		for _, item := range x.Exprs {
			more, ok := blocksOf(name, item.Range(), item)
			if !ok {
				return nil, false
			}
			blocks = append(blocks, more...)
		}
		return blocks, true
	case *hclsyntax.ObjectConsExpr:
		if name == "dynamic" {
			return dynamicBlocksOf(x)
		}
		return hclsyntax.Blocks{{Type: name, TypeRange: at, Body: bodyOf(x)}}, true
	}
	return nil, false
}

func dynamicBlocksOf(byType *hclsyntax.ObjectConsExpr) (blocks hclsyntax.Blocks, ok bool) {
	for _, item := range byType.Items {
		label := Literal(item.KeyExpr)
		more, ok := blocksOf(label, item.KeyExpr.Range(), item.ValueExpr)
		if !ok {
			return nil, false
		}
		for _, block := range more {
			block.Type = "dynamic"
			block.Labels = []string{label}
			block.Body = WithBlocks(block.Body, func(name string) bool { return name == "content" })
		}
		blocks = append(blocks, more...)
	}
	return blocks, true
}

func bodyOf(object *hclsyntax.ObjectConsExpr) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: object.SrcRange}
	for _, item := range object.Items {
		at := item.KeyExpr.Range()
		if name := Literal(item.KeyExpr); name != "//" {
			body.Attributes[name] = &hclsyntax.Attribute{Name: name, Expr: item.ValueExpr, NameRange: at, SrcRange: at}
		}
	}
	return body
}
