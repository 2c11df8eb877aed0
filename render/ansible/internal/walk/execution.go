package walk

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/wordlist"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/modules"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// execution is one task on one host, with all the items of its loop.
type execution struct {
	walk  *walk
	task  *playbook.Task
	frame *frame
	host  *host
	paths templar.Paths
	later *followUp
	// once says that the task does not run for the other hosts.
	once bool
	// sharing are the hosts that get what the task sets.
	sharing []*host

	scope templar.Scope
	// local has the loop's variables and what earlier items have set. They win over all others.
	local py.Dict
	// loopVariables are the names of the loop's variables.
	loopVariables []string
	// run is that of the item under way, or else of the task as a whole.
	run *task.Run
	// results are those of the items of a loop so far.
	results []*task.Result
	// effects are those of the items, which last unless the task fails.
	effects []effect
}

// effect is what an item leaves behind.
type effect struct {
	result *task.Result
	// delegate, unless nil, gets the variables in place of the task's host.
	delegate *host
	topics   []string
}

// refresh makes the templar see what has changed in local.
func (e *execution) refresh() {
	e.walk.session.ForgetWords()
	e.run.Templar = e.walk.session.Templar(templar.Layers{e.scope, templar.Vars{Dict: &e.local}}, e.paths)
}

func (e *execution) execute() {
	w := e.walk
	if !w.hasTaskObject() {
		w.abortOn(e.task.TooEarly, e.frame, e.task.At)
	}
	e.scope = w.scope(w.play, e.frame, e.host)
	e.run = &task.Run{
		Task:    e.task,
		Context: &e.frame.context,
		Host:    e.host.entry.Name,
		Log:     w.log,
		Action:  e.task.Action,
		Doubt:   e.frame.doubt.Join(e.host.inPlay.doubt).Join(e.host.inPlay.unsureRescue.doubt),
		Start:   w.log.Position(),
		Guards:  e.frame.guards,

		InUnsureRescue: e.host.inPlay.unsureRescue.doubt != nil,
	}
	e.refresh()
	w.session.Programs = nil // of tasks that were only looked at
	whole := e.guarded(func() {
		e.chooseHosts()
		if selection := w.config.Engine.Steps; len(selection.Skip)+len(selection.Only) > 0 {
			e.run.LeftOut = !selection.Takes(e.run.StepName())
		}
		if e.task.Loop != nil {
			modules.NoteLoopPrograms(e.run, w.world)
			e.loop()
		} else {
			e.run.Result = e.item(e.run.Start)
		}
	})
	modules.NotePrograms(e.run, w.world) // those of a loop with no item
	switch {
	case whole.Failure == nil:
		for _, effect := range e.effects {
			e.keep(effect, whole.Changed)
		}
	case !whole.Ignored:
		e.stop(whole)
	}
	if role := e.frame.role(); role != nil && !whole.Skipped && whole.Doubt == nil && e.task.Action != "meta" {
		role.runs.started[e.host] = true
	}
	e.register(whole)
}

// chooseHosts works out whether the task runs for the first host alone.
func (e *execution) chooseHosts() {
	switch {
	case e.task.Action == "meta":
		what := e.run.Templar.WithPlaceholders(e.run.Templar.Value(task.Raw(e.task.Args, playbook.FreeForm)))
		e.once = !wordlist.Has(metaForEachHost, strings.TrimSpace(e.run.Spell(what)))
	case e.task.Action == "add_host":
		e.once = true
	case e.run.Flag(e.frame.context.Keywords.RunOnce, false):
		e.once = true
		e.sharing = e.walk.play.batch
	}
}

func (e *execution) stop(whole *task.Result) {
	stopped := e.sharing
	if e.once {
		stopped = filter(e.walk.play.batch, (*host).isActive)
	}
	for _, h := range stopped {
		h.fail(e.task, e.frame, whole.Failure, whole.Value)
	}
}

// registered returns the value for register. In doubt, the task may as well have been skipped.
func (e *execution) registered(result *task.Result) py.Value {
	if result.Doubt == nil || e.walk.session.Placeholders {
		return result.Value
	}
	if unknown, ok := result.Value.(*py.Marker); ok && unknown.Fields != nil {
		return &py.Marker{Kind: py.Unknown, Uses: unknown.Uses, Fields: py.DictOf("failed", unknown.Field("failed"))}
	}
	return task.Derived(result.Doubt)
}

// keep makes an effect last. Changed is that of the whole task.
func (e *execution) keep(effect effect, changed py.Value) {
	if effect.result.Variables != nil {
		targets := e.sharing
		if effect.delegate != nil {
			targets = []*host{effect.delegate}
		}
		for _, h := range targets {
			h.store(effect.result.Variables, effect.result.Store)
		}
	}
	if changed == false {
		return
	}
	unsure, _ := changed.(*py.Marker)
	for _, topic := range effect.topics {
		e.notify(notification{topic: topic, doubt: effect.result.Doubt.Join(unsure)})
	}
}

// item runs the task once, if its conditions hold. Start is the position of the log before anything that it needs.
func (e *execution) item(start task.Position) *task.Result {
	e.walk.budget.Step()
	whole := e.run
	e.run = new(*whole)
	e.run.Start = start
	e.run.Result = nil
	result := e.guarded(func() {
		if condition := e.run.FirstFalse(e.frame.context.Keywords.When); condition != nil {
			e.run.Result = skipped(*condition)
			e.traceSkip(e.run.Guards.Innermost())
			e.noteSkipped(map[string]bool{})
			return
		}
		e.run.Result = &task.Result{Changed: false}
		e.act()
		e.conclude()
	})
	modules.NoteItemPrograms(e.run, e.walk.world)
	e.recordOrigins(result)
	whole.Templar = e.run.Templar
	e.run = whole
	return result
}

// skipped returns the result of a task whose condition is false.
func skipped(condition playbook.Condition) *task.Result {
	value := py.DictOf(
		"changed", false,
		"skipped", true,
		"skip_reason", "Conditional result was False",
		"false_condition", condition.Written(),
	)
	return &task.Result{Value: value, Skipped: true, Changed: false}
}

// act does what the task's module stands for.
func (e *execution) act() {
	run := e.run
	if e.task.ComputedAction != nil {
		run.Action = playbook.ShortName(run.Spell(py.Known(run.Value(e.task.ComputedAction))))
		if strings.HasPrefix(run.Action, "include_") {
			py.Fail("the name of %s cannot be computed", run.Action)
		}
	}
	e.walk.facts.noteModule(run.Action)
	switch {
	case run.Action == "meta":
		e.meta()
	case run.Action == playbook.IncludeTasks || run.Action == playbook.IncludeRole:
		e.askToInclude()
	case len(e.task.FailedWhen) == 0:
		modules.Run(run, e.walk.world)
	default:
		e.actForFailedWhen()
	}
	if run.Result.NotRun {
		if path := e.walk.findModule(run); path != "" {
			e.walk.noteOwnModule(path)
		}
	}
	e.later.inventoryChanged = e.later.inventoryChanged || run.Result.InventoryChanged
}

// actForFailedWhen leaves a module's own failure for failed_when to judge. One in templating its arguments unwinds.
func (e *execution) actForFailedWhen() {
	run := e.run
	stopped := run.Templar.Try(func() { modules.Run(run, e.walk.world) })
	if stopped == nil {
		return
	}
	isOwn := stopped.Kind == py.Failed && (stopped.Err.Code == render.CodeTaskFailed || stopped.Err.Range.File == "")
	if !isOwn || run.Guessed != nil {
		stopped.Trip()
	}
	run.Result.Failure = stopped.Err
	if run.Result.Value == nil {
		run.Result.Value = py.DictOf("msg", e.failureMessage(stopped.Err))
	}
}
