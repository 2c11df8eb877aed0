package overlay

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// namespaceOf returns the one namespace that the environment's objects name, or "".
func namespaceOf(environment *Environment) string {
	found := ""
	for _, item := range environment.Items {
		for _, object := range item.Objects {
			switch namespace := object.Namespace(); {
			case namespace == "" || namespace == found:
			case found != "":
				return ""
			default:
				found = namespace
			}
		}
	}
	return found
}

// wantsNamespaces reports whether each environment has one namespace, and the base could not simply name it.
func (s *splitter) wantsNamespaces() bool {
	namespaces := map[string]bool{}
	for _, environment := range s.Environments {
		namespaces[namespaceOf(environment)] = true
	}
	if namespaces[""] {
		return false
	}
	for _, fixed := range s.Fixed {
		for _, environment := range s.Environments {
			if slices.ContainsFunc(environment.Items, func(item *Item) bool {
				return item.Path == fixed.Path && len(item.Objects) == 1 &&
					item.Objects[0].Namespace() != fixed.Object.Namespace()
			}) {
				return true
			}
		}
	}
	return len(namespaces) > 1
}

// settingsFor returns kustomize's own fields for what they can say of the items that come from the base.
func (s *splitter) settingsFor(environment *Environment, items []*Item, overlay *Overlay) []manifest.Field {
	var settings []manifest.Field
	if s.means.namespace && len(items) > 0 {
		settings = append(settings, textField("namespace", namespaceOf(environment)))
	}
	if !s.means.settings {
		return settings
	}
	var all []*manifest.Object
	for _, item := range environment.Items {
		all = append(all, item.Objects...)
	}
	settings = append(settings, listField("images", images(all, items, overlay))...)
	return append(settings, listField("replicas", replicas(all, items, overlay))...)
}

// image is a reference to a container image. The tag and digest lack their signs.
type image struct{ name, tag, digest string }

func parseImage(text string) (parsed image) {
	parsed.name, parsed.digest, _ = strings.Cut(text, "@")
	if colon := strings.LastIndexByte(parsed.name, ':'); colon > strings.LastIndexByte(parsed.name, '/') {
		parsed.tag = parsed.name[colon+1:]
		parsed.name = parsed.name[:colon]
	}
	return parsed
}

// containerImages returns the images that kustomize would change in a tree, by their container's name.
func containerImages(root *manifest.Node) map[string]image {
	found := map[string]image{}
	root.Walk(func(node *manifest.Node) {
		for _, container := range slices.Concat(node.Get("containers").Elements(),
			node.Get("initContainers").Elements()) {
			if text := container.Get("image").Str(); text != "" {
				found[container.Get("name").Str()] = parseImage(text)
			}
		}
	})
	return found
}

// images returns an entry for each image of the base that becomes one and the same wherever the environment has it.
func images(all []*manifest.Object, items []*Item, overlay *Overlay) *manifest.Node {
	becomes := map[string]map[image]bool{}
	note := func(name string, wanted image) {
		if becomes[name] == nil {
			becomes[name] = map[image]bool{}
		}
		becomes[name][wanted] = true
	}
	for _, object := range all {
		for _, wanted := range containerImages(object.Root) {
			note(wanted.name, wanted)
		}
	}
	changed := map[string]image{}
	for _, item := range items {
		wanted := containerImages(item.Objects[0].Root)
		for container, before := range containerImages(overlay.Bases[item].Object.Root) {
			after, stays := wanted[container]
			if !stays {
				continue
			}
			note(before.name, after)
			if after != before && after.tag+after.digest != "" { // an entry cannot take a tag away
				changed[before.name] = after
			}
		}
	}
	entries := manifest.NewList()
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		if len(becomes[name]) > 1 {
			continue
		}
		after := changed[name]
		if after.name == name {
			after.name = ""
		}
		fields := []manifest.Field{
			textField("name", name),
			textField("newName", after.name),
			textField("newTag", after.tag),
			textField("digest", after.digest),
		}
		isEmpty := func(field manifest.Field) bool { return field.Value.Text == "" }
		entries.Items = append(entries.Items, manifest.NewMap(slices.DeleteFunc(fields, isEmpty)...))
	}
	return entries
}

func hasReplicas(object *manifest.Object) bool {
	return slices.Contains([]string{"Deployment", "ReplicaSet", "ReplicationController", "StatefulSet"}, object.Kind())
}

// replicas returns an entry for each workload with another count than the base's, and a name of its own.
func replicas(all []*manifest.Object, items []*Item, overlay *Overlay) *manifest.Node {
	named := map[string]int{}
	for _, object := range all {
		if hasReplicas(object) {
			named[object.Name()]++
		}
	}
	entries := manifest.NewList()
	for _, item := range items {
		object := item.Objects[0]
		base := overlay.Bases[item].Object
		count := object.Root.Get("spec", "replicas")
		_, isWhole := count.Int()
		if hasReplicas(object) && isWhole && named[object.Name()] == 1 && base.Name() == object.Name() &&
			!count.Equal(base.Root.Get("spec", "replicas")) {
			entry := manifest.NewMap(textField("name", object.Name()), manifest.Field{Key: "count", Value: count})
			entries.Items = append(entries.Items, entry)
		}
	}
	return entries
}
