package kube

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/kube/upgrade"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// codeNotUpgraded is the code of a warning that an upgrade needs a person's help.
const codeNotUpgraded = "not-upgraded"

// Version is a release of Kubernetes. The zero value is the newest that is known.
type Version struct{ pastNewest int }

// Minor returns the 34 of 1.34.
func (v Version) Minor() int { return schema.Release + v.pastNewest }

// ParseVersion reads 1.34, 1.34.3, v1.34 or a server's v1.34.3-eks-1. The empty text is the default target.
func ParseVersion(text string) (Version, error) {
	if text == "" {
		return Version{}, nil
	}
	rest, isFirstMajor := strings.CutPrefix(strings.TrimPrefix(text, "v"), "1.")
	digits, patch, hasPatch := strings.Cut(rest, ".")
	minor, err := strconv.ParseUint(strings.TrimSuffix(digits, "+"), 10, 8)
	if !isFirstMajor || err != nil || hasPatch && strings.IndexAny(patch, "0123456789") != 0 {
		return Version{}, fmt.Errorf("%q is not a version of Kubernetes; write it as 1.%d or 1.%[2]d.3", text,
			schema.Release)
	}
	return Version{int(minor) - schema.Release}, nil
}

// Upgrade rewrites an object whose API version the target has removed, in place.
func Upgrade(object *manifest.Object, target Version) (warnings render.Diagnostics) {
	kind := builtIn(object)
	if kind == nil || !kind.RemovedBy(target.Minor()) {
		return nil
	}
	warn := func(message, hint string) {
		warnings = append(warnings, render.Diagnostic{
			Severity: render.Warning, Code: codeNotUpgraded, Range: object.Range(object.Root.Get("apiVersion")),
			Message: object.String() + ": " + message, Hint: hint,
		})
	}
	successor := kind.Newest(target.Minor())
	if successor == nil {
		warn(
			fmt.Sprintf("%s was removed in Kubernetes 1.%d with no successor, so it is left as it is", kind.APIVersion,
				kind.Removed),
			withoutSuccessor(kind),
		)
		return warnings
	}
	if upgrade.IsRedesigned(kind) {
		warn(kind.APIVersion+" had another design, so it is left as it is",
			"rewrite it for "+successor.APIVersion)
		return warnings
	}
	for _, caveat := range upgrade.Convert(object.Root, kind, successor) {
		warn(successor.APIVersion+" asks for more than "+kind.APIVersion+" did, and the server will refuse this",
			caveat)
	}
	return warnings
}

func withoutSuccessor(kind *schema.Kind) string {
	if kind.Name == "PodSecurityPolicy" {
		return "label the namespaces for Pod Security Admission instead"
	}
	return "remove the object"
}

// Lift rewrites a built-in object in the newest version of its kind, in place, so that it can be compared.
func Lift(object *manifest.Object) {
	kind := builtIn(object)
	if kind == nil || upgrade.IsRedesigned(kind) {
		return
	}
	newest := kind.Newest(schema.Release)
	if newest == nil {
		newest = kind.Newest(kind.Removed) // a kind that is gone may have had a later version
	}
	if newest != nil && newest != kind {
		upgrade.Convert(object.Root, kind, newest)
	}
}
