package graph

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
)

// dependsOn returns the addresses, without indexes, that depends_on names for an instance or for a call above it.
func (i *instance) dependsOn() []string {
	var addresses []string
	for outer := i; outer != nil; outer = outer.module.caller {
		attribute := outer.block.Attributes["depends_on"]
		if attribute == nil {
			continue
		}
		prefix := ""
		if caller := outer.module.caller; caller != nil {
			prefix = cluster.WithoutIndexes(caller.place.address) + "."
		}
		for _, reference := range attribute.Expr.Variables() {
			if len(reference) >= 2 {
				addresses = append(addresses, prefix+reference.RootName()+"."+supplied.StepName(reference[1]))
			}
		}
	}
	return addresses
}

// policy returns how the objects of an action are applied. A setting whose value is unknown is named among the others.
func (i *instance) policy(action cluster.Action) manifest.Policy {
	var root *manifest.Node
	switch action := action.(type) {
	case cluster.NotRendered, cluster.LeftOut, cluster.Premise:
		return manifest.Policy{}
	case cluster.Apply:
		if len(action.Objects) == 1 {
			root = action.Objects[0].Root
		}
	}
	var policy manifest.Policy
	if i.block.Type == "kubernetes_manifest" {
		policy.ServerSide = true
		policy.Settings = append(policy.Settings, "server-side apply")
	}
	if i.block.Type == "kubectl_manifest" {
		policy.ServerSide = i.isSwitchedOn("server_side_apply", i.block.Body, &policy)
		policy.Keep = i.isSwitchedOn("apply_only", i.block.Body, &policy)
		i.isSwitchedOn("force_conflicts", i.block.Body, &policy) // Argo CD and Flux always do
		var unmatched manifest.Policy
		i.isSwitchedOn("force_new", i.block.Body, &unmatched)
		policy.Others = slices.Concat(policy.Others, unmatched.Settings, unmatched.Others)
	}
	i.addIgnoredFields("ignore_fields", root, &policy)
	i.addIgnoredFields("computed_fields", root, &policy)
	for _, lifecycle := range config.Nested(i.block.Body, "lifecycle") {
		policy.Keep = i.isSwitchedOn("prevent_destroy", lifecycle, &policy) || policy.Keep
		if attribute := lifecycle.Attributes["ignore_changes"]; attribute != nil {
			i.addIgnoredChanges(attribute.Expr, root, &policy)
		}
		if lifecycle.Attributes["replace_triggered_by"] != nil {
			policy.Others = append(policy.Others, "replace_triggered_by")
		}
	}
	return policy
}

// setting returns the value of an argument that is written and known, or cty.NilVal.
func (i *instance) setting(name string, body *hclsyntax.Body, ty cty.Type, policy *manifest.Policy) cty.Value {
	attribute := body.Attributes[name]
	if attribute == nil {
		return cty.NilVal
	}
	evaluator := i.module.eval
	v, _ := evaluator.Settle(evaluator.AsArgument(evaluator.Value(attribute.Expr, i), name, i.block.Range, ty))
	v, _ = v.UnmarkDeep()
	switch {
	case !v.IsWhollyKnown():
		policy.Others = append(policy.Others, name+" with an unknown value")
		return cty.NilVal
	case v.IsNull():
		return cty.NilVal
	}
	return v
}

func (i *instance) isSwitchedOn(name string, body *hclsyntax.Body, policy *manifest.Policy) bool {
	v := i.setting(name, body, cty.Bool, policy)
	isOn := v != cty.NilVal && v.RawEquals(cty.True)
	if isOn {
		policy.Settings = append(policy.Settings, name)
	}
	return isOn
}

func (i *instance) addIgnoredFields(name string, root *manifest.Node, policy *manifest.Policy) {
	paths := i.setting(name, i.block.Body, cty.List(cty.String), policy)
	if paths == cty.NilVal || !paths.CanIterateElements() || paths.LengthInt() == 0 {
		return
	}
	policy.Settings = append(policy.Settings, name)
	for _, path := range paths.Elements() {
		if !path.IsNull() && path.Type() == cty.String {
			policy.Ignored = append(policy.Ignored, dottedPath(root, path.AsString()))
		}
	}
}

// dottedPath splits spec.containers[0].image or metadata.labels.a.b/c. Keys may have dots, so the object's own decide.
func dottedPath(node *manifest.Node, text string) []string {
	text = strings.NewReplacer(`["`, ".", `"]`, "", "[", ".", "]", "").Replace(text)
	var path []string
	for text != "" {
		key, _, _ := strings.Cut(text, ".")
		if len(path) > 0 && holdsUserKeys(path[len(path)-1]) {
			key = text
		}
		for _, entry := range node.Entries() {
			if len(entry.Key) > len(key) && strings.HasPrefix(text+".", entry.Key+".") {
				key = entry.Key
			}
		}
		path = append(path, key)
		node = child(node, key)
		text = strings.TrimPrefix(text[len(key):], ".")
	}
	return path
}

func holdsUserKeys(field string) bool {
	return field == "labels" || field == "annotations" || field == "data" || field == "binaryData"
}

func child(node *manifest.Node, key string) *manifest.Node {
	if index, err := strconv.Atoi(key); err == nil && index >= 0 && index < len(node.Elements()) {
		return node.Items[index]
	}
	return node.Get(key)
}

func (i *instance) addIgnoredChanges(list hclsyntax.Expression, root *manifest.Node, policy *manifest.Policy) {
	const name = "ignore_changes"
	items, _ := hcl.ExprList(list)
	if hcl.ExprAsKeyword(list) == "all" {
		policy.CreateOnly = true
	}
	for _, item := range items {
		traversal, problems := hcl.RelTraversalForExpr(item)
		first := ""
		if !problems.HasErrors() {
			first = supplied.StepName(traversal[0])
		}
		switch {
		case first == "yaml_body" || first == "manifest" && len(traversal) == 1:
			policy.CreateOnly = true
		case first == "manifest":
			policy.Ignored = append(policy.Ignored, fieldPath(root, traversal[1:], false))
		case root != nil && first != "" && strings.HasPrefix(i.block.Type, "kubernetes_") &&
			i.block.Type != "kubernetes_manifest":
			policy.Ignored = append(policy.Ignored, fieldPath(root, traversal, true))
		default:
			policy.Others = append(policy.Others, strings.TrimSuffix(name+" of "+first, " of "))
		}
	}
	if policy.CreateOnly || len(policy.Ignored) > 0 && len(items) > 0 {
		policy.Settings = append(policy.Settings, name)
	}
}

// fieldPath turns the path of an argument into that of its field. In a typed resource, names are in snake case and
// singular, and a block that stands for one object has the index 0.
func fieldPath(node *manifest.Node, traversal hcl.Traversal, isTyped bool) []string {
	var path []string
	for _, step := range traversal {
		key := supplied.StepName(step)
		index, isIndex := step.(hcl.TraverseIndex)
		switch {
		case isIndex && index.Key.Type() == cty.Number:
			if isTyped && !node.Is(manifest.List) {
				continue
			}
			key = index.Key.AsBigFloat().Text('f', 0)
		case isIndex && index.Key.Type() == cty.String:
			key = index.Key.AsString()
		case isTyped && (len(path) == 0 || !holdsUserKeys(path[len(path)-1])):
			key = fieldOf(node, key)
		}
		path = append(path, key)
		node = child(node, key)
	}
	return path
}

func fieldOf(node *manifest.Node, argument string) string {
	words := strings.Split(argument, "_")
	for n := 1; n < len(words); n++ {
		if words[n] != "" {
			words[n] = strings.ToUpper(words[n][:1]) + words[n][1:]
		}
	}
	name := strings.Join(words, "")
	for _, spelling := range []string{name, name + "s", name + "es", strings.TrimSuffix(name, "y") + "ies"} {
		for _, entry := range node.Entries() {
			if strings.EqualFold(entry.Key, spelling) {
				return entry.Key
			}
		}
	}
	return name
}
