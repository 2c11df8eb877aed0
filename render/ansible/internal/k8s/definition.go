// Package k8s does with objects what the modules of kubernetes.core do before they send them, and stands in for the
// cluster that they would read.
//
// Its functions unwind as those of package py do.
package k8s

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Definition is an object with the place where it is written.
type Definition struct {
	Object py.Value
	// Node is the object as it is written, or the nearest thing around it. Lines leads from its lines to the source.
	Node  *pyyaml.Node
	Lines rendered.LineMap
}

// At returns the place where the definition starts.
func (d Definition) At() render.Range { return d.Lines.Source(d.Node.Line) }

// IsLike reports whether two definitions have the same kind and name.
func (d Definition) IsLike(other Definition) bool {
	return Text(d.Object, "kind") == Text(other.Object, "kind") && Text(d.Object, "metadata", "name") == Text(other.Object, "metadata", "name")
}

// Parse returns the documents of a text, without the empty ones.
func Parse(r *py.Runtime, text rendered.Document) (definitions []Definition) {
	r.Step(100 + len(text.Text)/2) // the nodes are charged once they are known, since embedded JSON is only one
	r.Alloc(len(text.Text))
	nodes, err := pyyaml.Read("text", text.Text)
	if err != nil {
		failure := render.Diagnose(err, render.Range{}, render.CodeSyntax)
		failure.Range = text.Lines.Source(max(failure.Range.Line, 1))
		py.Check(&failure)
	}
	for _, node := range nodes {
		// The copy parts what aliases share, and charges for it.
		object := r.Transform(node.Data(nil), func(v py.Value) (py.Value, bool) {
			r.Step(pyyaml.NodeSteps)
			return v, true
		})
		if py.Truth(object) {
			definitions = append(definitions, Definition{object, node, text.Lines})
		}
	}
	return definitions
}

// Copy returns a deep copy.
func Copy(r *py.Runtime, v py.Value) py.Value {
	return r.Transform(v, func(v py.Value) (py.Value, bool) { return v, true })
}

// Text is [py.Field] for a text. It is empty for any other value.
func Text(v py.Value, keys ...string) string {
	text, _ := py.Field(v, keys...).(string)
	return text
}

// Identity has the options of a task that name objects.
type Identity struct{ APIVersion, Kind, Namespace, Name, GenerateName string }

// Complete fills in what each definition lacks, and puts the items of a list in its place.
func (id Identity) Complete(definitions []Definition) (complete []Definition) {
	for _, definition := range definitions {
		object := id.fill(definition)
		kind, isList := strings.CutSuffix(Text(object, "kind"), "List")
		if !isList {
			complete = append(complete, definition)
			continue
		} else if !object.Has("items") {
			continue
		}
		inner := id
		inner.Kind, inner.APIVersion = kind, Text(object, "apiVersion")
		for i, item := range py.AsList(py.Field(object, "items")).Items() {
			item := Definition{item, Item(child(definition.Node, "items"), i), definition.Lines}
			inner.fill(item)
			complete = append(complete, item)
		}
	}
	return complete
}

func (id Identity) fill(definition Definition) *py.Dict {
	object, ok := definition.Object.(*py.Dict)
	if !ok {
		py.Check(render.Errorf(definition.At(), render.CodeEvaluation, "a definition must be a dictionary, but this one is of type %s", py.TypeName(definition.Object)))
	}
	supply := func(to *py.Dict, key string, v py.Value) {
		if v != "" && !to.Has(key) {
			to.Set(key, v)
		}
	}
	supply(object, "apiVersion", id.APIVersion)
	supply(object, "kind", id.Kind)
	supply(object, "metadata", &py.Dict{})
	metadata, ok := py.Field(object, "metadata").(*py.Dict)
	if !ok {
		py.Check(render.Errorf(definition.At(), render.CodeEvaluation, "the metadata of this object is not a dictionary"))
	}
	supply(metadata, "name", id.Name)
	supply(metadata, "generateName", id.GenerateName)
	supply(metadata, "namespace", id.Namespace)
	return object
}

// child returns the value of a key in a node, or else the node itself.
func child(node *pyyaml.Node, key string) *pyyaml.Node {
	if found := node.Get(key); found != nil {
		return found
	}
	return node
}

// Item returns an item of a node, or else the node itself.
func Item(node *pyyaml.Node, i int) *pyyaml.Node {
	if node.Kind == pyyaml.Sequence && i < len(node.Items) {
		return node.Items[i]
	}
	return node
}

// AppendHash gives a ConfigMap or Secret the name that the option append_hash does.
func AppendHash(r *py.Runtime, object py.Value) {
	kind, key := Text(object, "kind"), "name"
	if Text(object, "metadata", key) == "" {
		key = "generateName"
	}
	name := Text(object, "metadata", key)
	if (kind == "ConfigMap" || kind == "Secret") && name != "" {
		py.AsDict(py.Field(object, "metadata")).Set(key, HashedName(r, object, key, name))
	}
}

// HashedName returns the name, which is under the key name or generateName, with the hash of the object's data.
func HashedName(r *py.Runtime, object py.Value, key, name string) string {
	kind := Text(object, "kind")
	entry := func(key string, v py.Value) string {
		return `"` + key + `":` + r.JSON(cmp.Or[py.Value](v, ""), py.JSONOptions{SortKeys: true, Separators: py.NewTuple(",", ":")})
	}
	entries := []string{entry("data", py.Field(object, "data")), entry("kind", kind), entry(key, name)}
	if kind == "Secret" {
		entries = append(entries, entry("type", py.Field(object, "type")))
	}
	sum := sha256.Sum256([]byte("{" + strings.Join(entries, ",") + "}"))
	suffix := strings.NewReplacer("0", "g", "1", "h", "3", "k", "a", "m", "e", "t").Replace(hex.EncodeToString(sum[:5]))
	return name + "-" + suffix
}
