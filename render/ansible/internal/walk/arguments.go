package walk

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// value templates raw data. It may have markers, and is nil for omit.
func (r *run) value(raw py.Value) py.Value {
	v := r.t.Value(raw)
	if templar.IsOmit(v) {
		return nil
	}
	r.required(r.markers(v))
	return v
}

// markers is [py.Runtime.Markers], but a failure anywhere comes first, and then what is undefined.
func (r *run) markers(v py.Value) *py.Marker {
	if marker, ok := v.(*py.Marker); ok || r.Markers(v) == nil {
		return marker
	}
	var byKind [py.Failed + 1]*py.Marker
	r.Transform(v, func(v py.Value) (py.Value, bool) {
		if marker, ok := v.(*py.Marker); ok {
			byKind[marker.Kind] = byKind[marker.Kind].Join(marker)
		}
		return v, true
	})
	return byKind[py.Failed].Join(byKind[py.Undefined]).Join(byKind[py.Unknown])
}

// shaped returns a value with placeholders for its markers, which are reported if the task turns out to matter.
func (r *run) shaped(v py.Value, shape render.Shape) py.Value {
	marker := r.Markers(v)
	if marker == nil {
		return v
	} else if v == marker && marker.Advice == nil {
		marker = &py.Marker{Uses: marker.Shaped(shape)}
	}
	r.guessed = r.guessed.Join(&py.Marker{Kind: py.Unknown, Uses: marker.Advised(), Derived: true})
	return r.WithPlaceholders(v)
}

// bind gathers the task's arguments, over those of module_defaults. Only names that are allowed may be among them,
// unless there are none.
func (r *run) bind(allowed string) {
	if !r.isOpaque() {
		py.Check(r.task.BadArgs)
	}
	add := func(raw py.Value) {
		if raw != nil && !py.Is[*py.Dict](raw) {
			raw = r.value(raw)
		}
		if marker, ok := raw.(*py.Marker); ok {
			marker.Computed(render.ShapeMap).Trip()
		} else if raw != nil {
			r.args = append(r.args, py.AsDict(raw))
		}
	}
	keys := []string{r.action}
	if strings.HasPrefix(r.action, "k8s") {
		keys = []string{"group/k8s", r.action}
	}
	for _, key := range keys {
		for _, defaults := range slices.Backward(r.frame.ModuleDefaults) {
			if defaults.Has(key) {
				add(rawArgument(defaults, key))
				break
			}
		}
	}
	add(r.task.ComputedArgs)
	own := r.task.Args
	if free := rawArgument(own, playbook.FreeForm); free != nil && !strings.Contains(allowed, playbook.FreeForm) {
		if !py.Is[*templar.Source](free) {
			py.Fail("%s takes a dictionary or name=value pairs", r.action)
		}
		add(free)
		own = own.Clone()
		own.Delete(playbook.FreeForm)
	}
	if r.args = append(r.args, own); allowed != "" {
		r.allow(allowed)
	}
}

func (r *run) allow(allowed string) {
	for _, args := range r.args {
		for _, key := range args.Keys() {
			name := r.Str(key)
			if r.Step(4); lists.HasWord(allowed, name) || templar.IsOmit(r.t.Value(rawArgument(args, name))) {
				continue
			}
			failure := render.Errorf(r.task.At, render.CodeEvaluation, "%s has no option %s", r.action, name)
			if nearest := suggest.Nearest(name, strings.FieldsSeq(allowed)); nearest != "" {
				failure.Hint = "did you mean " + nearest + "?"
			}
			py.Check(failure)
		}
	}
}

// argument returns the value of an option that has these names. It may have markers, and is nil if it is not given.
func (r *run) argument(names ...string) py.Value {
	for _, args := range slices.Backward(r.args) {
		for _, name := range names {
			if raw, ok := args.Named(name); ok {
				return r.value(raw) // omit hides a default too
			}
		}
	}
	return nil
}

// text returns an option as text, with placeholders.
func (r *run) text(names ...string) string {
	return r.spell(r.shaped(r.argument(names...), render.ShapeText))
}

// texts returns an option that is a list of texts, or one text with commas.
func (r *run) texts(names ...string) []string {
	v := r.shaped(r.argument(names...), render.ShapeList)
	if text, ok := v.(string); ok {
		return strings.Split(text, ",")
	}
	return lists.Map(listed(v), r.Str)
}

// arguments returns all the options. Their values may have markers.
func (r *run) arguments() *py.Dict {
	all := &py.Dict{}
	for _, args := range r.args {
		for key, raw := range args.All() {
			if v := r.t.Value(raw); !templar.IsOmit(v) {
				r.required(r.markers(v))
				all.Set(key, r.settled(v))
			} else {
				all.Delete(key)
			}
		}
	}
	return all
}

// spell returns a value as text, and a null as nothing.
func (w *walk) spell(v py.Value) string {
	if v == nil {
		return ""
	}
	return w.Text(v)
}

// rawArgument returns the first of the names that the arguments have, or nil.
func rawArgument(args *py.Dict, names ...string) py.Value {
	for _, name := range names {
		if v, ok := args.Get(name); ok {
			return v
		}
	}
	return nil
}

// listed returns the items of a list, none for a null, and any other value as the only item.
func listed(v py.Value) []py.Value {
	if list, ok := v.(*py.List); ok {
		return list.Items()
	} else if v == nil {
		return nil
	}
	return []py.Value{v}
}
