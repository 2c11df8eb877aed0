package graph

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render/terraform/internal/resources"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
)

// renderedRelease is a step whose action is a [cluster.Release].
type renderedRelease struct {
	step     int
	instance *instance
}

// describeRelease adds the merged values to the description of a release.
func (d *description) describeRelease(i *instance, arguments *manifest.Node) {
	values := resources.DescribeRelease(i.forRenderer(), arguments)
	values.Walk(func(part *manifest.Node) { part.Text = d.module.run.portable(part.Text) })
	values.Walk(d.protectFields)
}

// linkReleases settles what depends on other steps, whichever of them is written first.
func (r *run) linkReleases() {
	for _, own := range r.releases {
		step := &r.result.Steps[own.step]
		release := step.Action.(cluster.Release)
		if release.Namespace != nil && r.applies(step.Cluster, release.Namespace) {
			release.Namespace = nil
			step.Action = release
		}
		if r.eval.Options.Helm.Form != helm.Flux {
			continue
		}
		var earlier []*manifest.Object
		for _, other := range r.releasesBefore(own) {
			earlier = append(earlier, other.Action.(cluster.Release).Objects...)
			// Flux keeps this order by itself.
			step.DependsOn = slices.DeleteFunc(step.DependsOn, func(address string) bool {
				return address == cluster.WithoutIndexes(other.Name)
			})
		}
		if len(earlier) > 0 {
			helm.AddDependencies(release.Objects, earlier, own.instance.rangeOf("depends_on"))
		}
	}
}

// applies reports whether a step makes an object, other than by creating a release's namespace.
func (r *run) applies(clusterName string, object *manifest.Object) bool {
	return slices.ContainsFunc(r.result.Steps, func(step cluster.Step) bool {
		r.eval.Budget.Step()
		var objects []*manifest.Object
		switch action := step.Action.(type) {
		case cluster.Apply:
			objects = action.Objects
		case cluster.Release:
			objects = action.Objects
		}
		return step.Cluster == clusterName && cluster.HasObject(objects, object)
	})
}

// releasesBefore returns the releases that the depends_on of a release, or of its modules, names.
func (r *run) releasesBefore(own renderedRelease) (steps []cluster.Step) {
	var addresses []string
	for i := own.instance; i != nil; i = i.module.caller {
		if attribute := i.block.Attributes["depends_on"]; attribute != nil {
			for _, reference := range syntax.References(attribute.Expr) {
				addresses = append(addresses, i.module.place.attribute(declarationOf(reference)).address)
			}
		}
	}
	if len(addresses) == 0 {
		return nil
	}
	for _, other := range r.releases {
		r.eval.Budget.Step()
		step := r.result.Steps[other.step]
		isNamed := slices.ContainsFunc(addresses, func(address string) bool {
			rest, found := strings.CutPrefix(step.Name, address)
			return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
		})
		if isNamed && other.step != own.step && step.Cluster == r.result.Steps[own.step].Cluster {
			steps = append(steps, step)
		}
	}
	return steps
}
