package overlay

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// share pairs the items of the environments, and makes the base of those that all have.
func (s *splitter) share(layers *Layers) {
	names := newNames()
	taken := map[manifest.Identity]bool{}
	for _, fixed := range s.Fixed {
		names.take(fixed.Path)
		taken[fixed.Object.Identity()] = true
		layers.Base = append(layers.Base, fixed)
	}
	for i, environment := range s.Environments {
		s.pairWithFixed(environment, layers.Overlays[i])
	}
	if s.Closed {
		return
	}
	byPath := func(item *Item) string { return item.Path }
	byIdentity := func(item *Item) string { return item.Objects[0].String() }
	// A step that makes one object of a kind makes the same one everywhere, whatever its name is.
	byStep := func(item *Item) string { return item.Objects[0].Step }
	for _, key := range []func(*Item) string{byPath, byIdentity, byStep} {
		for _, group := range s.groups(layers, key) {
			object := s.common(group)
			if taken[object.Identity()] {
				continue
			}
			taken[object.Identity()] = true
			shared := &Shared{Path: names.free(group[0].Path, ""), Object: object, From: group[0]}
			shared.Text = manifest.AppendObjectYAML(slices.Clone(group[0].Header), object)
			layers.Base = append(layers.Base, shared)
			for i, item := range group {
				layers.Overlays[i].Bases[item] = shared
			}
		}
	}
	slices.SortFunc(layers.Base, func(a, b *Shared) int { return strings.Compare(a.Path, b.Path) })
}

func (s *splitter) mayShare(item *Item) bool {
	return s.means.sharing && item.Shareable && !s.apart[item] && len(item.Objects) == 1 &&
		buildsAsWritten(item.Objects[0])
}

func (s *splitter) mayPair(a, b *manifest.Object) bool {
	return a.APIVersion() == b.APIVersion() && a.Kind() == b.Kind() && (s.means.settings || a.Name() == b.Name())
}

func (s *splitter) pairWithFixed(environment *Environment, overlay *Overlay) {
	free := map[string]*Shared{}
	for _, fixed := range s.Fixed {
		free[fixed.Path] = fixed
	}
	for _, key := range []func(*Item) string{
		func(item *Item) string { return item.EarlierBase },
		func(item *Item) string { return item.Path },
	} {
		for _, item := range environment.Items {
			fixed := free[key(item)]
			if fixed != nil && overlay.Bases[item] == nil && s.mayShare(item) &&
				s.mayPair(fixed.Object, item.Objects[0]) {
				overlay.Bases[item] = fixed
				delete(free, fixed.Path)
			}
		}
	}
}

// groups returns the items that are not yet paired, and of which each environment has exactly one with a key.
func (s *splitter) groups(layers *Layers, keyOf func(*Item) string) [][]*Item {
	type key struct{ kind, text string }
	var order []key
	found := map[key][]*Item{}
	spoiled := map[key]bool{}
	for i, environment := range s.Environments {
		for _, item := range environment.Items {
			if layers.Overlays[i].Bases[item] != nil || !s.mayShare(item) || keyOf(item) == "" {
				continue
			}
			k := key{item.Objects[0].Kind(), keyOf(item)}
			if found[k] == nil {
				order = append(order, k)
			}
			found[k] = append(found[k], item)
			spoiled[k] = spoiled[k] || len(found[k]) != i+1 || !s.mayPair(found[k][0].Objects[0], item.Objects[0])
		}
	}
	var groups [][]*Item
	for _, k := range order {
		if !spoiled[k] && len(found[k]) == len(s.Environments) {
			groups = append(groups, found[k])
		}
	}
	return groups
}

// common returns the object for the base. It has the identity of the first, which no other object there has.
func (s *splitter) common(group []*Item) *manifest.Object {
	first := group[0].Objects[0]
	object := *first
	object.Comments = map[render.Range]manifest.Comment{}
	var roots []*manifest.Node
	for _, item := range group {
		roots = append(roots, item.Objects[0].Root)
		maps.Copy(object.Comments, item.Objects[0].Comments)
	}
	object.Root = commonNode(roots, "")
	metadata := cmp.Or(object.Root.Get("metadata"), manifest.NewMap())
	object.Root.Set("metadata", metadata)
	metadata.Set("name", first.Root.Get("metadata", "name").Clone())
	if namespace := first.Root.Get("metadata", "namespace"); namespace != nil && !s.means.namespace {
		metadata.Set("namespace", namespace.Clone())
	} else {
		metadata.Delete("namespace")
	}
	orderLike(object.Root, first.Root)
	orderLike(metadata, first.Root.Get("metadata"))
	if len(metadata.Get("annotations").Entries()) == 0 {
		metadata.Delete("annotations") // kustomize would drop it
	}
	return &object
}

// orderLike puts the keys of a map in the order of another's, and those that the other lacks last.
func orderLike(node, model *manifest.Node) {
	place := func(field manifest.Field) uint {
		return uint(slices.IndexFunc(model.Fields, func(other manifest.Field) bool { return other.Key == field.Key }))
	}
	slices.SortStableFunc(node.Fields, func(a, b manifest.Field) int { return cmp.Compare(place(a), place(b)) })
}

// commonNode returns what more than half of the environments have in one place, or nil. Absent nodes are nil.
func commonNode(nodes []*manifest.Node, key string) *manifest.Node {
	present := slices.DeleteFunc(slices.Clone(nodes), func(node *manifest.Node) bool { return node == nil })
	isMost := func(count int) bool { return 2*count > len(nodes) }
	if !isMost(len(present)) {
		return nil
	}
	for _, node := range present {
		if isMost(countFunc(present, node.Equal)) {
			return node.Clone()
		}
	}
	first := present[0]
	switch {
	case countFunc(present, func(node *manifest.Node) bool { return node.Kind == first.Kind }) < len(present):
		return nil
	case first.Kind == manifest.Map:
		return commonMap(nodes, first)
	case first.Kind == manifest.List:
		return commonList(nodes, present)
	case key == "image": // kustomize finds an image by its name
		return first.Clone()
	}
	return nil
}

func commonMap(nodes []*manifest.Node, first *manifest.Node) *manifest.Node {
	common := manifest.NewMap().At(first.Range())
	finders := make([]func(string) *manifest.Node, len(nodes))
	for i, node := range nodes {
		finders[i] = node.Finder()
	}
	seen := map[string]bool{}
	for _, node := range nodes {
		for _, field := range node.Entries() {
			if seen[field.Key] {
				continue
			}
			seen[field.Key] = true
			values := make([]*manifest.Node, len(nodes))
			for i, find := range finders {
				values[i] = find(field.Key)
			}
			if value := commonNode(values, field.Key); value != nil {
				common.Fields = append(common.Fields, manifest.Field{Key: field.Key, Value: value})
			}
		}
	}
	if len(common.Fields) == 0 {
		return nil
	}
	return common
}

// commonList lines items up by name, or by place if all lists are as long. Of other lists it keeps those of the
// first's items that most have.
func commonList(nodes, present []*manifest.Node) *manifest.Node {
	first := present[0]
	named := !slices.ContainsFunc(present, func(list *manifest.Node) bool { return indexBy(list, nameKeys) == nil })
	sameLength := !slices.ContainsFunc(present, func(list *manifest.Node) bool {
		return len(list.Items) != len(first.Items)
	})
	indexes := make([]map[string]int, len(nodes))
	for i, list := range nodes {
		indexes[i] = indexBy(list, nameKeys)
	}
	common := manifest.NewList().At(first.Range())
	for place, item := range first.Items {
		twins := make([]*manifest.Node, len(nodes))
		for i, list := range nodes {
			switch at, found := indexes[i][keyOf(item, nameKeys)]; {
			case list == nil:
			case named && found:
				twins[i] = list.Items[at]
			case named:
			case sameLength:
				twins[i] = list.Items[place]
			case slices.ContainsFunc(list.Items, item.Equal):
				twins[i] = item
			}
		}
		if value := commonNode(twins, ""); value != nil {
			common.Items = append(common.Items, value)
		}
	}
	if len(common.Items) == 0 {
		return nil
	}
	return common
}

func countFunc(nodes []*manifest.Node, matches func(*manifest.Node) bool) (count int) {
	for _, node := range nodes {
		if matches(node) {
			count++
		}
	}
	return count
}

var nameKeys = []string{"name"}

// keyOf returns what tells an item from the others of its list, or "" if it lacks the first of the keys.
func keyOf(item *manifest.Node, keys []string) string {
	var text []byte
	for _, key := range keys {
		if value := item.Get(key); value != nil {
			text = manifest.AppendJSON(append(text, key...), value)
		} else if text == nil {
			return ""
		}
	}
	return string(text)
}

// indexBy returns the places of a list's items by their keys, or nil unless each has its own.
func indexBy(list *manifest.Node, keys []string) map[string]int {
	index := map[string]int{}
	for place, item := range list.Elements() {
		key := keyOf(item, keys)
		if _, repeats := index[key]; repeats || key == "" {
			return nil
		}
		index[key] = place
	}
	return index
}

// names hands out paths of YAML files that differ even on a disk that ignores case.
type names map[string]bool

func newNames(taken ...string) names {
	n := names{}
	for _, path := range taken {
		n.take(path)
	}
	return n
}

func (n names) take(path string) { n[strings.ToLower(path)] = true }

func (n names) free(like, suffix string) string {
	stem := strings.TrimSuffix(like, ".yaml") + suffix
	path := stem + ".yaml"
	for number := 2; n[strings.ToLower(path)]; number++ {
		path = stem + "-" + strconv.Itoa(number) + ".yaml"
	}
	n.take(path)
	return path
}
