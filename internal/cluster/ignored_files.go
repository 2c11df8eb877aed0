package cluster

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// IgnoredFile ends the key of a file that git ignores, at any depth in the arguments of a step. Its value is protected.
// Only some checkouts have such a file, so its absence says nothing about the source.
const IgnoredFile = " (ignored by git)"

// WithoutIgnoredFiles returns some arguments as every checkout has them. It copies them only if they have such a file.
func WithoutIgnoredFiles(arguments *manifest.Node) *manifest.Node {
	if IgnoredTexts(arguments) == nil {
		return arguments
	}
	shared := arguments.Clone()
	DropIgnoredFiles(shared, nil)
	return shared
}

// NoteIgnoredFiles adds the keys of such files in some arguments to a set.
func NoteIgnoredFiles(arguments *manifest.Node, keys map[string]bool) {
	arguments.Walk(func(node *manifest.Node) {
		for _, field := range node.Fields {
			if strings.HasSuffix(field.Key, IgnoredFile) {
				keys[field.Key] = true
			}
		}
	})
}

// IgnoredTexts returns what some arguments hold of such files.
func IgnoredTexts(arguments *manifest.Node) (texts []string) {
	arguments.Walk(func(node *manifest.Node) {
		for _, field := range node.Fields {
			if strings.HasSuffix(field.Key, IgnoredFile) {
				field.Value.Walk(func(part *manifest.Node) { texts = append(texts, part.Text) })
			}
		}
	})
	return texts
}

// DropIgnoredFiles removes such files from some arguments, apart from those to keep, and the maps that this empties.
func DropIgnoredFiles(node *manifest.Node, keep map[string]bool) {
	for _, item := range node.Elements() {
		DropIgnoredFiles(item, keep)
	}
	if len(node.Entries()) == 0 {
		return
	}
	node.Fields = slices.DeleteFunc(node.Fields, func(field manifest.Field) bool {
		if strings.HasSuffix(field.Key, IgnoredFile) {
			return !keep[field.Key]
		}
		hadEntries := len(field.Value.Entries()) > 0
		DropIgnoredFiles(field.Value, keep)
		return hadEntries && len(field.Value.Fields) == 0
	})
}
