package walk

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// maxNotes keeps a long chain of includes from hiding the message.
const maxNotes = 8

// frame is what a task inherits from the play, roles, blocks and includes around it. It never changes once in use.
type frame struct {
	playbook.Keywords
	// vars are those of blocks and tasks, and params those of includes.
	vars, params templar.Layers
	// roles has the role of the task last, after those that led to it.
	roles []*role
	from  *link
	// rescued says that a block around the task has a rescue.
	rescued bool
	// handler says that the task is one, or that one has included it.
	handler bool
	doubt   *py.Marker
}

// link is a place from which a file or role was brought in.
type link struct {
	outer *link
	note  render.Note
	// folder is that of the file of tasks, if one was brought in.
	folder string
}

// with returns the frame inside something that has the keywords.
func (f *frame) with(k playbook.Keywords) *frame {
	inner := *f
	inner.Keywords = playbook.Keywords{
		When: lists.Extend(f.When, k.When...), Tags: lists.Extend(f.Tags, k.Tags...), Environment: lists.Extend(f.Environment, k.Environment...),
		ModuleDefaults: lists.Extend(f.ModuleDefaults, k.ModuleDefaults...), Notify: f.Notify, Collections: f.Collections,
		IgnoreErrors: inherit(k.IgnoreErrors, f.IgnoreErrors), RunOnce: inherit(k.RunOnce, f.RunOnce),
		CheckMode: inherit(k.CheckMode, f.CheckMode), DelegateTo: inherit(k.DelegateTo, f.DelegateTo), Delegated: inherit(k.Delegated, f.Delegated),
		NoLog: inherit(k.NoLog, f.NoLog),
	}
	if k.Notify != nil {
		inner.Notify = k.Notify
	}
	if k.Collections != nil {
		inner.Collections = k.Collections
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
	if inner.from = (&link{outer: f.from, note: render.Note{Message: message, Range: at}}); path != "" {
		inner.from.folder = filepath.Dir(path)
	}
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

// visits counts how often the place has brought in what is around the task.
func (f *frame) visits(at render.Range) (count int) {
	for from := f.from; from != nil; from = from.outer {
		if from.note.Range == at {
			count++
		}
	}
	return count
}

// notes adds the chain of includes to the notes of a message.
func (f *frame) notes(notes []render.Note) []render.Note {
	for from := f.from; from != nil && len(notes) < maxNotes; from = from.outer {
		if from.note.Range.Line > 0 && !slices.Contains(notes, from.note) {
			notes = lists.Extend(notes, from.note)
		}
	}
	return notes
}

// locate returns an error as a message with the chain of includes, and at the place unless it has its own.
func (f *frame) locate(err error, at render.Range) render.Diagnostic {
	d := render.Diagnose(err, at, render.CodeEvaluation)
	d.Notes = f.notes(d.Notes)
	return d
}

// paths returns where a task at a place looks for files.
func (w *walk) paths(f *frame, at render.Range) templar.Paths {
	search := make([]string, 0, len(f.roles)+1)
	for _, role := range slices.Backward(f.roles) {
		search = append(search, role.path)
	}
	return templar.Paths{Search: append(search, filepath.Dir(w.files.Abs(at.File))), Base: w.base}
}
