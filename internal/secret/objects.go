package secret

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// Holds reports whether a tree has a protected value: one that a renderer marked, or one of a Secret.
func Holds(root *manifest.Node) bool {
	MarkSecretValues(root)
	return root.Contains(rendered.Protected)
}

// MarkSecretValues protects the values of every Secret in a tree, also of one that another object wraps.
func MarkSecretValues(root *manifest.Node) {
	root.Walk(func(node *manifest.Node) {
		if isSecret(node) {
			markSecret(node)
		} else if isSecretAsText(node.Str()) {
			node.Marks |= rendered.Protected
		}
	})
}

func isSecret(node *manifest.Node) bool {
	if node.Get("kind").Str() != "Secret" || node.Get("apiVersion").Str() != "v1" {
		return false
	}
	// A reference to a Secret has those two fields as well, but a name in place of metadata.
	return node.Get("metadata") != nil || node.Get("data") != nil || node.Get("stringData") != nil
}

var (
	yamlStart      = lazy.Regexp(`^\s*(#.*\n\s*)*(---|"?(apiVersion|kind|metadata|data|stringData)"?:)`)
	yamlSecretKind = lazy.Regexp(`(?m)^"?kind"?: *["']?Secret["']?\s*$`)
	yamlData       = lazy.Regexp(`(?m)^"?(data|stringData)"?:\s*(\n +\S|\{\s*[^\s}])`)
)

// isSecretAsText finds a Secret with values in a text: as JSON, as tools keep it in annotations, or as a YAML
// manifest, as charts take extra objects.
func isSecretAsText(text string) bool {
	if !strings.Contains(text, "Secret") {
		return false
	}
	if strings.Contains(text, `"kind":"Secret"`) && strings.Contains(text, `ata":{"`) {
		return true
	}
	return strings.Contains(text, "\n") && yamlStart().MatchString(text) &&
		slices.ContainsFunc(strings.Split(text, "\n---"), func(document string) bool {
			return yamlSecretKind().MatchString(document) && yamlData().MatchString(document)
		})
}

// markSecret takes all but a Secret's harmless fields for values, so that a misspelt stringData is protected too.
func markSecret(secret *manifest.Node) {
	for _, field := range secret.Fields {
		switch field.Key {
		case "apiVersion", "kind", "type", "immutable", "name", "namespace":
		case "metadata":
			markEarlierStates(field.Value.Get("annotations"))
		default:
			markScalars(field.Value)
		}
	}
}

// markEarlierStates protects the annotations in which a deployment tool keeps an earlier state of the Secret.
func markEarlierStates(annotations *manifest.Node) {
	for _, annotation := range annotations.Entries() {
		if strings.Contains(annotation.Key, "applied") || strings.HasSuffix(annotation.Key, "/original") {
			markScalars(annotation.Value)
		}
	}
}

// markScalars protects the values in a tree, and leaves its keys readable.
func markScalars(root *manifest.Node) {
	root.Walk(func(node *manifest.Node) {
		if node.Kind != manifest.Null && node.Kind < manifest.List {
			node.Marks |= rendered.Protected
		}
	})
}

// Mask returns a copy of a tree in which each protected value is [Masked]. A list or map whose keys or length are
// protected is masked as a whole, unless it is the root of an object.
func Mask(node *manifest.Node) *manifest.Node {
	if node == nil {
		return nil
	}
	if node.Marks.Has(rendered.Protected) {
		masked := manifest.NewString(Masked).From(node)
		if node.Get("kind") == nil || node.Get("apiVersion") == nil {
			return masked
		}
		return manifest.NewMap(
			manifest.Field{Key: "apiVersion", Value: node.Get("apiVersion").Clone()},
			manifest.Field{Key: "kind", Value: node.Get("kind").Clone()},
			manifest.Field{Key: Masked, Value: masked},
		).At(node.Range())
	}
	masked := (&manifest.Node{Kind: node.Kind, Text: node.Text}).From(node)
	for _, item := range node.Items {
		masked.Items = append(masked.Items, Mask(item))
	}
	for _, field := range node.Fields {
		masked.Fields = append(masked.Fields, manifest.Field{Key: field.Key, Value: Mask(field.Value)})
	}
	return masked
}

// Identity returns an object's identity as a report may show it.
func Identity(object *manifest.Object) manifest.Identity {
	id := object.Identity()
	if object.Root.Get("metadata", "name").Contains(rendered.Protected) {
		id.Name = Masked
	}
	if object.Root.Get("metadata", "namespace").Contains(rendered.Protected) {
		id.Namespace = Masked
	}
	return id
}

// MarkContent protects all of an object but what names it. It serves a file that is known to hold a protected value,
// where nothing says which.
func MarkContent(object *manifest.Object) {
	for _, field := range object.Root.Fields {
		switch field.Key {
		case "apiVersion", "kind":
		case "metadata":
			markScalars(field.Value.Get("annotations"))
			markScalars(field.Value.Get("labels"))
		default:
			markScalars(field.Value)
		}
	}
}

// MarkKnown protects the values in a tree that spell out a secret of the set. It serves manifests and dumps, whose
// values no renderer has followed.
func (s *Set) MarkKnown(root *manifest.Node) {
	root.Walk(func(node *manifest.Node) {
		if s.Mask(node.Text) != node.Text {
			node.Mark(rendered.Protected)
		}
		for _, field := range node.Fields {
			if s.Mask(field.Key) != field.Key {
				node.Mark(rendered.Protected)
			}
		}
	})
}
