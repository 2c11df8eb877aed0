package tree

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Source is what one source yields.
type Source struct {
	// Name identifies the source from one run to the next.
	Name string
	// Place is the relative path, with slashes, that its files mirror.
	Place   string
	Folder  bool
	Objects []*manifest.Object
}

// Planner has what a plan depends on besides the sources.
type Planner struct {
	Settings
	Home    string
	Earlier *Index
	// Keep reports whether the earlier files of a source that is not in the plan stay.
	Keep func(source string) bool
	// Namespaced reports whether an object lives in a namespace.
	Namespaced func(*manifest.Object) bool
	// HoldsSecret reports whether a text has a vault or sensitive value in it.
	HoldsSecret func(text string) bool
}

// Plan is the state that a folder is to have.
type Plan struct {
	// Files are in order of path.
	Files []*File
	// Objects has what the files that are written hold, and Omitted the Secrets that are left out.
	Objects, Omitted []*manifest.Object

	planner Planner
	names   *names
	// listed has the file that holds each object for kustomize.
	listed map[string]string
	// states is about the source that is being laid out.
	states states
}

// Lay plans the files of the sources.
func (p Planner) Lay(sources []Source) *Plan {
	plan := &Plan{planner: p, names: newNames(), listed: map[string]string{}}
	for _, file := range p.Earlier.Files {
		if file.Source != "" && p.Keep(file.Source) {
			plan.names.reserve(file.Path)
			plan.record(new(*file))
		}
	}
	for _, source := range sources {
		plan.lay(source)
	}
	plan.Files = append(plan.Files, kustomizations(plan.Files)...)
	slices.SortFunc(plan.Files, byPath)
	return plan
}

func byPath(a, b *File) int { return cmp.Compare(a.Path, b.Path) }

// Stays reports whether the file is one of an earlier run that is left as it is.
func (f *File) Stays() bool { return f.content == nil }

// Content returns the text of a file that does not stay.
func (f *File) Content() string { return string(f.content) }

// Rank orders files as [Plan.Objects] has their objects.
func (f *File) Rank() int { return f.rank }

func (p *Plan) record(file *File) {
	file.rank = len(p.Files)
	p.Files = append(p.Files, file)
	if file.Unlisted == "" {
		for _, id := range file.Objects {
			p.listed[id] = file.Path
		}
	}
}

func (p *Plan) lay(source Source) {
	var objects, omitted []*manifest.Object
	for _, object := range source.Objects {
		if p.planner.Secrets == OmitSecrets && hasSecretValues(object) {
			omitted = append(omitted, object)
		} else {
			objects = append(objects, object)
		}
	}
	p.Objects, p.Omitted = append(p.Objects, objects...), append(p.Omitted, omitted...)
	if len(objects) == 0 {
		return
	}
	p.states = statesOf(objects, p.identity)
	place := source.Place
	if !source.Folder {
		place = withoutExtensions(place)
	}
	var dir, removedStem string
	if p.planner.Layout == PerSource {
		stem := path.Base(place)
		if stem == "." {
			stem = "main"
		}
		dir, removedStem = p.names.folder(path.Dir(place)), stem+"."
		p.layTogether(source.Name, dir, stem, objects)
	} else {
		dir = p.names.folder(place)
		p.layApart(source.Name, dir, objects)
	}
	if text := removedBlocks(source.Name, objects, omitted); text != nil {
		name := p.names.file(dir, removedStem+"removed", removedExtension)
		p.record(&File{Path: name, Source: source.Name, Digest: digest(text), content: text})
	}
}

func (p *Plan) layApart(source, dir string, objects []*manifest.Object) {
	stemOf := func(object *manifest.Object) string {
		name := cmp.Or(object.Name(), strings.TrimSuffix(object.Root.Get("metadata", "generateName").Str(), "-"), "unnamed")
		return strings.ToLower(object.Kind()) + "-" + name
	}
	firstNamespace, spread := map[string]string{}, map[string]bool{}
	for _, object := range objects {
		stem := stemOf(object)
		if first, seen := firstNamespace[stem]; !seen {
			firstNamespace[stem] = object.Namespace()
		} else if first != object.Namespace() {
			spread[stem] = true
		}
	}
	for _, object := range objects {
		stem := stemOf(object)
		if spread[stem] && object.Namespace() != "" {
			stem += "." + object.Namespace()
		}
		p.add(&File{Path: p.names.file(dir, stem, yamlExtension), Source: source, Unlisted: p.obstacle(object)}, object)
	}
}

func (p *Plan) layTogether(source, dir, stem string, objects []*manifest.Object) {
	main, apart := &File{Path: p.names.file(dir, stem, yamlExtension), Source: source}, &File{Source: source}
	var listed, unlisted []*manifest.Object
	for _, object := range objects {
		if obstacle := p.obstacle(object); obstacle != "" {
			if unlisted = append(unlisted, object); apart.Unlisted == "" || obstacle == Patch || obstacle == Superseded && apart.Unlisted != Patch {
				apart.Unlisted = obstacle
			}
		} else {
			listed, p.listed[p.identity(object)] = append(listed, object), main.Path
		}
	}
	if len(listed) > 0 {
		p.add(main, listed...)
	}
	if len(unlisted) > 0 {
		apart.Path = p.names.file(dir, stem+".unlisted", yamlExtension)
		p.add(apart, unlisted...)
	}
}

func (p *Plan) add(file *File, objects ...*manifest.Object) {
	for i, object := range objects {
		if i > 0 {
			file.content = append(file.content, "---\n"...)
		}
		file.content = manifest.AppendYAML(file.content, object.Root)
		file.Objects = append(file.Objects, p.identity(object))
		file.Private = file.Private || hasSecretValues(object) || p.holdsSecret(object.Root)
	}
	file.Private = file.Private || p.planner.HoldsSecret(string(file.content))
	file.Digest = digest(file.content)
	p.record(file)
}

// holdsSecret looks at the values themselves, since a file may spell them with escapes.
func (p *Plan) holdsSecret(node *manifest.Node) bool {
	return node.Text != "" && p.planner.HoldsSecret(node.Text) || slices.ContainsFunc(node.Items, p.holdsSecret) ||
		slices.ContainsFunc(node.Fields, func(field manifest.Field) bool { return p.planner.HoldsSecret(field.Key) || p.holdsSecret(field.Value) })
}

// identity is the same for two objects that kustomize, or the server, takes for one.
func (p *Plan) identity(object *manifest.Object) string {
	kind := strings.TrimSuffix(object.Kind()+"."+object.Group(), ".")
	if !p.planner.Namespaced(object) {
		return kind + "/" + object.Name()
	}
	return kind + "/" + cmp.Or(object.Namespace(), "default") + "/" + object.Name()
}

// obstacle says why a kustomization cannot list an object, or returns "".
func (p *Plan) obstacle(object *manifest.Object) string {
	if object.Name() == "" {
		return "an object has no name"
	}
	id := p.identity(object)
	if reason := p.states.leftOut(id, object); reason != "" {
		return reason
	}
	if first, repeats := p.listed[id]; repeats {
		return "an object repeats one in " + first
	}
	return ""
}

func hasSecretValues(object *manifest.Object) bool {
	lastApplied := object.Root.Get("metadata", "annotations", manifest.LastApplied)
	return object.IsSecret() && (len(object.Root.Get("data").Entries())+len(object.Root.Get("stringData").Entries()) > 0 || lastApplied != nil)
}
