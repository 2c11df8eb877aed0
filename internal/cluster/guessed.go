package cluster

import (
	"cmp"
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// MarkGuesses marks the name of each object that a guessed step has made or changed as a placeholder, so that the
// object is never called the same as another, nor handed over.
func MarkGuesses(steps []Step, objects []*manifest.Object) {
	guessed := map[string]bool{}
	for _, step := range steps {
		if step.Guessed {
			guessed[step.Name] = true
		}
	}
	isGuessed := func(step string) bool { return guessed[step] }
	for _, object := range objects {
		if isGuessed(object.Step) || slices.ContainsFunc(object.ChangedBy, isGuessed) {
			metadata := object.Root.Get("metadata")
			cmp.Or(metadata.Get("name"), metadata, object.Root).Mark(rendered.Placeholder)
		}
	}
}
