package walk

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// frame is what a task inherits from the play, roles, blocks and includes around it. It never changes once in use.
type frame struct {
	context task.Context
	// vars are those of blocks and tasks, and params those of includes.
	vars   templar.Layers
	params templar.Layers
	// roles has the role of the task last, after those that led to it.
	roles []*role
	doubt *py.Marker
	// guards are the conditions and loop items of includes, in a traced run.
	guards *trace.Guard
}

// with returns the frame inside something that has the keywords.
func (f *frame) with(k playbook.Keywords) *frame {
	inner := *f
	outer := &f.context.Keywords
	inner.context.Keywords = playbook.Keywords{
		When:           lists.Extend(outer.When, k.When...),
		Tags:           lists.Extend(outer.Tags, k.Tags...),
		Environment:    lists.Extend(outer.Environment, k.Environment...),
		ModuleDefaults: lists.Extend(outer.ModuleDefaults, k.ModuleDefaults...),
		Notify:         outer.Notify,
		Collections:    outer.Collections,
		IgnoreErrors:   inherit(k.IgnoreErrors, outer.IgnoreErrors),
		RunOnce:        inherit(k.RunOnce, outer.RunOnce),
		CheckMode:      inherit(k.CheckMode, outer.CheckMode),
		DelegateTo:     inherit(k.DelegateTo, outer.DelegateTo),
		DelegateFacts:  inherit(k.DelegateFacts, outer.DelegateFacts),
		NoLog:          inherit(k.NoLog, outer.NoLog),
	}
	if k.Notify != nil {
		inner.context.Keywords.Notify = k.Notify
	}
	if k.Collections != nil {
		inner.context.Keywords.Collections = k.Collections
	}
	inner.vars = withVars(f.vars, k.Vars)
	return &inner
}

// inherit returns the raw value of a keyword, which is the outer one where the inner is not given or is omit.
func inherit(inner, outer py.Value) py.Value {
	if outer == nil || !py.Is[*templar.Source](inner) {
		return cmp.Or(inner, outer)
	}
	return templar.Computed(func(t *templar.Templar) py.Value {
		if v := t.Value(inner); !templar.IsOmit(v) {
			return v
		}
		return t.Value(outer)
	})
}

func withVars(layers templar.Layers, vars *py.Dict) templar.Layers {
	if vars == nil || vars.Len() == 0 {
		return layers
	}
	return lists.Extend[templar.Layers, templar.Scope](layers, templar.Vars{Dict: vars})
}

// through returns the frame for what is brought in at a place.
func (f *frame) through(message string, at render.Range, path string) *frame {
	inner := *f
	inner.context.Trail = f.context.Trail.Through(message, at, path)
	return &inner
}

// importing returns the frame for the plays of an imported playbook. The variables of an outer import win.
func (f *frame) importing(entry *playbook.Play) *frame {
	inner := f.with(playbook.Keywords{When: entry.When, Tags: entry.Tags}).through("imported from here", entry.At, "")
	inner.vars = lists.Extend(withVars(nil, entry.Vars), f.vars...)
	return inner
}

func (f *frame) role() *role {
	if len(f.roles) == 0 {
		return nil
	}
	return f.roles[len(f.roles)-1]
}

// paths returns where a task at a place looks for files.
func (w *walk) paths(f *frame, at render.Range) templar.Paths {
	search := make([]string, 0, len(f.roles)+1)
	for _, role := range slices.Backward(f.roles) {
		search = append(search, role.files.path)
	}
	return templar.Paths{Search: append(search, filepath.Dir(w.files.Abs(at.File))), Base: w.base}
}
