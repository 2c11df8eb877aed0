package kustomize

import (
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// generatedEntry is a key that a generator gives a ConfigMap or a Secret.
type generatedEntry struct {
	generator string
	key       string
	value     string
}

// newEntry leaves out the quotes and spaces that the library may drop.
func newEntry(generator, key, value string) generatedEntry {
	return generatedEntry{generator: generator, key: key, value: strings.Trim(value, "\"' \r\n")}
}

// addEntries notes the literals, the lines of env files and the files of a kustomization's generators.
func (t *tracer) addEntries(f *folder) {
	generators := slices.Concat(f.tree.Get("configMapGenerator").Elements(), f.tree.Get("secretGenerator").Elements())
	for _, generator := range generators {
		add := func(key, value string, at render.Range) {
			t.entries[newEntry(generator.Get("name").Str(), key, value)] = at
		}
		for _, literal := range generator.Get("literals").Elements() {
			key, value, _ := strings.Cut(literal.Text, "=")
			add(key, value, literal.Range())
		}
		for _, name := range generator.Get("envs").Elements() {
			file := t.scan.document(t.scan.resolve(f.dir, name.Text))
			for i, line := range strings.Split(file.Text, "\n") {
				key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
				add(key, value, file.Source(i+1))
			}
		}
		for _, source := range generator.Get("files").Elements() {
			key, name, hasKey := strings.Cut(source.Text, "=")
			if !hasKey {
				name = key
				key = filepath.Base(name)
			}
			add(key, t.scan.text(t.scan.resolve(f.dir, name)), source.Range())
		}
	}
}

// placeGenerated gives each entry of an object the line of the last generator that has its key and value.
func (t *tracer) placeGenerated(object *manifest.Object, name string) {
	for _, field := range object.Root.Get("data").Entries() {
		value := field.Value.Text
		if object.IsSecret() {
			decoded, _ := base64.StdEncoding.DecodeString(value) // what is no base64 was not generated
			value = string(decoded)
		}
		if at, found := t.entries[newEntry(name, field.Key, value)]; found {
			field.Value.At(at)
		}
	}
}
