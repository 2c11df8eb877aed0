package kube

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/rules"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/kube/upgrade"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
)

// codeNoCRD is the code of the notice that counts the custom resources whose CRD is not known.
const codeNoCRD = "no-crd"

// Rule is a kind of finding.
type Rule = rules.Rule

// Rules lists every kind of finding.
func Rules() []Rule { return rules.All() }

// validation is one run over some objects.
type validation struct {
	*Catalog
	custom rules.Custom
	// unchecked counts the custom resources of each kind that has no CRD.
	unchecked map[string]int
}

// Validate returns what a server of the target version would refuse. It leaves the objects as they are. Past a limit
// it stops, with a diagnostic of [render.CodeLimit] that is no finding.
func (c *Catalog) Validate(limits *budget.Budget, objects []*manifest.Object, target Version) render.Diagnostics {
	v := validation{Catalog: c.For(target), custom: rules.Custom{Budget: limits}, unchecked: map[string]int{}}
	var found render.Diagnostics
	for _, object := range objects {
		if field.HasPlaceholder(object.Root.Get("apiVersion")) || field.HasPlaceholder(object.Root.Get("kind")) {
			continue
		}
		if exceeded := limits.Run(func() { found = append(found, v.object(object.Clone())...) }); exceeded != nil {
			return append(found.Sorted(), render.Diagnose(exceeded, object.Range(nil), render.CodeLimit))
		}
	}
	found = append(found, c.duplicates(objects)...)
	return append(found.Sorted(), v.notice()...)
}

// Placeholders returns a finding for each place where an object holds a placeholder. [Catalog.Validate] passes over
// those.
func Placeholders(objects []*manifest.Object) render.Diagnostics {
	var found render.Diagnostics
	for _, object := range objects {
		if field.HasPlaceholder(object.Root) {
			found = append(found, rules.Placeholders(object)...)
		}
	}
	return found.Sorted()
}

func (v *validation) object(object *manifest.Object) render.Diagnostics {
	kind := builtIn(object)
	definition := v.definitions()[groupKindOf(object)]
	switch {
	case kind != nil && !kind.ServedBy(v.target.Minor()):
		return render.Diagnostics{*v.notServed(object, kind)}
	case kind != nil:
		found := append(applySize(object), rules.Types(object, kind.Type(), v.target.Minor())...)
		v.dropAllocated(object, nil)
		v.fill(object)
		return append(found, rules.BuiltIn(object, kind, v.target.Minor(), &v.custom)...)
	case definition == nil && isBuiltInGroup(object.Group()):
		return render.Diagnostics{*v.unknownKind(object)}
	case definition == nil:
		v.unchecked[object.Kind()+"."+object.Group()]++
	case !slices.Contains(definition.Served(), object.APIVersion()):
		return render.Diagnostics{
			*refuseKind(object, "apiVersion", rules.UnknownKind, "its CRD does not serve %s", object.APIVersion()).
				WithHint("the CRD serves [%s]", strings.Join(definition.Served(), ", ")),
		}
	}
	found := append(applySize(object), rules.Types(object, nil, v.target.Minor())...)
	if definition == nil { // it may be some tool's configuration, with metadata of its own design
		found = slices.DeleteFunc(found, func(d render.Diagnostic) bool { return d.Code == rules.UnknownField })
	}
	v.fill(object)
	return append(found, v.custom.Check(object, v.CustomSchema(object))...)
}

// applySize judges a dump by what would be applied of it.
func applySize(object *manifest.Object) render.Diagnostics {
	if rules.ApplySize(object) == nil {
		return nil
	}
	object = object.Clone()
	dropServerFields(object)
	return rules.ApplySize(object)
}

func refuseKind(object *manifest.Object, key, rule, format string, args ...any) *render.Diagnostic {
	return render.Errorf(object.Range(object.Root.Get(key)), rule, "%s: %s", object, fmt.Sprintf(format, args...))
}

func (v *validation) notServed(object *manifest.Object, kind *schema.Kind) *render.Diagnostic {
	other := kind.Newest(v.target.Minor())
	if !kind.RemovedBy(v.target.Minor()) {
		finding := refuseKind(object, "apiVersion", rules.UnknownKind, "%s has %s only from Kubernetes 1.%d on",
			kind.APIVersion, kind.Name, kind.Introduced)
		if other != nil {
			finding.Hint = fmt.Sprintf("1.%d serves it in %s", v.target.Minor(), other.APIVersion)
		}
		return finding
	}
	finding := refuseKind(object, "apiVersion", rules.RemovedAPI, "%s of %s was removed in Kubernetes 1.%d", kind.Name,
		kind.APIVersion, kind.Removed)
	if other == nil {
		return finding.WithHint("it has no successor; %s", withoutSuccessor(kind))
	}
	if upgrade.IsRedesigned(kind) {
		return finding.WithHint("rewrite it for %s", other.APIVersion)
	}
	return finding.WithHint("use %s; --upgrade-apis rewrites it so that it behaves the same", other.APIVersion)
}

// isBuiltInGroup also holds for a group without a dot, which no CRD can have.
func isBuiltInGroup(group string) bool {
	return !strings.Contains(group, ".") ||
		slices.ContainsFunc(schema.Kinds(), func(kind *schema.Kind) bool { return kind.Group() == group })
}

func (v *validation) unknownKind(object *manifest.Object) *render.Diagnostic {
	var apiVersions []string
	var siblings []string
	isInGroup := false
	for _, kind := range schema.Kinds() {
		if kind.Name == object.Kind() && kind.Removed == 0 && kind.ServedBy(v.target.Minor()) {
			apiVersions = append(apiVersions, kind.APIVersion)
		}
		if kind.Group() == object.Group() {
			siblings = append(siblings, kind.Name)
			isInGroup = isInGroup || kind.Name == object.Kind()
		}
	}
	const message = "%s has no kind %s"
	finding := refuseKind(object, "kind", rules.UnknownKind, message, object.APIVersion(), object.Kind())
	nearest := suggest.Nearest(object.Kind(), slices.Values(siblings))
	// A later release may add a kind to a group, or a version to a kind.
	mayBeNewer := siblings != nil && wellFormedVersion().MatchString(object.APIVersion())
	switch {
	case apiVersions != nil:
		finding.Range = object.Range(object.Root.Get("apiVersion"))
		finding.Hint = "use " + strings.Join(apiVersions, " or ")
		mayBeNewer = mayBeNewer && isInGroup
	case isInGroup:
		finding.Hint = "check the version in apiVersion"
	case nearest != "":
		finding.Hint = "did you mean " + nearest + "?"
		mayBeNewer = false
	default:
		finding.Hint = "a custom resource needs its group in apiVersion, as in example.com/v1"
	}
	if mayBeNewer && v.target.Minor() > schema.Release {
		rules.MayBeNewer(finding)
	}
	return finding
}

var wellFormedVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|/)v[1-9]((alpha|beta)[1-9])?$`)
})

func (v *validation) notice() render.Diagnostics {
	const maxNamed = 5
	total := 0
	for _, count := range v.unchecked {
		total += count
	}
	if total == 0 {
		return nil
	}
	kinds := slices.Sorted(maps.Keys(v.unchecked))
	if len(kinds) > maxNamed {
		kinds = append(kinds[:maxNamed], fmt.Sprintf("and %d more kinds", len(kinds)-maxNamed))
	}
	return render.Diagnostics{{
		Severity: render.Notice, Code: codeNoCRD, Hint: "name their CRDs among the inputs or with --crds",
		Message: fmt.Sprintf("custom resources with no CRD, checked only in their metadata: %d (%s)", total,
			strings.Join(kinds, ", ")),
	}}
}
