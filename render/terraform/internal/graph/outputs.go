package graph

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// outputs is an instance of a module call.
type outputs struct {
	run   *run
	place place
	owner *instance
}

func (o *outputs) IsObject() bool { return true }

// notInstalled stands for a module that cannot be read, whose outputs must be supplied.
func (o *outputs) notInstalled() *object {
	return &object{run: o.run, place: o.place, reason: reasonFor(o.owner.block)}
}

func (o *outputs) Step(key cty.Value, at render.Range) (v cty.Value, err error) {
	child, problem := o.owner.enter()
	if child == nil && problem.IsKnown() {
		return o.notInstalled().Step(key, at)
	}
	if !key.IsKnown() {
		return cty.DynamicVal, nil
	}
	name, _ := value.Text(key)
	v = o.run.choose(o.place.step(key), func() cty.Value {
		if child == nil {
			return problem
		}
		block := child.config.Blocks["output."+name]
		if block == nil {
			err = fmt.Errorf("%s has no output %q", o.place.address, name)
			return cty.DynamicVal
		}
		return child.output(block)
	})
	if child != nil && o.place.step(key).isSupplied() {
		if block := child.config.Blocks["output."+name]; block != nil {
			v = child.marked(block, v)
		}
	}
	return v, err
}

func (o *outputs) Force(render.Shape) cty.Value {
	child, problem := o.owner.enter()
	if child == nil && problem.IsKnown() {
		return o.notInstalled().Force(render.ShapeMap)
	} else if child == nil {
		return problem
	}
	fields := map[string]cty.Value{}
	for _, name := range child.config.Names("output.") {
		fields[name], _ = o.Step(cty.StringVal(name), o.run.eval.At)
	}
	return cty.ObjectVal(fields)
}
