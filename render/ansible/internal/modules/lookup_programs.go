package modules

import (
	"cmp"
	"slices"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/ansible/internal/describe"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// This file takes the command of the lookup pipe or lines for a shell task on the controller that is not followed.

// NoteLoopPrograms yields a step for each command of with_pipe or with_lines that changes a cluster.
func NoteLoopPrograms(run *task.Run, world *World) {
	for _, shell := range loopShells(run) {
		world.noteShell(shell)
	}
}

// NoteItemPrograms does the same for the lookups of a run that has ended.
func NoteItemPrograms(run *task.Run, world *World) {
	if run.Result.NotRun || run.Action == "debug" && !run.Result.Skipped {
		evaluateForPrograms(run)
	}
	NotePrograms(run, world)
}

// NotePrograms does the same for the lookups that were evaluated since it was last called.
func NotePrograms(run *task.Run, world *World) {
	if len(world.session.Programs) == 0 {
		return
	}
	for _, shell := range lookupShells(run) {
		world.noteShell(shell)
	}
	world.session.Programs = nil
}

// programsMayWrite judges the lookups of a task that has no host to run on.
func programsMayWrite(run *task.Run, world *World) bool {
	world.session.Programs = nil
	evaluateForPrograms(run)
	writes := func(shell lookupShell) bool { return classify(shell.run, world).kind != "" }
	return slices.ContainsFunc(slices.Concat(lookupShells(run), loopShells(run)), writes)
}

// evaluateForPrograms evaluates what a walk otherwise does not need of a task, if that may run such a command.
func evaluateForPrograms(run *task.Run) {
	t := run.Templar
	if !t.Engine.HasPrograms() {
		return
	}
	raws := slices.Concat(run.Sources(), run.Context.Keywords.Environment)
	if name, isText := task.Raw(run.Task.Args, "var").(string); isText && run.Action == "debug" {
		raws = append(raws, t.SourceOf("{{ "+name+" }}", run.Task.At))
	}
	unset := len(t.UnsetEnv)
	t = t.Templar(t.Scope(), t.Paths) // the run's own remembers variables, and would not call their lookups again
	for _, raw := range raws {
		if describe.Reaches(t.Scope(), raw, templar.MayRunClusterProgram) {
			t.Markers(t.MarkedValue(raw))
		}
	}
	t.UnsetEnv = t.UnsetEnv[:unset]
}

// lookupShell is the run of a shell task that stands for a lookup's command.
type lookupShell struct {
	lookup string
	run    *task.Run
}

func loopShells(run *task.Run) (shells []lookupShell) {
	if loop := run.Task.Loop; loop != nil && templar.RunsPrograms(loop.Lookup) {
		items := loop.Items
		if list, ok := run.Templar.MarkedValue(items).(*py.List); ok && !py.Is[*py.List](items) {
			items = list
		}
		for _, item := range task.Listed(items) {
			shells = append(shells, newLookupShell(run, loop.Lookup, py.DictOf("cmd", item)))
		}
	}
	return shells
}

// lookupShells has each command once, however often the walk has evaluated its lookup.
func lookupShells(run *task.Run) (shells []lookupShell) {
	t := run.Templar
	seen := map[string]bool{}
	for _, program := range t.Programs {
		key := cmp.Or(describe.Sketch(t, program.Line), program.Code)
		if seen[key] {
			continue
		}
		seen[key] = true
		arguments := py.DictOf("cmd", program.Line)
		if program.Line == nil {
			// A sketch has no marks. The call and its variables show what has changed.
			arguments.Set("cmd", t.Mark(describe.SketchProgram(t, program), rendered.Protected))
			arguments.Set("call", t.SourceOf("{{ "+program.Code+" }}", program.At))
		}
		shells = append(shells, newLookupShell(run, program.Lookup, arguments))
	}
	return shells
}

// newLookupShell leaves out the keywords that do not reach a lookup, such as check_mode and environment.
func newLookupShell(run *task.Run, lookup string, arguments *py.Dict) lookupShell {
	context := *run.Context
	context.Keywords = playbook.Keywords{
		When:       context.Keywords.When,
		NoLog:      context.Keywords.NoLog,
		DelegateTo: localhost,
	}
	own := run.Task
	return lookupShell{lookup: lookup, run: &task.Run{
		Task: &playbook.Task{
			At:      own.At,
			Name:    own.Name,
			RawName: own.RawName,
			Module:  cmp.Or(own.Module, run.Action),
			Action:  "shell",
			Args:    arguments,
		},
		Context: &context,
		Host:    run.Host,
		Templar: run.Templar,
		Log:     run.Log,
		Action:  "shell",
		Doubt:   run.Doubt,
		LeftOut: run.LeftOut,
		Start:   run.Log.Position(),
		Result:  &task.Result{},
		Guards:  run.Guards,
	}}
}

func (w *World) noteShell(shell lookupShell) {
	defer w.feedsNoObject()()
	defer w.session.ForgetPrograms()()
	run := shell.run
	if use := classify(run, w); use.kind != "" {
		w.notRendered(run, use.kind, "through the lookup "+shell.lookup+", "+use.reason, "")
		noteUnfollowedApplies(run, w)
	}
	noteRepositoryCommands(run, w)
	noteSwitches(run, w)
}
