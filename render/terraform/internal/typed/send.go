package typed

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// Send returns what the provider does with a resource's arguments. Each node has the line and the marks of its
// argument, and a default has the line of its block.
func (t *Type) Send(arguments *manifest.Node) cluster.Apply {
	switch {
	case t.IsPatch():
		return t.patch(arguments)
	case !t.MakesObject():
		return cluster.Apply{}
	case t.name == "horizontal_pod_autoscaler" && needsVersion2(arguments):
		return Find("kubernetes_horizontal_pod_autoscaler_v2beta2").Send(arguments)
	}
	at := arguments.Range()
	root := manifest.NewMap(
		manifest.Field{Key: "apiVersion", Value: manifest.NewString(t.APIVersion).At(at)},
		manifest.Field{Key: "kind", Value: manifest.NewString(t.Kind).At(at)},
	).At(at)
	t.fill(root, arguments)
	return cluster.Apply{Objects: []*manifest.Object{{Root: root, Origin: at}}}
}

func needsVersion2(arguments *manifest.Node) bool {
	spec := first(arguments.Get("spec"))
	return len(blocksOf(spec.Get("metric")))+len(blocksOf(spec.Get("behavior"))) > 0
}

// blocksOf returns the bodies that a nested argument has. That of an [Object] stands alone.
func blocksOf(node *manifest.Node) []*manifest.Node {
	if node.Is(manifest.Map) {
		return []*manifest.Node{node}
	}
	return node.Elements()
}

func first(node *manifest.Node) *manifest.Node {
	if blocks := blocksOf(node); len(blocks) > 0 {
		return blocks[0]
	}
	return nil
}

func isAbsent(node *manifest.Node) bool { return node == nil || node.Kind == manifest.Null }

func isPlaceholder(node *manifest.Node) bool {
	return node.Is(manifest.String) && node.Marks.Has(rendered.Placeholder)
}

// isEmpty reports whether a body has no value, no default and nothing to compute.
// The provider then sends none of its zeros.
func (b *Block) isEmpty(body *manifest.Node) bool {
	for _, field := range body.Fields {
		if v := field.Value; v.Text != "" || len(v.Items) > 0 || len(v.Fields) > 0 {
			return false
		}
	}
	isFilledIn := func(a *Argument) bool { return a.hasDefault() || a.Computed && a.Form == Value }
	return !slices.ContainsFunc(b.Arguments(), isFilledIn)
}

func (b *Block) structOf(body *manifest.Node) *manifest.Node {
	if isPlaceholder(body) {
		return body.Clone()
	}
	out := manifest.NewMap().From(body)
	if !b.isEmpty(body) {
		b.fill(out, body)
	}
	return out
}

func (b *Block) fill(out, body *manifest.Node) {
	for _, a := range b.Arguments() {
		given := body.Get(a.Name)
		if a.isWrapper && first(given) != nil {
			a.Block.fill(out, first(given))
		}
		if a.field == nil || a.ReadOnly || !a.hasRevision(body) {
			continue
		}
		if node := a.send(given, body); node != nil {
			out.Set(a.field.Name, node)
		}
	}
	if b.adjust != nil {
		b.adjust(out, b.target)
	}
}

// hasRevision is false for a write-only argument that lacks the revision without which the provider ignores it.
func (a *Argument) hasRevision(body *manifest.Node) bool {
	return !strings.HasSuffix(a.Name, "_wo") || !isAbsent(body.Get(a.Name+"_revision"))
}

// send returns the value of an argument's field, or nil if it is left out.
func (a *Argument) send(given, body *manifest.Node) *manifest.Node {
	switch {
	case isPlaceholder(given):
		return given.Clone()
	case a.Form == Value && isAbsent(given):
		if a.fallback.source == both || a.fallback.source == server || !a.hasDefault() && !a.sendsZero {
			return nil
		}
		return a.sendValue(a.unwritten().At(body.Range()))
	case a.Form == Value:
		return a.sendValue(given)
	case isAbsent(given):
		return nil
	case a.Form == Map:
		return sendMap(given)
	case a.Form == List:
		return a.sendList(given)
	}
	return a.sendBlocks(given)
}

func (a *Argument) sendValue(given *manifest.Node) *manifest.Node {
	isZero := given.Text == "" || given.Kind != manifest.String && (given.Text == "0" || given.Text == "false")
	if isZero && !a.sendsZero {
		return nil
	}
	if given.Kind != manifest.String {
		return given.Clone()
	}
	switch a.field.Type.Shape {
	case schema.Bytes:
		return encoded(given)
	case schema.Int32, schema.Int64, schema.IntOrString:
		base := 10
		if strings.HasSuffix(a.Name, "mode") {
			base = 8
		}
		if number, err := strconv.ParseInt(given.Text, base, 64); err == nil {
			return manifest.NewInt(number).From(given)
		}
	}
	return given.Clone()
}

func encoded(text *manifest.Node) *manifest.Node {
	if isPlaceholder(text) {
		return text.Clone()
	}
	return manifest.NewString(base64.StdEncoding.EncodeToString([]byte(text.Text))).From(text)
}

func sendMap(given *manifest.Node) *manifest.Node {
	out := given.Clone()
	out.Fields = slices.DeleteFunc(out.Fields, func(f manifest.Field) bool { return isAbsent(f.Value) })
	if len(out.Fields) == 0 {
		return nil
	}
	return out
}

func (a *Argument) sendList(given *manifest.Node) *manifest.Node {
	out := given.Clone()
	out.Items = a.inOrder(slices.DeleteFunc(out.Items, isAbsent))
	if len(out.Items) == 0 {
		return nil
	}
	return out
}

func (a *Argument) sendBlocks(given *manifest.Node) *manifest.Node {
	bodies := a.inOrder(blocksOf(given))
	if len(bodies) == 0 {
		return nil
	}
	if a.field.Type.Shape != schema.List {
		out := a.Block.structOf(bodies[0])
		if len(out.Fields) == 0 && slices.Contains([]string{"metadata", "resources", "scope_selector"}, a.Name) {
			return nil
		}
		return out
	}
	out := manifest.NewList().From(given)
	for _, body := range bodies {
		switch {
		case a.Name == "sources":
			out.Items = append(out.Items, a.Block.projections(body)...)
		case a.Name == "allowed_topologies" && a.Block.isEmpty(body):
			return nil
		default:
			out.Items = append(out.Items, a.Block.structOf(body))
		}
	}
	return out
}

// projections makes a source of each block inside the sources of a projected volume.
func (b *Block) projections(body *manifest.Node) (sources []*manifest.Node) {
	for _, name := range []string{"secret", "config_map", "downward_api", "service_account_token"} {
		a := b.Argument(name)
		for _, inner := range blocksOf(body.Get(name)) {
			if !a.Block.isEmpty(inner) {
				field := manifest.Field{Key: a.field.Name, Value: a.Block.structOf(inner)}
				sources = append(sources, manifest.NewMap(field).From(inner))
			}
		}
	}
	return sources
}

// Stored is [Type.Send] for the attributes in a state. Those were read back from the server, so the object keeps the
// uid and the version by which a comparison knows a dump, and passes over what the cluster allocated.
func (t *Type) Stored(attributes *manifest.Node) cluster.Apply {
	action := t.Send(attributes)
	stored := first(attributes.Get("metadata"))
	for _, object := range action.Objects {
		metadata := object.Root.Get("metadata")
		for _, name := range []string{"resource_version", "uid"} {
			if metadata.Is(manifest.Map) && stored.Get(name).Str() != "" {
				metadata.Set(camelCase(name), stored.Get(name).Clone())
			}
		}
	}
	return action
}
