package tree

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render/kustomize"
)

// folderFor returns the folder of a source's files, the stem of their name if they go into one file, and the cluster
// that the folder is for.
func (p *Plan) folderFor(source *Source, place string, byCluster map[string][]entry) (dir, stem, own string) {
	if p.planner.Layout == project.FilePerSource {
		stem = path.Base(place)
		if stem == "." {
			stem = "main"
		}
		shared := p.names.folder(path.Dir(place))
		own = p.ownCluster(source, path.Dir(place), byCluster)
		if !source.OwnFolder || len(byCluster) == 1 && byCluster[own] != nil && p.fits(shared, byCluster[own]) {
			return shared, stem, own
		}
	}
	own = p.ownCluster(source, place, byCluster)
	if !source.OwnFolder {
		return p.names.folder(place), stem, own
	}
	return p.freeFolder(place, byCluster[own]), stem, own
}

// freeFolder returns a folder, numbered if need be, whose kustomization can list all the entries.
func (p *Plan) freeFolder(place string, entries []entry) string {
	dir := p.names.folder(place)
	for number := 2; !p.fits(dir, entries); number++ {
		dir = p.names.folder(
			path.Join(path.Dir(place), cmp.Or(strings.Trim(path.Base(place), "."), "main")+"-"+strconv.Itoa(number)),
		)
	}
	return dir
}

func (p *Plan) fits(dir string, entries []entry) bool {
	name, isSettled := p.clusterAt(dir)
	content := p.inFolder[cmp.Or(dir, ".")]
	return !isSettled || !slices.ContainsFunc(entries, func(e entry) bool {
		return e.Cluster != name || content != nil && content.ids[e.id]
	})
}

func stemOf(object *manifest.Object) string {
	generated := strings.TrimSuffix(object.Root.Get("metadata", "generateName").Str(), "-")
	name := cmp.Or(secret.Identity(object).Name, generated, "unnamed")
	return strings.ToLower(object.Kind()) + "-" + name
}

func (p *Plan) layApart(source, dir string, entries []entry) {
	firstNamespace := map[string]string{}
	spread := map[string]bool{}
	for _, e := range entries {
		stem := stemOf(e.Object)
		if first, seen := firstNamespace[stem]; !seen {
			firstNamespace[stem] = e.Namespace()
		} else if first != e.Namespace() {
			spread[stem] = true
		}
	}
	own := map[string]bool{}
	for _, e := range entries {
		stem := stemOf(e.Object)
		if spread[stem] && e.Namespace() != "" {
			stem += "." + secret.Identity(e.Object).Namespace
		}
		p.add(&File{Path: p.names.file(dir, stem, yamlExtension), Source: source, Unlisted: obstacle(e, own)}, e)
	}
}

// layTogether keeps apart what an earlier source has too, so that a kustomization above both can list the rest.
func (p *Plan) layTogether(source, dir, stem string, entries []entry) {
	var main, shared, unlisted []entry
	reason := ""
	own := map[string]bool{}
	for _, e := range p.laySuperseded(source, dir, stem, entries) {
		switch why := obstacle(e, own); {
		case why != "":
			reason = cmp.Or(reason, why)
			unlisted = append(unlisted, e)
		case p.seen[objectKey{e.Cluster, e.id}]:
			shared = append(shared, e)
		default:
			main = append(main, e)
		}
	}
	if len(main) > 0 {
		p.add(&File{Path: p.names.file(dir, stem, yamlExtension), Source: source}, main...)
	}
	if len(shared) > 0 {
		p.add(&File{Path: p.names.file(dir, stem+".shared", yamlExtension), Source: source}, shared...)
	}
	if len(unlisted) > 0 {
		p.add(
			&File{Path: p.names.file(dir, stem+".unlisted", yamlExtension), Source: source, Unlisted: reason},
			unlisted...)
	}
}

// laySuperseded gives those entries a file of their own, and returns the rest.
func (p *Plan) laySuperseded(source, dir, stem string, entries []entry) (rest []entry) {
	var superseded []entry
	for _, e := range entries {
		if e.superseded {
			superseded = append(superseded, e)
		} else {
			rest = append(rest, e)
		}
	}
	if len(superseded) > 0 {
		p.add(&File{Path: p.names.file(dir, stem+".superseded", yamlExtension), Source: source}, superseded...)
	}
	return rest
}

// obstacle says why no kustomization can list an object, or returns "". Own has the source's objects so far.
func obstacle(e entry, own map[string]bool) string {
	switch {
	case e.Name() == "":
		return "an object has no name"
	case e.StaticPod:
		return "it is a static pod, which the kubelet reads from a file"
	case kustomize.IsLocalConfig(e.Object):
		return LocalConfig
	case own[e.id]:
		return "its source gives an object twice"
	}
	own[e.id] = true
	return ""
}

// LocalConfig is the reason why no kustomization lists an object that is marked as input to kustomize.
const LocalConfig = "kustomize builds no object with the annotation " + kustomize.LocalConfigAnnotation

// header names a file's source and, if that has many files, the one that wrote its object. It has no line number,
// which would change with every edit.
func (p *Plan) header(source string, entries []entry) []byte {
	text := source
	if len(entries) == 1 && p.planner.NameFile != nil {
		if file := p.planner.NameFile(entries[0].Range(nil).File); file != "" && file != source {
			text = strings.TrimPrefix(text+", in "+file, "., in ")
		}
	}
	return manifest.AppendComment(nil, "Source: "+text)
}

func (p *Plan) add(file *File, entries ...entry) {
	file.header = p.header(file.Source, entries)
	file.content = slices.Clone(file.header)
	for i, e := range entries {
		if i > 0 {
			file.content = append(file.content, "---\n"...)
		}
		file.content = manifest.AppendObjectYAML(file.content, e.Object)
		file.objects = append(file.objects, e.Object)
		file.Objects = append(file.Objects, e.id)
		file.Steps = append(file.Steps, e.Step)
		file.Cluster = e.Cluster
		file.Private = file.Private || secret.Holds(e.Root)
		file.notePolicy(e.id, e.Policy)
		file.notePatches(e.id, p.patches[e.Object])
		if e.handedOver {
			file.HandedOver = append(file.HandedOver, e.id)
		}
	}
	if strings.Join(file.Steps, "") == "" {
		file.Steps = nil
	}
	if file.Private {
		file.content = sealed(file.content)
	} else {
		file.Digest = digest(file.content)
	}
	p.record(file)
}
