package resources

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render/kustomize"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
)

// BodyArgument is the key under which a [Computation] that takes its body gets it.
const BodyArgument = "(body)"

// BodyValue returns the arguments of a data source as an object, with a tuple for each type of nested block.
func BodyValue(e *eval.Evaluator, block eval.Block) cty.Value {
	return bodyValue(e, block, []string{"count", "for_each", "provider", "depends_on", "lifecycle"})
}

func bodyValue(e *eval.Evaluator, block eval.Block, skipped []string) cty.Value {
	if block.Unexpanded != nil {
		return e.Derived(cty.DynamicPseudoType, *block.Unexpanded)
	}
	fields := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		if !slices.Contains(skipped, name) {
			fields[name] = e.Value(block.Body.Attributes[name].Expr, block.Scope)
		}
	}
	nested := map[string][]cty.Value{}
	for _, inner := range e.NestedBlocks(block) {
		if !slices.Contains(skipped, inner.Type) {
			nested[inner.Type] = append(nested[inner.Type], bodyValue(e, inner, nil))
		}
	}
	for name, blocks := range nested {
		fields[name] = cty.TupleVal(blocks)
	}
	return cty.ObjectVal(fields)
}

// How the arguments of kustomization_overlay differ from a kustomization's fields, apart from their spelling.
var (
	singleBlocks = []string{
		"field_ref", "generator_options", "helm_globals", "obj_ref", "options", "select", "source", "target",
	}
	numberArguments = []string{"count", "index"}
	flagArguments   = []string{
		"allow_kind_change", "allow_name_change", "create", "disable_name_suffix_hash", "include_selectors",
	}
)

// overlaySettings returns the kustomization that the body of a kustomization_overlay stands for.
func overlaySettings(body *manifest.Node) *manifest.Node {
	body.Delete("kustomize_options")
	body.Walk(dropNulls)
	for _, replacement := range body.Get("replacements").Elements() {
		targets := replacement.Delete("target")
		if replacement.Get("path").Str() != "" {
			replacement.Delete("source") // the file wins
		} else if targets != nil {
			replacement.Set("targets", targets)
		}
		for _, target := range targets.Elements() {
			if target.Get("select") == nil {
				target.Set("select", manifest.NewList(manifest.NewMap())) // which selects all objects
			}
		}
	}
	// A chart is refused whatever its settings are.
	for _, chart := range body.Get("helm_charts").Elements() {
		chart.Fields = nil
	}
	respell(body)
	return body
}

// checkOverlay returns the error with which the provider refuses to build some settings.
func checkOverlay(e *eval.Evaluator, settings *manifest.Node) error {
	if setsNothing(settings) && settings.Get("helmCharts") == nil {
		return errors.New("kustomization_overlay sets nothing, which the provider refuses; give it resources")
	}
	entries, _ := e.Files.ReadDir(e.Path(".")) // the build reports a folder that cannot be read
	for _, entry := range entries {
		if kustomize.IsFileName(entry.Name()) {
			return fmt.Errorf("the provider builds no overlay beside the root module's %s; move that to a folder",
				entry.Name())
		}
	}
	return nil
}

func respell(block *manifest.Node) {
	for i, field := range block.Fields {
		node := field.Value
		switch {
		case slices.Contains(numberArguments, field.Key):
			if number := manifest.NewNumber(node.Text); number != nil {
				*node = *number.From(node)
			}
		case slices.Contains(flagArguments, field.Key) && (node.Text == "true" || node.Text == "false"):
			node.Kind = manifest.Bool
		case len(node.Items) > 0 && node.Items[0].Kind == manifest.Map:
			for _, inner := range node.Items {
				respell(inner)
			}
			if slices.Contains(singleBlocks, field.Key) {
				block.Fields[i].Value = node.Items[0]
			}
		default:
			node.Walk(func(scalar *manifest.Node) {
				if scalar.Kind == manifest.Bool || scalar.Kind == manifest.Number {
					scalar.Kind = manifest.String
				}
			})
		}
		words := strings.Split(field.Key, "_")
		for n, word := range words {
			if n > 0 && word != "" {
				words[n] = strings.ToUpper(word[:1]) + word[1:]
			}
		}
		block.Fields[i].Key = strings.Join(words, "")
	}
}
