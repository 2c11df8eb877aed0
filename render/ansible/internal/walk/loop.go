package walk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lookups"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// loop runs the task for each item, and sets the result of the whole.
func (r *run) loop() (results []*result) {
	loop := r.task.Loop
	items, whole := r.loopItems()
	if r.result != nil {
		return nil
	}
	name := cmp.Or(r.spell(r.value(loop.Variable)), "item")
	index, extended := r.spell(r.value(loop.IndexVariable)), r.flag(loop.Extended, false)
	for i, item := range items {
		vars := py.DictOf(name, item, "ansible_loop_var", name)
		if index != "" {
			vars.Update(py.DictOf(index, i, "ansible_index_var", index))
		}
		if extended {
			vars.Set("ansible_loop", position(items, i, r.flag(loop.AllItems, true)))
		}
		r.Step(stepCost / 2)
		r.AllocItems(32)
		r.local.Update(vars)
		r.looping = templar.Vars{Dict: vars}.Names()
		r.refresh()
		one := r.item()
		if r.task.Register != "" {
			one.value = withEntries(r.registered(one), vars)
			r.local.Set(r.task.Register, one.value)
		}
		if results = append(results, one); len(loop.BreakWhen) > 0 && r.breaks(loop) {
			break
		}
	}
	r.result = r.summary(results, whole)
	return results
}

func (r *run) breaks(loop *playbook.Loop) bool {
	r.refresh()
	verdict := r.verdict(loop.BreakWhen)
	if unsure, ok := verdict.(*py.Marker); ok {
		r.doubt = r.doubt.Join(unsure)
	}
	return verdict == true
}

// loopItems returns the items. If they are not known, it returns one that stands for all, and the marker for the list.
// It sets the task's result if that is skipped before the loop.
func (r *run) loopItems() (items []py.Value, unknown *py.Marker) {
	loop := r.task.Loop
	v := r.t.Value(loop.Items)
	if loop.Lookup != "" && !py.Is[*py.Marker](v) {
		v = r.t.Value(r.lookUp(loop.Lookup, listed(cmp.Or[py.Value](v, py.NewList(nil)))))
	}
	marker := r.markers(v)
	if marker != nil && (marker.Kind != py.Failed || r.doubt != nil) && r.skipsWithoutItem() {
		return nil, nil
	}
	if v == marker && marker.Kind != py.Failed {
		unknown = marker.Computed(render.ShapeList)
		r.required(unknown)
		item := marker.Below(render.EachItem)
		if loop.Lookup != "" && loop.Lookup != "items" && loop.Lookup != "list" {
			unknown, item = derived(marker), derived(marker)
		}
		r.doubt = r.doubt.Join(derived(unknown))
		return []py.Value{r.settled(item)}, derived(unknown)
	}
	if r.required(marker); !py.Is[*py.List](v) {
		py.Check(render.Errorf(loop.At, render.CodeEvaluation, "loop needs a list, but this is of type %s", py.TypeName(v)).
			WithHint("add `| dict2items` to a dictionary and `| list` to a range; for a lookup write query() in place of lookup()"))
	}
	return py.AsList(r.settled(v)).Items(), nil
}

// skipsWithoutItem skips the task if a condition is false, which is how a real run gets past a loop over something undefined.
func (r *run) skipsWithoutItem() bool {
	for _, condition := range r.frame.When {
		if v := r.t.Condition(condition.Raw, condition.At); v == false {
			r.result = skipped(condition)
			return true
		} else if marker, ok := v.(*py.Marker); ok && marker.IsLimit() {
			marker.Trip()
		}
	}
	return false
}

// lookUp runs the lookup of a with_ loop.
func (r *run) lookUp(name string, terms []py.Value) py.Value {
	if playbook.ShortName(name) != "first_found" {
		return r.t.Query(name, terms)
	}
	subfolder := "files"
	if strings.Contains(r.task.Action, "template") {
		subfolder = "templates"
	} else if strings.Contains(r.task.Action, "var") {
		subfolder = "vars"
	}
	defined := r.Transform(py.NewList(terms...), func(v py.Value) (py.Value, bool) { return v, !py.IsUndefined(v) })
	search := templar.DefineLookup(name, "", "", func(t *templar.Templar, c *jinja.Call) []py.Value { return lookups.FirstFound(t, c, subfolder) })
	return r.Attempt(func() py.Value { return r.Invoke(search, r.t, py.AsList(defined).Items(), nil) })
}

// position returns the variable ansible_loop.
func position(items []py.Value, i int, withAll bool) *py.Dict {
	n := len(items)
	about := py.DictOf("index", i+1, "index0", i, "first", i == 0, "last", i == n-1, "length", n, "revindex", n-i, "revindex0", n-i-1)
	if withAll {
		about.Set("allitems", py.NewList(items...))
	}
	if i+1 < n {
		about.Set("nextitem", items[i+1])
	}
	if i > 0 {
		about.Set("previtem", items[i-1])
	}
	return about
}

// withEntries returns a result with more entries.
func withEntries(result py.Value, entries *py.Dict) py.Value {
	marker, ok := result.(*py.Marker)
	if !ok {
		py.AsDict(result).Update(entries)
		return result
	}
	more := *marker
	more.Fields = cmp.Or(marker.Fields, &py.Dict{}).Clone()
	more.Fields.Update(entries)
	return &more
}

// summary returns the result of a whole loop. Unknown, unless nil, stands for its list.
func (r *run) summary(results []*result, unknown *py.Marker) *result {
	whole := &result{skipped: !slices.ContainsFunc(results, func(one *result) bool { return !one.skipped }), changed: false, ignored: true}
	for _, one := range results {
		if whole.changed != true && one.changed != false {
			whole.changed = one.changed
		}
		if one.failure != nil && (whole.failure == nil || whole.ignored && !one.ignored) {
			whole.failure, whole.ignored = one.failure, one.ignored
		}
	}
	values := py.NewList(lists.Map(results, func(one *result) py.Value { return one.value })...)
	value := py.DictOf("results", values, "skipped", whole.skipped, "changed", whole.changed, "msg", "All items completed")
	switch {
	case unknown != nil:
		value.Set("results", unknown)
	case len(results) == 0:
		value.Delete("msg")
		value.Set("skipped_reason", "No items in the list")
	case whole.failure != nil:
		value.Update(py.DictOf("failed", true, "msg", "One or more items failed"))
	case whole.skipped:
		value.Set("msg", "All items skipped")
	}
	whole.value = value
	return whole
}
