package walk

import (
	"cmp"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/argspec"
	"github.com/kubeplain/kubeplain/render/ansible/internal/inventory"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// moduleOf returns what stands in for a module that is walked, or nil.
func moduleOf(action string) func(*run) {
	switch action {
	case "k8s":
		return (*run).k8s
	case "k8s_info", "k8s_facts":
		return (*run).k8sInfo
	case "template":
		return (*run).template
	case "copy":
		return (*run).copy
	case "set_fact":
		return (*run).setFact
	case "include_vars":
		return (*run).includeVars
	case "assert":
		return (*run).assert
	case "fail":
		return (*run).fail
	case "debug":
		return (*run).debug
	case "add_host":
		return (*run).addHost
	case "group_by":
		return (*run).groupBy
	case "meta":
		return (*run).meta
	case checkArguments:
		return (*run).checkArguments
	case playbook.IncludeTasks, playbook.IncludeRole:
		return (*run).askToInclude
	}
	return nil
}

func (r *run) isOpaque() bool { return moduleOf(r.action) == nil }

func (r *run) act() {
	if r.task.ComputedAction != nil {
		if r.action = playbook.ShortName(r.spell(py.Known(r.value(r.task.ComputedAction)))); strings.HasPrefix(r.action, "include_") {
			py.Fail("the name of %s cannot be computed", r.action)
		}
	}
	module := moduleOf(r.action)
	if module == nil {
		r.opaque()
	} else if len(r.task.FailedWhen) == 0 {
		module(r)
	} else if stopped := r.Try(func() { module(r) }); stopped != nil {
		// A module's own failure is for failed_when to judge. One in templating its arguments is not.
		if stopped.Kind != py.Failed || r.guessed != nil || stopped.Err.Code != codeTaskFailed && stopped.Err.Range.File != "" {
			stopped.Trip()
		}
		r.result.failure, r.result.value = stopped.Err, cmp.Or[py.Value](r.result.value, py.DictOf("msg", stopped.Err.Message))
	}
}

// setVariables makes the task set variables when it has succeeded.
func (r *run) setVariables(vars *py.Dict, into ...func(*host) *py.Dict) {
	r.result.facts, r.result.into = py.NewDict(vars.Len()), into
	for name, v := range vars.All() {
		r.result.facts.Set(name, r.inDoubt(r.Str(name), v))
	}
	if r.frame.DelegateTo != nil && r.flag(r.frame.Delegated, false) {
		if other := r.inventory.Find(r.spell(py.Known(r.value(r.frame.DelegateTo)))); other != nil {
			r.result.delegate = r.walk.host(other)
		}
	}
}

func (r *run) setFact() {
	r.bind("")
	facts, into := &py.Dict{}, []func(*host) *py.Dict{func(h *host) *py.Dict { return &h.facts }}
	for key, v := range r.arguments().All() {
		name := r.spell(py.Known(r.value(templar.RawText(r.Str(key), r.task.At))))
		if text, ok := v.(string); ok && r.Engine.Early && len(text) <= len("false") {
			if word := strings.ToLower(text); word == "true" || word == "yes" || word == "false" || word == "no" {
				v = word == "true" || word == "yes"
			}
		}
		switch {
		case !py.IsIdentifier(name):
			py.Fail("%s is not a valid name for a variable", py.Quote(name))
		case name != "cacheable":
			facts.Set(name, v)
		case r.flag(v, false):
			into = append(into, func(h *host) *py.Dict { return &h.cached })
		}
	}
	if facts.Len() == 0 {
		py.Fail("set_fact needs at least one name and value")
	}
	r.setVariables(facts, into...)
	r.result.value = py.DictOf("ansible_facts", r.result.facts)
}

// failWith fails the task with its own message.
func (r *run) failWith(message py.Value, otherwise string) {
	if message == nil {
		message = otherwise
	}
	r.result.value = withEntries(cmp.Or[py.Value](r.result.value, &py.Dict{}), py.DictOf("msg", r.settled(message)))
	text := strings.Join(mapped(listed(r.WithPlaceholders(message)), r.Str), " ")
	py.Check(render.Errorf(r.task.At, codeTaskFailed, "%s fails on %s: %s", r.title(), r.host.Name, strings.ReplaceAll(strings.TrimSpace(text), "\n", " ")))
}

func (r *run) fail() {
	r.bind("msg")
	r.failWith(r.argument("msg"), "Failed as requested from task")
}

func (r *run) assert() {
	r.bind("that msg fail_msg success_msg quiet")
	var conditions []playbook.Condition
	var that py.Value
	for _, args := range r.args {
		if args.Has("that") {
			that = rawArgument(args, "that")
		}
	}
	if source, ok := that.(*templar.Source); ok && strings.HasPrefix(source.Text, "{{") {
		if v := r.t.Value(source); py.Is[*py.List](v) {
			that = v
		}
	} else if that == nil {
		py.Fail("assert needs the option that")
	}
	for _, raw := range listed(that) {
		conditions = append(conditions, playbook.Condition{Raw: raw, At: r.task.At})
	}
	if r.task.Args.Has("that") && len(r.task.That) == len(conditions) && that == rawArgument(r.task.Args, "that") {
		conditions = r.task.That
	}
	r.judge(conditions)
}

func (r *run) judge(conditions []playbook.Condition) {
	var unsure *py.Marker
	for i, condition := range conditions {
		verdict := r.verdict(conditions[i : i+1])
		if marker, ok := verdict.(*py.Marker); ok {
			unsure, r.doubt = marker, r.doubt.Join(marker)
		} else if verdict == false {
			written := condition.Raw
			if source, ok := written.(*templar.Source); ok {
				written = source.Text
			}
			r.result.value = py.DictOf("assertion", written, "evaluated_to", false)
			r.failWith(r.argument("fail_msg", "msg"), "Assertion failed")
		}
	}
	if unsure != nil {
		r.undecided(r.frame, r.task.At, "cannot decide whether "+r.task.Title()+" holds, and it is taken to", r.doubt)
		r.failWith(nil, "")
	}
	r.result.value = py.DictOf("msg", cmp.Or[py.Value](r.settled(r.argument("success_msg")), "All assertions passed"))
}

func (r *run) debug() {
	r.harmless = true
	r.bind("msg var verbosity")
	if level, _ := py.ToFloat(r.WithPlaceholders(r.argument("verbosity"))); level > 0 {
		r.result.value = py.DictOf("skipped", true)
	} else if name := r.spell(r.WithPlaceholders(r.argument("var"))); name != "" && r.task.Register != "" {
		r.result.value = py.DictOf(name, r.settled(r.t.Value(r.t.Expression(templar.NewSource(name, r.task.At)))))
	} else if r.doubt == nil || r.task.Register != "" {
		r.result.value = py.DictOf("msg", r.settled(r.argument("msg")))
	}
}

func (r *run) checkArguments() {
	r.bind("argument_spec provided_arguments validate_args_context")
	// Descriptions often show markup, and are never used.
	var raw py.Value
	for _, args := range r.args {
		raw = rawArgument(args, "argument_spec")
	}
	options, values := py.AsDict(r.t.Value(raw)), &py.Dict{}
	for _, name := range options.Keys() {
		if raw, ok := r.t.Scope().Lookup(r.Str(name)); ok {
			values.Set(name, r.value(raw))
		}
	}
	if provided := r.argument("provided_arguments"); provided != nil {
		values.Update(py.AsDict(provided))
	}
	report := argspec.Check(r.Runtime, options, values)
	for _, name := range report.Missing {
		description := strings.Join(mapped(listed(r.WithPlaceholders(rawArgument(py.AsDict(rawArgument(options, name)), "description"))), r.Str), " ")
		r.required(&py.Marker{Uses: []render.Unknown{{Name: name, Key: name, Description: description, Range: r.task.At}}})
	}
	if len(report.Problems) > 0 {
		r.failWith(strings.Join(report.Problems, "; "), "")
	}
}

func (r *run) addHost() {
	r.bind("")
	name, port := inventory.SplitPort(r.text("name", "hostname", "host"))
	groups, vars := r.texts("groupname", "groups", "group"), r.arguments()
	for _, key := range []string{"name", "hostname", "groupname", "groups"} {
		vars.Delete(key)
	}
	if name == "" {
		py.Fail("add_host needs the option name")
	} else if port != 0 {
		vars.Set("ansible_ssh_port", port)
	}
	added, err := r.inventory.Add(name, "", vars)
	py.Check(err)
	for _, group := range groups {
		if group = strings.TrimSpace(group); group != "" {
			r.inventory.Join(r.inventory.Group(group), added)
		}
	}
	r.inventoryChanged()
}

func (r *run) groupBy() {
	r.bind("key parents")
	key := strings.ReplaceAll(r.text("key"), " ", "-")
	if key == "" {
		py.Fail("group_by needs the option key")
	}
	group := r.inventory.Group(key)
	for _, parent := range listed(r.shaped(r.argument("parents"), render.ShapeList)) {
		py.Check(r.inventory.Nest(r.inventory.Group(strings.ReplaceAll(r.Str(parent), " ", "-")), group))
	}
	r.inventory.Join(group, r.host.Host)
	r.inventoryChanged()
}

func (r *run) inventoryChanged() {
	py.Check(r.inventory.Settle())
	r.forgetInventory()
	r.matters("it is taken to")
	r.result.changed = true
}

func (r *run) meta() {
	r.bind(playbook.FreeForm)
	switch what := strings.TrimSpace(r.text(playbook.FreeForm)); what {
	case "noop", "refresh_inventory", "reset_connection", "clear_facts", "clear_host_errors":
	case "flush_handlers":
		if r.frame.handler {
			r.abortOn(render.Errorf(r.task.At, render.CodeEvaluation, "a handler cannot flush the handlers"), r.frame, r.task.At)
		} else if r.doubt == nil {
			r.later.flushing = append(r.later.flushing, r.host)
		}
	case "end_role":
		if r.frame.role() == nil {
			py.Fail("end_role needs to be in a role")
		} else if r.doubt != nil {
			r.matters("the role is taken to go on")
		} else {
			r.host.leaving = r.frame.role()
		}
	case "end_host":
		r.end([]*host{r.host})
	case "end_play":
		r.play.ended = r.play.ended || r.doubt == nil
		fallthrough
	case "end_batch":
		r.once = true
		r.end(r.play.batch)
	default:
		r.abortOn(render.Errorf(r.task.At, render.CodeEvaluation, "meta has no action %s", py.Quote(what)), r.frame, r.task.At)
	}
}

func (r *run) end(hosts []*host) {
	for _, h := range hosts {
		h.ended, h.doubt = h.ended || r.doubt == nil, h.doubt.Join(r.doubt)
	}
}
