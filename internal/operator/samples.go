package operator

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Samples returns the absolute paths of the files that have one sample resource each. Those come from the SDK's
// folders for samples or, if they have none, from the top of the operator's folder and from deploy.
func (o *Operator) Samples() []string {
	samples := o.samplesAmong(slices.Concat(
		o.manifestsIn(o.resolve("config/samples"), searchDepth),
		o.manifestsIn(o.resolve("deploy/crds"), 0),
	))
	if len(samples) > 0 {
		return samples
	}
	return o.samplesAmong(slices.Concat(o.manifestsIn(o.Dir, 0), o.manifestsIn(o.resolve("deploy"), searchDepth)))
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
