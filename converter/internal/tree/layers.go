package tree

import (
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
	// committed has the objects on disk, by environment.
	committed map[string]map[objectKey]*manifest.Object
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
		committed: map[string]map[objectKey]*manifest.Object{},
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
		r.committed[name] = map[objectKey]*manifest.Object{}
		for _, object := range slices.Backward(objects) {
			r.committed[name][objectKey{object.Cluster, r.Plans[name].Identity(object)}] = object
		}
	}
	object := r.committed[name][objectKey{file.Cluster, strings.Join(file.Objects, "")}]
	if object == nil {
		return fmt.Errorf("%s is to keep the object of %s, and no longer builds it", dir,
			path.Join(dir, file.Location()))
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
