package task

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/internal/wordlist"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Value templates raw data. It may have markers, and is nil for omit.
func (r *Run) Value(raw py.Value) py.Value { return r.required(r.Templar.Value(raw)) }

// MarkedValue is [Run.Value] with marks, for all that is stored, or reaches an object or a file.
func (r *Run) MarkedValue(raw py.Value) py.Value { return r.required(r.Templar.MarkedValue(raw)) }

func (r *Run) required(v py.Value) py.Value {
	if templar.IsOmit(v) {
		return nil
	}
	r.Require(r.Markers(v))
	return v
}

// Shaped returns a value with placeholders for its markers, which are reported if the task turns out to matter.
func (r *Run) Shaped(v py.Value, shape render.Shape) py.Value {
	marker := r.shapedMarker(v, shape)
	if marker == nil {
		return v
	}
	r.Guess(marker)
	return r.Templar.WithPlaceholders(v)
}

// Printed is [Run.Shaped] for a value that only goes into objects. Its placeholders have marks.
func (r *Run) Printed(v py.Value, shape render.Shape) py.Value {
	marker := r.shapedMarker(v, shape)
	if marker == nil {
		return v
	}
	r.GuessPrinted(marker)
	return r.Templar.FillPlaceholders(v)
}

func (r *Run) shapedMarker(v py.Value, shape render.Shape) *py.Marker {
	marker := r.Templar.Markers(v)
	if marker != nil && v == marker && marker.Advice == nil {
		return &py.Marker{Uses: marker.Shaped(shape)}
	}
	return marker
}

// Sources returns the raw data that gives the task's arguments, lower precedence first: module_defaults, args, and
// the task's own. Each is a dictionary, or a template that gives one.
func (r *Run) Sources() []py.Value { return append(r.inheritedSources(), r.Task.Args) }

// inheritedSources is [Run.Sources] without the task's own.
func (r *Run) inheritedSources() []py.Value {
	var sources []py.Value
	for _, key := range []string{defaultsGroup(r.Action), r.Action} {
		for _, defaults := range slices.Backward(r.Context.Keywords.ModuleDefaults) {
			if raw, given := defaults.Named(key); given {
				sources = append(sources, raw)
				break
			}
		}
	}
	if r.Task.ComputedArgs != nil {
		sources = append(sources, r.Task.ComputedArgs)
	}
	return slices.DeleteFunc(sources, func(raw py.Value) bool { return raw == nil })
}

// defaultsGroup returns the group of module_defaults that a module is in, or "".
func defaultsGroup(action string) string {
	switch {
	case strings.HasPrefix(action, "k8s"):
		return "group/k8s"
	case strings.HasPrefix(action, "helm"):
		return "group/helm"
	}
	return ""
}

// Bind gathers the task's arguments. Only the options that are named in a list of words may be among them, unless
// the list is empty.
func (r *Run) Bind(options string) {
	py.Check(r.Task.BadArgs)
	r.arguments = nil
	for _, raw := range r.Sources() {
		own, isOwn := raw.(*py.Dict)
		isOwn = isOwn && own == r.Task.Args
		if isOwn && own.Has(playbook.FreeForm) && !strings.Contains(options, playbook.FreeForm) {
			free := Raw(own, playbook.FreeForm)
			if !py.Is[*templar.Source](free) {
				py.Fail("%s takes a dictionary or name=value pairs", r.Action)
			}
			r.addArguments(free)
			own = own.Clone()
			own.Delete(playbook.FreeForm)
			raw = own
		}
		r.addArguments(raw)
	}
	if options != "" {
		r.allow(options)
	}
}

func (r *Run) addArguments(raw py.Value) {
	if !py.Is[*py.Dict](raw) {
		raw = r.MarkedValue(raw)
	}
	if marker, ok := raw.(*py.Marker); ok {
		marker.Computed(render.ShapeMap).Trip()
	}
	if raw != nil {
		r.arguments = append(r.arguments, py.AsDict(raw))
	}
}

func (r *Run) allow(options string) {
	for _, arguments := range r.arguments {
		for key, raw := range arguments.All() {
			name := r.Templar.Str(key)
			if wordlist.Has(options, name) || templar.IsOmit(r.Templar.Value(raw)) {
				continue
			}
			failure := render.Errorf(r.Task.At, render.CodeEvaluation, "%s has no option %s", r.Action, name)
			if nearest := suggest.Nearest(name, strings.FieldsSeq(options)); nearest != "" {
				failure.Hint = "did you mean " + nearest + "?"
			}
			py.Check(failure)
		}
	}
}

// RawArgument returns the raw data of an option that has these names, or nil. It reports nothing, and needs no
// [Run.Bind].
func (r *Run) RawArgument(names ...string) py.Value {
	if len(r.arguments) == 0 {
		return r.unboundArgument(names)
	}
	for _, arguments := range slices.Backward(r.arguments) {
		if raw, found := firstNamed(arguments, names); found {
			return raw
		}
	}
	return nil
}

func (r *Run) unboundArgument(names []string) py.Value {
	if raw, found := firstNamed(r.Task.Args, names); found {
		return raw
	}
	sources := r.inheritedSources()
	free, isTemplate := Raw(r.Task.Args, playbook.FreeForm).(*templar.Source)
	if isTemplate && !playbook.TakesCommand(r.Action) && names[0] != playbook.FreeForm {
		sources = slices.Insert(sources, 0, py.Value(free))
	}
	for _, source := range slices.Backward(sources) {
		if !py.Is[*py.Dict](source) {
			source = r.Templar.MarkedValue(source)
		}
		if arguments, ok := source.(*py.Dict); ok {
			if raw, found := firstNamed(arguments, names); found {
				return raw
			}
		}
	}
	return nil
}

// Argument returns the value of an option that has these names. It may have markers, and is nil if it is not given.
// Omit hides a default too.
func (r *Run) Argument(names ...string) py.Value {
	return r.Value(r.RawArgument(names...))
}

// MarkedArgument is [Run.Argument] with marks.
func (r *Run) MarkedArgument(names ...string) py.Value { return r.MarkedValue(r.RawArgument(names...)) }

// Arguments returns all the options, fit to be stored, and whether any has an unknown value.
func (r *Run) Arguments() (all *py.Dict, hasUnknowns bool) {
	all = &py.Dict{}
	for _, arguments := range r.arguments {
		for key, raw := range arguments.All() {
			v := r.Templar.MarkedValue(raw)
			if templar.IsOmit(v) {
				all.Delete(key)
				continue
			}
			if marker := r.Markers(v); marker != nil {
				r.Require(marker)
				v = r.Storable(v)
				hasUnknowns = true
			}
			all.Set(key, v)
		}
	}
	return all, hasUnknowns
}

// Text returns an option as text, with placeholders.
func (r *Run) Text(names ...string) string {
	return r.Spell(r.Shaped(r.Argument(names...), render.ShapeText))
}

// Texts returns an option that is a list of texts, or one text with commas.
func (r *Run) Texts(names ...string) []string {
	v := r.Shaped(r.Argument(names...), render.ShapeList)
	if v != nil && !py.Is[*py.List](v) {
		return strings.Split(r.Spell(v), ",")
	}
	return lists.Map(Listed(v), r.Templar.Str)
}

// Flag returns the value of a keyword or argument that is a boolean.
func (r *Run) Flag(raw py.Value, otherwise bool) bool {
	if raw == nil {
		return otherwise
	}
	v := r.Shaped(r.Value(raw), render.ShapeBool)
	if truth, valid := templar.Boolean(v); valid {
		return truth
	}
	if v != nil && r.Guessed == nil {
		py.Expected("a boolean", v)
	}
	return otherwise
}

// Spell returns a value as text, and a null as nothing.
func (r *Run) Spell(v py.Value) string {
	if v == nil {
		return ""
	}
	return r.Templar.Text(v)
}

// ArgumentNode returns an option as it is written in the task, or else a node at the task.
func (r *Run) ArgumentNode(names ...string) *pyyaml.Node {
	for _, name := range names {
		if r.Task.ArgsNode != nil && r.Task.ArgsNode.Get(name) != nil {
			return r.Task.ArgsNode.Get(name)
		}
	}
	return &pyyaml.Node{Line: r.Task.At.Line}
}

// Raw returns the value of the first of the names that a dictionary has, or nil.
func Raw(arguments *py.Dict, names ...string) py.Value {
	v, _ := firstNamed(arguments, names)
	return v
}

func firstNamed(arguments *py.Dict, names []string) (v py.Value, found bool) {
	for _, name := range names {
		if v, found := arguments.Named(name); found {
			return v, true
		}
	}
	return nil, false
}

// Listed returns the items of a list, none for a null, and any other value as the only item.
func Listed(v py.Value) []py.Value {
	if list, ok := v.(*py.List); ok {
		return list.Items()
	}
	if v == nil {
		return nil
	}
	return []py.Value{v}
}
