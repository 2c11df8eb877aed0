package overlay

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/kustomize"
)

// build runs kustomize on a folder of some files, which are by their relative paths.
func (s *splitter) build(files map[string][]byte, dir string) ([]*manifest.Object, error) {
	top, _ := filepath.Abs(string(filepath.Separator))
	memory := map[string]*rendered.Document{}
	for name, text := range files {
		memory[filepath.Join(top, "layers", name)] = rendered.FromFile(name, string(text))
	}
	options := kustomize.Options{Memory: memory, Unsorted: true}
	result := kustomize.Build(s.NewBudget(), options, filepath.Join(top, "layers", dir))
	return result.Objects, result.Err()
}

// buildsAsWritten reports whether kustomize leaves an object alone. It has its own ways with annotations.
func buildsAsWritten(object *manifest.Object) bool {
	annotations := object.Root.Get("metadata", "annotations")
	isSpecial := func(field manifest.Field) bool {
		return field.Value.Kind != manifest.String || strings.Contains(field.Key, "config.k")
	}
	return annotations == nil || len(annotations.Fields) > 0 && !slices.ContainsFunc(annotations.Fields, isSpecial)
}

// withSettings returns, for each item, what the settings alone make of its file in the base.
func (s *splitter) withSettings(
	items []*Item,
	overlay *Overlay,
	settings []manifest.Field,
) ([]*manifest.Object, error) {
	var objects []*manifest.Object
	var paths []string
	files := map[string][]byte{}
	for _, item := range items {
		shared := overlay.Bases[item]
		objects = append(objects, shared.Object)
		paths = append(paths, shared.Path)
		files[shared.Path] = shared.Text
	}
	if len(settings) == 0 {
		return objects, nil
	}
	files[kustomize.FileName] = Kustomization(paths, settings)
	objects, err := s.build(files, ".")
	if err == nil && len(objects) != len(items) {
		err = fmt.Errorf("kustomize builds %d of the base's %d objects", len(objects), len(items))
	}
	return objects, err
}

// patchFor returns the most readable patch that makes an item's object from start, which is the base's with the
// settings. It is nil if none is needed.
func (s *splitter) patchFor(
	item *Item,
	shared *Shared,
	start *manifest.Object,
	settings []manifest.Field,
) (*Patch, bool) {
	want := item.Objects[0]
	if earlier := item.EarlierPatch; earlier != nil {
		if s.gives(shared.Object, earlier.Text, settingsOf(want, settings), want) {
			return earlier, true
		}
	}
	if start.Root.Equal(want.Root) {
		return nil, true
	}
	withHeader := func(text []byte) *Patch {
		patch := &Patch{Text: append(slices.Clone(item.Header), text...)}
		if item.EarlierPatch != nil {
			patch.Path = item.EarlierPatch.Path
		}
		return patch
	}
	var ops operations
	ops.change(start.Root, want.Root, "")
	// A merge patch reads like the object and survives changes of the base, which is worth some lines.
	const worth = 12
	for _, ordered := range []bool{false, true} {
		body := merger{object: want, ordered: ordered}.changes(start.Root, want.Root, nil)
		trial := manifest.AppendYAML(nil, withIdentity(start, body))
		isShort := lineCount(trial) <= lineCount(ops.text())+worth
		if isShort && start.Identity() == want.Identity() && s.gives(start, trial, nil, want) {
			return withHeader(manifest.AppendYAML(nil, withIdentity(shared.Object, body))), true
		}
	}
	return withHeader(ops.text()), s.gives(start, ops.text(), nil, want)
}

// settingsOf leaves out the replicas of other objects, which kustomize would miss.
func settingsOf(object *manifest.Object, settings []manifest.Field) []manifest.Field {
	var own []manifest.Field
	for _, field := range settings {
		if field.Key != "replicas" {
			own = append(own, field)
			continue
		}
		entries := slices.DeleteFunc(slices.Clone(field.Value.Items), func(entry *manifest.Node) bool {
			return !hasReplicas(object) || entry.Get("name").Str() != object.Name()
		})
		own = append(own, listField(field.Key, manifest.NewList(entries...))...)
	}
	return own
}

// gives reports whether a patch and some settings make one object from another.
func (s *splitter) gives(start *manifest.Object, patch []byte, settings []manifest.Field, want *manifest.Object) bool {
	entry := patchEntry(&Patch{Path: "patch.yaml", Text: patch}, start)
	objects, err := s.build(map[string][]byte{
		"object.yaml": manifest.AppendYAML(nil, start.Root),
		"patch.yaml":  patch,
		kustomize.FileName: Kustomization([]string{"object.yaml"},
			slices.Concat(settings, listField("patches", manifest.NewList(entry)))),
	}, ".")
	return err == nil && len(objects) == 1 && objects[0].Root.Equal(want.Root)
}

// verify builds an overlay from the very texts that are to be written.
func (s *splitter) verify(base []*Shared, environment *Environment, overlay *Overlay) error {
	dir := Folder(environment.Name)
	files := map[string][]byte{path.Join(BaseFolder, kustomize.FileName): BaseKustomization(base)}
	for _, shared := range base {
		files[path.Join(BaseFolder, shared.Path)] = shared.Text
	}
	for folder, text := range overlay.Kustomizations {
		files[path.Join(dir, folder, kustomize.FileName)] = text
	}
	var wanted []*manifest.Object
	for _, item := range environment.Items {
		objects, err := s.asBuilt(item)
		if err != nil {
			return err
		}
		wanted = append(wanted, objects...)
		if patch := overlay.Patches[item]; patch != nil {
			files[path.Join(dir, patch.Path)] = patch.Text
		} else if overlay.Bases[item] == nil {
			files[path.Join(dir, item.Path)] = item.Text
		}
	}
	objects, err := s.build(files, dir)
	if err != nil {
		return err
	}
	built := map[manifest.Identity]*manifest.Node{}
	for _, object := range objects {
		built[object.Identity()] = object.Root
	}
	for _, want := range wanted {
		if !want.Root.Equal(built[want.Identity()]) {
			return fmt.Errorf("in %s, kustomize does not build %s as its source has it", environment.Name, want)
		}
	}
	if len(objects) != len(wanted) {
		return fmt.Errorf("in %s, kustomize builds %d objects in place of %d", environment.Name, len(objects),
			len(wanted))
	}
	return nil
}

// asBuilt returns an item's objects with what kustomize does to their annotations in any layout.
func (s *splitter) asBuilt(item *Item) ([]*manifest.Object, error) {
	if !slices.ContainsFunc(item.Objects, func(object *manifest.Object) bool { return !buildsAsWritten(object) }) {
		return item.Objects, nil
	}
	files := map[string][]byte{"a.yaml": item.Text, kustomize.FileName: Kustomization([]string{"a.yaml"}, nil)}
	return s.build(files, ".")
}
