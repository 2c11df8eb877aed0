package modules

import (
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func setFact(run *task.Run, _ *World) {
	run.Bind("")
	t := run.Templar
	arguments, hasUnknowns := run.Arguments()
	facts := &py.Dict{}
	for key, v := range arguments.All() {
		name := t.Str(key)
		if py.Is[*templar.Source](templar.RawText(name, run.Task.At)) {
			name = run.Spell(py.Known(run.Value(t.SourceOf(name, run.Task.At))))
		}
		t.KeepFactAsText(name, run.RawArgument(name), v)
		if t.Engine.Early && !t.IsNative() {
			v = asBoolean(t, v)
		}
		switch {
		case !py.IsIdentifier(name):
			py.Fail("%s is not a valid name for a variable", py.Quote(name))
		case name != "cacheable":
			facts.Set(name, v)
			run.DefineFact(facts, name, key)
		case run.Flag(v, false):
			run.Result.Store = task.CacheableFacts
		}
	}
	if facts.Len() == 0 {
		py.Fail("set_fact needs at least one name and value")
	}
	run.Result.Variables = facts
	run.Result.HasUnknowns = hasUnknowns
	run.Result.Value = py.DictOf("ansible_facts", facts)
}

// asBoolean turns the words into booleans that set_fact does before ansible-core 2.19.
func asBoolean(t *templar.Templar, v py.Value) py.Value {
	text, _ := py.Plain(v).(string)
	for word, truth := range map[string]bool{"true": true, "yes": true, "false": false, "no": false} {
		if strings.EqualFold(text, word) {
			return t.Mark(truth, py.MarksOf(v))
		}
	}
	return v
}
