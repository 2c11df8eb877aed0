package kustomize

import (
	"cmp"
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// minSecret is the length below which a text is too common to be told from a copy of a secret.
const minSecret = 4

// tracer gives the fields of built objects their source lines and marks. The library tells only which file an object
// came from, so a field leads to the first of that file, a patch and a kustomization that has its value.
type tracer struct {
	scan *scan
	// files has the objects of each file, by resolved path.
	files map[string][]*manifest.Object
	// patches has the strategic merge patches, the last first.
	patches []*manifest.Node
	// settings has the scalars of kustomizations and JSON patches, by their text.
	settings map[string]*manifest.Node
	// entries has the lines of those of all generators.
	entries map[generatedEntry]render.Range
	// secrets has the protected texts that a replacement could copy.
	secrets []string
	// marks go on each value that no source has as it stands.
	marks rendered.Marks
}

func newTracer(s *scan) *tracer {
	t := &tracer{scan: s, files: map[string][]*manifest.Object{}, settings: map[string]*manifest.Node{}}
	t.entries = map[generatedEntry]render.Range{}
	t.marks = s.marks
	for _, f := range s.finished {
		for _, entry := range f.resources {
			if _, done := t.files[entry.file]; entry.folder == nil && !done {
				t.readFile(entry.file)
			}
		}
		t.addSettings(f.tree)
		t.addEntries(f)
	}
	for _, document := range s.patches {
		t.readPatch(document)
	}
	slices.Reverse(t.patches)
	if s.copies {
		t.marks |= s.generatorMarks
		for _, value := range s.secrets {
			t.secrets = append(t.secrets, value, base64.StdEncoding.EncodeToString([]byte(value)))
		}
	}
	return t
}

func (t *tracer) readFile(path string) {
	objects, _ := manifest.Read(t.scan.budget, t.scan.document(path)) // the library has accepted it
	t.files[path] = objects
	if t.scan.copies {
		t.marks |= t.scan.marksOf(path)
	}
	for _, object := range objects {
		if describe := t.scan.options.Describe; describe != nil {
			describe(path, object)
		}
		t.addSecrets(object.Root)
	}
}

func (t *tracer) readPatch(document *rendered.Document) {
	objects, _ := manifest.Read(t.scan.budget, document)
	for _, object := range objects {
		t.patches = append(t.patches, object.Root)
		t.addSecrets(object.Root)
	}
	if len(objects) == 0 {
		operations, _, _ := manifest.ReadFirstValue(t.scan.budget, document)
		t.addSettings(operations)
	}
}

func (t *tracer) addSettings(root *manifest.Node) {
	root.Walk(func(node *manifest.Node) {
		if earlier := t.settings[node.Text]; node.Text != "" && (earlier == nil || earlier.Marks == 0) {
			t.settings[node.Text] = node
		}
	})
}

func (t *tracer) addSecrets(root *manifest.Node) {
	if !t.scan.copies || !secret.Holds(root) {
		return
	}
	root.Walk(func(node *manifest.Node) {
		if node.Marks.Has(rendered.Protected) {
			t.secrets = append(t.secrets, node.Text)
		}
	})
}

// trace takes the resolved path of the file that has the object or its generator, which is "" if it is not known.
func (t *tracer) trace(object *manifest.Object, path string, generated bool) {
	var sources []*manifest.Node
	object.Origin = t.scan.at
	if t.scan.isFile(path) {
		object.Origin = render.Range{File: t.scan.options.name(path)}
	}
	name := object.Name()
	if original := nearest(t.files[path], object); original != nil {
		sources = append(sources, original.Root)
		name = original.Name()
	} else if !generated {
		defer object.Root.Mark(t.scan.marksOf(path))
	}
	for _, patch := range t.patches {
		patched := patch.Get("metadata", "name").Str()
		if patch.Get("kind").Str() == object.Kind() && (patched == name || patched == object.Name()) {
			sources = append(sources, patch)
		}
	}
	start := manifest.NewMap().At(object.Origin)
	if generated {
		start = t.generatorOf(path, name, start)
		if start.Text != "" { // the rest of the name is a prefix, a suffix or a hash
			named := manifest.NewMap(manifest.Field{Key: "name", Value: manifest.NewString(name).From(start)})
			metadata := manifest.Field{Key: "metadata", Value: named.At(start.Range())}
			sources = append(sources, manifest.NewMap(metadata).At(start.Range()))
		}
	}
	t.follow(object.Root, sources, start)
	if generated || path == "" || t.isMergedInto(name) {
		t.placeGenerated(object, cmp.Or(start.Text, name))
		object.Root.Get("data").Mark(t.scan.generatorMarks)
		object.Root.Get("binaryData").Mark(t.scan.generatorMarks)
	}
	object.Root.Get("apiVersion").Marks = 0
	object.Root.Get("kind").Marks = 0
	if describe := t.scan.options.Describe; describe != nil {
		describe(path, object)
	}
}

// isMergedInto reports whether a generator adds to, or replaces, the object of this name.
func (t *tracer) isMergedInto(name string) bool {
	return slices.ContainsFunc(t.scan.finished, func(f *folder) bool {
		return len(f.settings.Generators) > 0 ||
			slices.ContainsFunc(f.settings.ConfigMapGenerator, func(generator types.ConfigMapArgs) bool {
				return strings.Contains(generator.Name, name) && generator.Behavior != "" &&
					generator.Behavior != "create"
			})
	})
}

// nearest returns the object that another was made from. Prefixes and suffixes leave the old name inside the new.
func nearest(candidates []*manifest.Object, object *manifest.Object) *manifest.Object {
	var best *manifest.Object
	bestScore := -1
	for _, candidate := range candidates {
		if candidate.Kind() != object.Kind() {
			continue
		}
		score := 0
		if strings.Contains(object.Name(), candidate.Name()) {
			score = 2 * len(candidate.Name())
		}
		if candidate.Namespace() == object.Namespace() {
			score++
		}
		if score > bestScore {
			best = candidate
			bestScore = score
		}
	}
	return best
}

// generatorOf returns the name of the generator in a kustomization that made an object, or else the fallback.
func (t *tracer) generatorOf(path, name string, fallback *manifest.Node) *manifest.Node {
	f := t.scan.folders[filepath.Dir(path)]
	if f == nil {
		return fallback
	}
	best := fallback
	for _, key := range []string{"configMapGenerator", "secretGenerator"} {
		for _, generator := range f.tree.Get(key).Elements() {
			own := generator.Get("name")
			if len(own.Str()) > len(best.Text) && strings.Contains(name, own.Text) {
				best = own
			}
		}
	}
	return best
}

// follow traces a node, given what the original and the patches have in its place. Parent may be nil.
func (t *tracer) follow(node *manifest.Node, sources []*manifest.Node, parent *manifest.Node) {
	at := slices.IndexFunc(sources, func(source *manifest.Node) bool { return source.Text == node.Text })
	setting := t.setting(node.Text, sources)
	switch {
	case at >= 0:
		node.From(sources[at])
	case setting != nil:
		node.From(setting)
	case len(sources) > 0:
		node.At(sources[0].Range())
	case parent != nil:
		node.At(parent.Range())
	}
	if at < 0 && node.Kind < manifest.List {
		for _, source := range sources {
			node.Marks |= source.Marks
		}
		if t.settings[node.Text] == nil {
			node.Marks |= t.marks
		}
		if t.isCopiedSecret(node.Text) {
			node.Marks |= rendered.Protected
		}
	}
	finders := make([]func(string) *manifest.Node, len(sources))
	for i, source := range sources {
		finders[i] = source.Finder()
	}
	for _, field := range node.Fields {
		var inner []*manifest.Node
		for _, find := range finders {
			if value := find(field.Key); value != nil {
				inner = append(inner, value)
			}
		}
		t.follow(field.Value, inner, node)
	}
	for i, item := range node.Items {
		var inner []*manifest.Node
		for _, source := range sources {
			if twin := twinIn(source.Items, item, i); twin != nil {
				inner = append(inner, twin)
			}
		}
		t.follow(item, inner, node)
	}
}

// setting returns the value of a kustomization or JSON patch that gives a text, or the tag or digest of an image.
func (t *tracer) setting(text string, sources []*manifest.Node) *manifest.Node {
	if whole := t.settings[text]; whole != nil || len(sources) == 0 {
		return whole
	}
	if _, digest, found := strings.Cut(text, "@"); found {
		return t.settings[digest]
	}
	colon := strings.LastIndexByte(text, ':')
	switch {
	case colon < 0:
		return nil
	case strings.HasSuffix(sources[0].Text, text[colon:]):
		return t.settings[text[:colon]]
	}
	return t.settings[text[colon+1:]]
}

func (t *tracer) isCopiedSecret(text string) bool {
	return text != "" && slices.ContainsFunc(t.secrets, func(value string) bool {
		return value == text || len(value) >= minSecret && strings.Contains(text, value) ||
			len(text) >= minSecret && strings.Contains(value, text) && t.settings[text] == nil
	})
}

// twinIn returns the item of an earlier list that has the same name, or else the same place.
func twinIn(items []*manifest.Node, item *manifest.Node, index int) *manifest.Node {
	name := item.Get("name")
	if index < len(items) && name.Equal(items[index].Get("name")) {
		return items[index]
	}
	if name != nil {
		if at := slices.IndexFunc(items, func(other *manifest.Node) bool {
			return name.Equal(other.Get("name"))
		}); at >= 0 {
			return items[at]
		}
	}
	return nil
}
