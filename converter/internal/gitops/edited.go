package gitops

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// tunable are the fields of what [Sync] returns that say how and where to apply, which is for a person to choose. The
// others follow from the folder and the flags.
var tunable = []string{
	"apiVersion", "metadata", "spec.interval", "spec.prune", "spec.sourceRef", "spec.wait",
	"spec.project", "spec.destination", "spec.syncPolicy.automated",
}

// Lacking returns the fields of one of our objects that its edited form has changed or lost, apart from the tunable
// ones. Anything may be added.
func Lacking(planned, edited *manifest.Node) []string { return lacking(planned, edited, "") }

func lacking(planned, edited *manifest.Node, path string) (fields []string) {
	switch {
	case slices.Contains(tunable, path):
	case planned.Is(manifest.Map):
		for _, field := range planned.Fields {
			below := strings.TrimPrefix(path+"."+field.Key, ".")
			fields = append(fields, lacking(field.Value, edited.Get(field.Key), below)...)
		}
	case planned.Is(manifest.List):
		for _, item := range planned.Items {
			has := func(other *manifest.Node) bool { return lacking(item, other, path+"[]") == nil }
			if !slices.ContainsFunc(edited.Elements(), has) {
				return []string{path}
			}
		}
	case planned.Text != edited.Str() && !planned.Equal(edited):
		return []string{path}
	}
	return fields
}
