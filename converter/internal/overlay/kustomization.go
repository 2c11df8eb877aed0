package overlay

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

func textField(key, text string) manifest.Field {
	return manifest.Field{Key: key, Value: manifest.NewString(text)}
}

// listField returns no field for an empty list.
func listField(key string, list *manifest.Node) []manifest.Field {
	if len(list.Items) == 0 {
		return nil
	}
	return []manifest.Field{{Key: key, Value: list}}
}

// Kustomization returns the text of one with these resources, further fields and closing comments.
func Kustomization(resources []string, settings []manifest.Field, notes ...string) []byte {
	list := manifest.NewList()
	for _, name := range resources {
		list.Items = append(list.Items, manifest.NewString(name))
	}
	text := manifest.AppendYAML(nil, manifest.NewMap(append([]manifest.Field{
		textField("apiVersion", "kustomize.config.k8s.io/v1beta1"),
		textField("kind", "Kustomization"),
		{Key: "resources", Value: list},
	}, settings...)...))
	for _, line := range slices.Sorted(slices.Values(notes)) {
		text = manifest.AppendComment(text, line)
	}
	return text
}

// BaseKustomization returns the text of the one that lists the base.
func BaseKustomization(base []*Shared) []byte {
	var resources []string
	for _, shared := range base {
		resources = append(resources, shared.Path)
	}
	return Kustomization(resources, nil)
}

// kustomizations returns those of an overlay. Objects that it must not have are deleted in a layer of their own,
// since the overlay may have a copy with the same name.
func kustomizations(
	base []*Shared,
	environment *Environment,
	overlay *Overlay,
	settings []manifest.Field,
) map[string][]byte {
	var copies []string
	used := map[*Shared]bool{}
	for _, item := range environment.Items {
		if shared := overlay.Bases[item]; shared != nil {
			used[shared] = true
		} else {
			copies = append(copies, item.Path)
		}
	}
	slices.Sort(copies)
	deletions := manifest.NewList()
	for _, shared := range base {
		if !used[shared] {
			patch := withIdentity(shared.Object, manifest.NewMap(textField("$patch", "delete")))
			deletions.Items = append(deletions.Items, manifest.NewMap(textField("patch",
				string(manifest.AppendYAML(nil, patch)))))
		}
	}
	texts := map[string][]byte{}
	below := "../../" + BaseFolder
	if len(deletions.Items) > 0 {
		texts[TrimmedFolder] = Kustomization([]string{"../" + below}, listField("patches", deletions))
		below = TrimmedFolder
	}
	texts["."] = Kustomization(append([]string{below}, copies...), settings, environment.Notes...)
	return texts
}

// patchEntry lists a patch. One of operations does not name its object, and so needs a target.
func patchEntry(patch *Patch, object *manifest.Object) *manifest.Node {
	entry := manifest.NewMap(textField("path", patch.Path))
	if !isOperations(patch.Text) {
		return entry
	}
	name := object.Name()
	if strings.ContainsAny(name, `\+*?()|[]{}^$`) { // a target is a regular expression
		name = regexp.QuoteMeta(name)
	}
	target := manifest.NewMap(textField("kind", object.Kind()), textField("name", name))
	if object.Namespace() != "" {
		target.Set("namespace", manifest.NewString(object.Namespace()))
	}
	entry.Set("target", target)
	return entry
}

func isOperations(text []byte) bool {
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line != "" && line != "---" && line[0] != '#' {
			return line[0] == '-' || line[0] == '['
		}
	}
	return false
}
