package operator

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// sampleFolders are where operators keep sample resources, the SDK's own places first.
var sampleFolders = []struct {
	path  string
	depth int
}{
	{"config/samples", searchDepth},
	{"deploy/crds", 0},
	{".", 0},
	{"deploy", searchDepth},
	{"examples", searchDepth},
	{"molecule", searchDepth},
}

// Samples returns the absolute paths of the files that have one sample resource each, from the first folder that has
// any.
func (o *Operator) Samples() []string {
	for _, folder := range sampleFolders {
		if samples := o.samplesAmong(o.manifestsIn(o.resolve(folder.path), folder.depth)); len(samples) > 0 {
			return samples
		}
	}
	return nil
}

func (o *Operator) samplesAmong(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		text, err := o.files.ReadText(path)
		if err != nil {
			return true
		}
		objects, _ := o.readObjects(o.files.Name(path), text)
		return len(o.watchedAmong(objects)) != 1
	})
}

// Watches reports whether the operator reconciles an object.
func (o *Operator) Watches(object *manifest.Object) bool { return o.watchOf(object) != nil }
