package graph

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/resources"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// releaseAttribute returns an attribute of a helm_release that follows from its arguments, or cty.NilVal.
func (o *object) releaseAttribute(name string, p place) cty.Value {
	switch name {
	case "id":
		return o.owner.argumentValue("name", cty.String)
	case "namespace":
		return resources.ReleaseNamespace(o.owner.forRenderer())
	case "metadata":
		rest := o.run.newMissing(p.address, o.reason, o.run.eval.At)
		rest.resourceType = p.resourceType
		return value.Defer(&releaseMetadata{release: o, rest: rest}, cty.DynamicPseudoType)
	}
	return cty.NilVal
}

// releaseMetadata is that attribute of a helm_release: a list of one object in version 2 of the provider, and the
// object itself in version 3. Only its name and namespace are known without the chart.
type releaseMetadata struct {
	release *object
	rest    value.Deferred
}

func (m *releaseMetadata) Step(key cty.Value, at render.Range) (cty.Value, error) {
	if key.RawEquals(cty.StringVal("name")) || key.RawEquals(cty.StringVal("namespace")) {
		return m.release.Step(key, at)
	}
	part, err := m.rest.Step(key, at)
	if err == nil && key.RawEquals(cty.Zero) {
		part = value.Defer(&releaseMetadata{release: m.release, rest: value.AsDeferred(part)}, cty.DynamicPseudoType)
	}
	return part, err
}

func (m *releaseMetadata) Force(shape render.Shape) cty.Value { return m.rest.Force(shape) }
