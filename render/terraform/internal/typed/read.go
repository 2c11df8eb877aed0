package typed

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/kube/stored"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

const accountToken = "kubernetes.io/service-account-token"

// Read returns the attributes that the provider reads from an object as the server gives it, in the shape of a
// state's. What only a server could have added, and the object lacks, is left out.
func (t *Type) Read(root *manifest.Node) *manifest.Node {
	attributes := t.read(root)
	if t.path != "secret" {
		return attributes
	}
	attributes.Delete("binary_data")
	attributes.Delete("data")
	if root.Get("type").Str() != accountToken || root.Get("data", "token") != nil {
		data := manifest.NewMap().From(root.Get("data"))
		for _, entry := range root.Get("data").Entries() {
			data.Fields = append(data.Fields, manifest.Field{Key: entry.Key, Value: decoded(entry.Value)})
		}
		attributes.Set("data", data)
	}
	return attributes
}

func (b *Block) read(node *manifest.Node) *manifest.Node {
	attributes := manifest.NewMap()
	for _, a := range b.Arguments() {
		var found *manifest.Node
		switch {
		case a.isWrapper:
			found = manifest.NewList(a.Block.read(node))
		case a.field != nil:
			found = a.read(node.Get(a.field.Name))
		}
		if found != nil {
			attributes.Fields = append(attributes.Fields, manifest.Field{Key: a.Name, Value: found})
		}
	}
	return attributes
}

func (a *Argument) read(node *manifest.Node) *manifest.Node {
	switch {
	case isAbsent(node) && a.Computed:
		return nil
	case a.Block != nil:
		list := manifest.NewList()
		for _, inner := range blocksOf(node) {
			list.Items = append(list.Items, a.Block.read(inner))
		}
		return list
	case isAbsent(node):
		return a.zero()
	case a.Form != Value:
		return node
	case a.field.Type.Shape == schema.Bytes:
		return decoded(node)
	}
	if mode, isNumber := node.Int(); isNumber && strings.HasSuffix(a.Name, "mode") {
		return manifest.NewString(fmt.Sprintf("0%o", mode)).From(node)
	}
	return node
}

func (a *Argument) zero() *manifest.Node {
	switch a.Form {
	case Value:
		return scalarOf(a.item, "")
	case Map:
		return manifest.NewMap()
	}
	return manifest.NewList()
}

func decoded(node *manifest.Node) *manifest.Node {
	data, _ := base64.StdEncoding.DecodeString(node.Text) // a server has no other text there
	return manifest.NewString(string(data)).From(node)
}

// Unwritten returns the value that a reference finds in an attribute which is not written, or cty.NilVal if only a
// server could tell. Sibling gives the other attributes of the block.
func (a *Argument) Unwritten(sibling func(name string) cty.Value) cty.Value {
	switch {
	case a.fallback.source != nobody:
		return cty.StringVal(a.fallback.text)
	case a.Name == "target_port":
		return sibling("port")
	case a.Name == "image_pull_policy":
		return byText(sibling("image"), stored.PullPolicy)
	case strings.HasSuffix(a.path, "subject.api_group"):
		return byText(sibling("kind"), subjectGroup)
	case a.Computed || a.Block != nil:
		return cty.NilVal
	case a.Form != Value:
		return cty.NullVal(a.Type())
	}
	return cty.StringVal(a.zero().Text)
}

// byText maps a text to another that tells little of it. The result keeps the marks, and is unknown if the text is.
func byText(v cty.Value, derive func(string) string) cty.Value {
	text, marks := v.Unmark()
	if !text.IsKnown() || text.IsNull() || text.Type() != cty.String {
		return v
	}
	return cty.StringVal(derive(text.AsString())).WithMarks(marks)
}

func subjectGroup(kind string) string {
	if kind == "ServiceAccount" {
		return ""
	}
	return "rbac.authorization.k8s.io"
}

// ServerExtends reports whether the server may add to a written attribute, as it adds a token to a Secret's data.
func (a *Argument) ServerExtends(sibling func(name string) cty.Value) bool {
	if a.path != "secret.data" {
		return false
	}
	secretType, _ := sibling("type").Unmark()
	return secretType.RawEquals(cty.StringVal(accountToken))
}
