package graph

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// unknownInstances is a group whose repetition is unknown. An instance for which something is supplied surely exists.
type unknownInstances struct {
	group      *group
	repetition cty.Value
	// opaque asks for the group's own address. A module that is at hand has none, and asks for the repetition.
	opaque cty.Value
}

func (u *unknownInstances) Step(key cty.Value, at render.Range) (cty.Value, error) {
	g := u.group
	m := u.group.module
	switch {
	case key.IsKnown() && g.repeat != enabled && g.place.element(key).given.HasOverrides():
		return g.instance(key).value(), nil
	case u.opaque != cty.NilVal:
		return value.AsDeferred(u.opaque).Step(key, at)
	case g.repeat == enabled:
		return m.eval.Index(m.eval.Guess(u.Force(""), g.standIn(u.repetition).value()), key, at)
	}
	return m.eval.Guess(u.Force(""), g.standIn(u.repetition).value()), nil
}

func (u *unknownInstances) Force(render.Shape) cty.Value {
	switch {
	case u.opaque == cty.NilVal:
		return u.group.module.eval.Derived(cty.DynamicPseudoType, value.Force(u.repetition, render.ShapeMap))
	case u.group.repeat == count:
		return value.Force(u.opaque, render.ShapeList)
	}
	return value.Force(u.opaque, render.ShapeMap)
}
