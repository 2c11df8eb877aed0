package tree

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/overlay"
)

func (r *layerer) write(file File, name string, content []byte) {
	file.Path = name
	file.content = content
	file.Base = ""
	file.Patch = ""
	file.Replaces = ""
	file.Policies = nil // the environment's entry has them
	file.Patches = nil
	if !file.Private {
		file.Digest = digest(content)
	}
	r.plan.Files = append(r.plan.Files, &file)
}

func (r *layerer) addBase(base []*overlay.Shared) {
	sources := map[*overlay.Item]string{}
	for file, item := range r.items {
		sources[item] = file.Source
	}
	for _, shared := range base {
		if shared.From != nil {
			r.write(File{Source: sources[shared.From]}, path.Join(overlay.BaseFolder, shared.Path), shared.Text)
		}
	}
	if !r.request.Closed {
		r.write(File{}, path.Join(overlay.BaseFolder, kustomizationName), overlay.BaseKustomization(base))
	}
}

func (r *layerer) addOverlay(name string, layer *overlay.Overlay) {
	dir := overlay.Folder(name)
	plan := r.Plans[name]
	recorded := new(plan.head())
	recorded.Files = []*File{}
	r.plan.environments[name] = recorded
	rooted := map[*File]bool{}
	topCluster := ""
	for _, root := range plan.roots {
		var resources []string
		for _, file := range root.files {
			rooted[file] = true
			resources = append(resources, strings.TrimPrefix(file.Path, root.Path+"/"))
		}
		if root.Path == "." {
			topCluster = root.Cluster
			continue
		}
		slices.Sort(resources)
		r.write(File{Cluster: root.Cluster}, path.Join(dir, root.Path, kustomizationName),
			overlay.Kustomization(resources, nil))
	}
	for folder, text := range layer.Kustomizations {
		r.write(File{Cluster: topCluster}, path.Join(dir, folder, kustomizationName), text)
	}
	for _, file := range plan.Files {
		if file.Source == "" {
			continue
		}
		own := *file
		if !rooted[file] && len(file.Objects) > 0 {
			own.Unlisted = cmp.Or(own.Unlisted, RepeatsObject)
		}
		r.place(file, own, dir, layer)
		entry := *file
		entry.Digest = ""
		entry.Replaces = ""
		recorded.Files = append(recorded.Files, &entry)
	}
}

// place plans the files on disk for one of an environment's. Own is its entry, should it be a full copy.
func (r *layerer) place(file *File, own File, dir string, layer *overlay.Overlay) {
	item := r.items[file]
	wasShared := file.Base != ""
	file.Base = ""
	file.Patch = ""
	name := path.Join(dir, file.Path)
	switch shared := layer.Bases[item]; {
	case shared != nil:
		file.Base = shared.Path
	case file.adopted != nil:
		r.write(own, name, file.adopted)
	case wasShared:
		r.write(own, name, item.Text)
	case file.Stays():
		r.stay(name)
	default:
		r.write(own, name, file.content)
	}
	if patch := layer.Patches[item]; patch != nil {
		file.Patch = patch.Path
		if patch == item.EarlierPatch {
			r.stay(path.Join(dir, patch.Path))
		} else {
			r.write(File{Source: file.Source}, path.Join(dir, patch.Path), patch.Text)
		}
	}
}

// wouldMixLayers reports whether a file that a person made or edited keeps the run from changing a part of the base
// or of an overlay. The other parts would then no longer fit it, so none may change.
func wouldMixLayers(slots []slot) bool {
	return slices.ContainsFunc(slots, func(s slot) bool {
		switch {
		case !s.isEdited():
			return false
		case s.planned == nil:
			return true
		case s.planned.Stays() || s.present.equals(s.planned.content) || len(s.planned.Objects) > 0:
			return false // only a full copy has Objects, and no other file depends on it
		}
		return !s.planned.IsRemovedBlocks() &&
			(s.earlier == nil || s.earlier.Digest != s.planned.Digest)
	})
}

// halted returns the operations of a run that may change nothing.
func halted(slots []slot) *operations {
	o := &operations{halted: true}
	for _, s := range slots {
		switch {
		case s.planned == nil && s.present.exists:
			o.Spared = append(o.Spared, s.earlier.Path)
		case s.planned == nil || s.planned.Stays():
		case s.present.equals(s.planned.content):
			o.Unchanged = append(o.Unchanged, s.planned.Path)
		default:
			o.Blocked = append(o.Blocked, s.planned.Path)
		}
		if s.isEdited() && (s.planned == nil || !s.planned.Stays() && !s.present.equals(s.planned.content)) {
			o.Halting = append(o.Halting, s.path())
		}
	}
	return o
}
