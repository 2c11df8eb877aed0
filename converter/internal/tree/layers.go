package tree

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/overlay"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// Layering turns the plans of some environments, each made as if for full copies, into one of a base and overlays.
//
// What a plan leaves as it is stays so here: a copy in its overlay, or the file in the base and the patch on it.
// While any overlay on disk has no plan, the whole base stays.
type Layering struct {
	// Dir is the folder that has the base and the overlays.
	Dir     string
	Target  string
	Earlier *Index
	// Plans are by environment.
	Plans map[string]*Plan
	// Committed returns what an environment's overlay on disk builds.
	Committed func(environment string) ([]*manifest.Object, error)
	NewBudget func() *budget.Budget
}

type layerer struct {
	Layering
	plan    *Plan
	request overlay.Request
	earlier map[string]*File
	// items has the item of each file that an environment's top kustomization builds.
	items map[*File]*overlay.Item
	// committed has the objects on disk, by environment and identity.
	committed map[string]map[string]*manifest.Object
}

// Lay returns the plan of the whole folder. It notes in each file of the environments' plans where it went.
func (l Layering) Lay() (*Plan, error) {
	names := slices.Sorted(maps.Keys(l.Plans))
	r := &layerer{
		Layering:  l,
		plan:      &Plan{target: l.Target, environments: map[string]*Index{}},
		request:   overlay.Request{NewBudget: l.NewBudget},
		earlier:   map[string]*File{},
		items:     map[*File]*overlay.Item{},
		committed: map[string]map[string]*manifest.Object{},
	}
	r.plan.planner = Planner{Settings: Settings{Layout: project.Overlays}, Earlier: l.Earlier}
	for _, file := range l.Earlier.Files {
		r.earlier[file.Path] = file
	}
	if err := r.keepUnplanned(); err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := r.addEnvironment(name); err != nil {
			return nil, err
		}
	}
	layers, err := overlay.Split(r.request)
	if err != nil {
		return nil, err
	}
	r.addBase(layers.Base)
	for i, name := range names {
		r.addOverlay(name, layers.Overlays[i])
	}
	slices.SortFunc(r.plan.Files, byPath)
	return r.plan, nil
}

// read returns a file under a folder, or nil.
func read(dir, name string) []byte {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	content, _ := readRegular(root, name)
	return content
}

// keepUnplanned leaves the overlays of other environments as they are, unless a person has deleted them.
func (r *layerer) keepUnplanned() error {
	for name, recorded := range r.Earlier.Environments {
		dir := overlay.Folder(name)
		if _, err := os.Lstat(filepath.Join(r.Dir, dir)); r.Plans[name] != nil || err != nil {
			continue
		}
		r.plan.environments[name] = recorded
		r.request.Closed = true
		for _, file := range r.Earlier.Files {
			if strings.HasPrefix(file.Path, dir+"/") {
				r.stay(file.Path)
			}
		}
	}
	for _, file := range r.Earlier.Files {
		if name, inBase := strings.CutPrefix(file.Path, overlay.BaseFolder+"/"); inBase && r.request.Closed {
			if err := r.fix(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// stay plans that an earlier file is left as it is, and reports whether the index has it.
func (r *layerer) stay(name string) bool {
	file := r.earlier[name]
	if file != nil {
		r.plan.Files = append(r.plan.Files, new(*file))
	}
	return file != nil
}

// fix keeps a file of the base as it is on disk.
func (r *layerer) fix(name string) error {
	whole := path.Join(overlay.BaseFolder, name)
	if slices.ContainsFunc(r.request.Fixed, func(fixed *overlay.Shared) bool { return fixed.Path == name }) {
		return nil
	}
	if known := r.stay(whole); known && name == kustomizationName {
		return nil
	}
	text := read(r.Dir, whole)
	objects := r.parse(text)
	if len(objects) != 1 || r.earlier[whole] == nil {
		return fmt.Errorf("%s must stay for an overlay that this run does not write anew, and is not one object", whole)
	}
	r.request.Fixed = append(r.request.Fixed, &overlay.Shared{Path: name, Text: text, Object: objects[0]})
	return nil
}

func (r *layerer) parse(text []byte) []*manifest.Object {
	objects, _ := manifest.Read(r.NewBudget(), rendered.FromFile("", string(text))) // the build says what is wrong
	return objects
}

func (r *layerer) addEnvironment(name string) error {
	plan := r.Plans[name]
	earlier := plan.planner.Earlier
	environment := &overlay.Environment{Name: name, Notes: plan.notes}
	r.request.Environments = append(r.request.Environments, environment)
	earlierBase := map[string]string{}
	for _, file := range earlier.Files {
		earlierBase[file.Path] = file.Base
	}
	for _, file := range plan.Files {
		environment.Taken = append(environment.Taken, file.Path)
		if file.Stays() && earlier.AdoptedFrom != "" {
			file.adopted = read(earlier.AdoptedFrom, file.Path)
		}
	}
	for _, file := range plan.atTop {
		item := &overlay.Item{
			Path:        file.Path,
			Header:      file.header,
			Text:        file.content,
			Objects:     file.objects,
			Shareable:   !file.Private,
			EarlierBase: earlierBase[file.Path],
		}
		if file.Stays() {
			if err := r.fillFromDisk(name, file, item); err != nil {
				return err
			}
		}
		r.items[file] = item
		environment.Items = append(environment.Items, item)
	}
	for _, file := range plan.Files {
		// A file that another source now repeats leaves the build, and with it the base.
		if file.Base != "" && r.items[file] == nil {
			item := &overlay.Item{}
			if err := r.fillFromDisk(name, file, item); err != nil {
				return err
			}
			file.adopted = item.Text
		}
	}
	return nil
}

// fillFromDisk makes the item of a file that stays build what it builds now.
func (r *layerer) fillFromDisk(name string, file *File, item *overlay.Item) error {
	dir := overlay.Folder(name)
	if file.Base == "" {
		item.Shareable = false
		item.Text = file.adopted
		if file.adopted == nil {
			item.Text = read(r.Dir, path.Join(dir, file.Path))
		}
		item.Objects = r.parse(item.Text)
		return nil
	}
	if r.committed[name] == nil {
		objects, err := r.Committed(name)
		if err != nil {
			return err
		}
		r.committed[name] = map[string]*manifest.Object{}
		for _, object := range slices.Backward(objects) {
			r.committed[name][r.Plans[name].Identity(object)] = object
		}
	}
	object := r.committed[name][strings.Join(file.Objects, "")]
	if object == nil {
		return fmt.Errorf("%s is to keep the object of %s, and no longer builds it", dir, path.Join(dir, file.Location()))
	}
	item.Header = manifest.AppendComment(nil, "Source: "+file.Source)
	item.Text = manifest.AppendYAML(slices.Clone(item.Header), object.Root)
	item.Objects = []*manifest.Object{object}
	item.Shareable = !object.IsSecret()
	if patch := path.Join(dir, file.Patch); file.Patch != "" && r.earlier[patch] != nil {
		item.EarlierPatch = &overlay.Patch{Path: file.Patch, Text: read(r.Dir, patch)}
	}
	return r.fix(file.Base)
}

func (r *layerer) write(file File, name string, content []byte) {
	file.Path = name
	file.content = content
	file.Base = ""
	file.Patch = ""
	file.Replaces = ""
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
	recorded := &Index{Settings: plan.planner.Settings, Home: plan.planner.Home, Gaps: plan.Gaps, Files: []*File{}}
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
		r.write(File{Cluster: root.Cluster}, path.Join(dir, root.Path, kustomizationName), overlay.Kustomization(resources, nil))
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
		return !strings.HasSuffix(s.planned.Path, removedExtension) && (s.earlier == nil || s.earlier.Digest != s.planned.Digest)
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
