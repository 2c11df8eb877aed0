package typed

import (
	"math"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Validate returns what the provider refuses in the values of a resource's arguments. What only the server refuses
// is left to `check`. No message quotes a value, for it may be a secret.
func (t *Type) Validate(arguments *manifest.Node) render.Diagnostics {
	var v validator
	v.block(t.Block, arguments)
	v.combinations(t, arguments)
	return v.problems
}

var atMostTwo = []string{"cluster_ips", "ip_families", "policy_types"}

var neverEmpty = map[string]bool{
	"cluster_role.rule.api_groups": true,
	"on_exit_codes.values":         true,
	"policy_types":                 true,
	"target_state":                 true,
	"webhook.rule.api_groups":      true,
	"webhook.rule.api_versions":    true,
	"webhook.rule.operations":      true,
	"webhook.rule.resources":       true,
}

type validator struct {
	problems render.Diagnostics
}

func (v *validator) refuse(node *manifest.Node, format string, args ...any) {
	v.problems = append(v.problems, *render.Errorf(node.Range(), render.CodeEvaluation, format, args...))
}

func (v *validator) block(b *Block, body *manifest.Node) {
	for _, field := range body.Entries() {
		a := b.Argument(field.Key)
		given := field.Value
		switch {
		case isAbsent(given) && a.Required:
			v.refuse(given, "%s is required, and must not be null", a.Name)
		case isAbsent(given), isPlaceholder(given):
		case a.ReadOnly:
			v.refuse(given, "%s cannot be set: the server gives it", a.Name)
		case a.Block != nil:
			for _, inner := range blocksOf(given) {
				v.block(a.Block, inner)
			}
		case a.Form == Map:
			v.entries(a, given)
		case a.Form == List && len(given.Items) > 2 && slices.Contains(atMostTwo, a.Name):
			v.refuse(given, "%s may have at most 2 items", a.Name)
		case a.Form == List && len(given.Items) == 0 && byPath(neverEmpty, a.path):
			v.refuse(given, "%s must have at least one item", a.Name)
		case a.Form == List:
			for _, item := range given.Items {
				v.scalar(a, "each item of "+a.Name, item)
			}
		default:
			v.scalar(a, a.Name, given)
		}
	}
	if strings.HasSuffix(b.path, ".limit") && body.Get("type").Str() == "Pod" {
		if request := body.Get("default_request"); len(request.Entries()) > 0 {
			v.refuse(request, "default_request cannot be set in a limit of the type Pod")
		}
	}
}

func (v *validator) entries(a *Argument, given *manifest.Node) {
	checkKey := byPath(keyChecks, a.path)
	for _, entry := range given.Fields {
		if isAbsent(entry.Value) {
			continue
		}
		v.scalar(a, "each value of "+a.Name, entry.Value)
		if checkKey == nil || isPlaceholder(entry.Value) || strings.Contains(entry.Key, "__MISSING_") {
			continue
		}
		if wanted := checkKey(entry.Key); wanted != "" {
			v.refuse(entry.Value, "each key of %s must be %s", a.Name, wanted)
		}
	}
}

func (v *validator) scalar(a *Argument, subject string, given *manifest.Node) {
	if isPlaceholder(given) {
		return
	}
	wanted := ""
	switch {
	case isAbsent(given):
		wanted = "a value other than null"
	case given.Kind == manifest.Number && !isWhole(given):
		wanted = "a whole number"
	case a.check != nil:
		wanted = a.check(given.Text)
	case given.Kind == manifest.String && a.field != nil:
		wanted = checkShape(a.field.Type, given.Text)
	}
	if wanted != "" {
		v.refuse(given, "%s must be %s", subject, wanted)
	}
}

func isWhole(number *manifest.Node) bool {
	_, ok := number.Int()
	return ok
}

// checkShape checks text that stands for another type of Kubernetes.
func checkShape(ty *schema.Type, text string) string {
	switch ty.Shape {
	case schema.Int32:
		return orEmpty(between(math.MinInt32, math.MaxInt32))(text)
	case schema.Int64:
		return orEmpty(between(math.MinInt64, math.MaxInt64))(text)
	case schema.Quantity, schema.MilliQuantity:
		return isQuantity(text)
	case schema.Map:
		return checkShape(ty.Item, text)
	}
	return ""
}

// combinations checks the arguments that exclude or need one another.
func (v *validator) combinations(t *Type, arguments *manifest.Node) {
	switch t.path {
	case "secret":
		for _, name := range []string{"data", "binary_data"} {
			v.exclude(arguments, name+"_wo", name)
			revision := arguments.Get(name + "_wo_revision")
			if !isAbsent(revision) && isAbsent(arguments.Get(name+"_wo")) {
				v.refuse(revision, "%s_wo_revision needs %s_wo", name, name)
			}
		}
	case "env":
		v.exclude(arguments, "init_container", "container")
		v.needOne(arguments, "container", "init_container")
	case "annotations":
		v.needOne(arguments, "annotations", "template_annotations")
	}
	if !t.Namespaced() && t.IsNested("metadata") {
		v.exclude(first(arguments.Get("metadata")), "generate_name", "name")
	}
	// The provider would post the object to no namespace, which fails. The manifest alone would not show that.
	namespace := first(arguments.Get("metadata")).Get("namespace")
	if t.MakesObject() && namespace.Is(manifest.String) && namespace.Text == "" {
		v.refuse(namespace, "namespace must not be empty: name one, or use null for the namespace default")
	}
}

func (v *validator) exclude(body *manifest.Node, name, other string) {
	if !isAbsent(body.Get(name)) && !isAbsent(body.Get(other)) {
		v.refuse(body.Get(name), "%s cannot stand beside %s", name, other)
	}
}

func (v *validator) needOne(body *manifest.Node, names ...string) {
	if !slices.ContainsFunc(names, func(name string) bool { return !isAbsent(body.Get(name)) }) {
		v.refuse(body, "the resource needs %s", strings.Join(names, " or "))
	}
}
