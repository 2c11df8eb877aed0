package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/shlex"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// iniFile is the state of reading an INI file.
type iniFile struct {
	*reader
	group *Group
	kind  string
	// vars has the entries of the vars section that is being read.
	vars *py.Dict
	// undeclared has the line at which a group is first used, until it gets a section of hosts or children.
	undeclared map[string]int
	// parents has the groups that wait for that section, which is when the child takes its place in them.
	parents map[string][]*Group
}

func (r *reader) ini(text string) error {
	f := &iniFile{
		reader:     r,
		group:      r.Group(ungroupedName),
		vars:       &py.Dict{},
		undeclared: map[string]int{},
		parents:    map[string][]*Group{},
	}
	for line := range strings.Lines(text) {
		r.at.Line++
		r.budget.Step()
		if err := f.line(strings.TrimSpace(line)); err != nil {
			return err
		}
	}
	if len(f.undeclared) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(f.undeclared)))
		r.at.Line = f.undeclared[name]
		return syntaxError("the group %s is never declared", name).WithHint("add a section [%s]", name)
	}
	return f.endSection()
}

func (f *iniFile) endSection() error {
	if f.vars.Len() == 0 {
		return nil
	}
	vars := f.vars
	f.vars = &py.Dict{}
	return f.define(f.group, vars)
}

// isName reports whether a text is the name of a group, and the rest of its line at most a comment.
func isName(name, rest string) bool {
	rest = strings.TrimSpace(rest)
	return name != "" && !strings.ContainsAny(name, ":] \t") && (rest == "" || rest[0] == '#')
}

func (f *iniFile) line(line string) error {
	if line == "" || line[0] == '#' || line[0] == ';' {
		return nil
	}
	title, rest, closed := strings.Cut(line[1:], "]")
	name, kind, _ := strings.Cut(title, ":")
	switch {
	case line[0] == '[' && closed && isName(name, rest):
		return f.section(name, kind)
	case line[0] == '[' && strings.HasSuffix(line, "]"):
		return syntaxError("%s is not a valid section", line).WithHint("take the spaces out of it")
	case f.kind == "vars":
		key, value, ok := strings.Cut(line, "=")
		if !ok {
			return syntaxError("a vars section needs lines of the form name=value")
		}
		f.vars.Set(strings.TrimSpace(key), f.value(strings.TrimSpace(value)))
		f.trace(f.vars, strings.TrimSpace(key))
		return nil
	case f.kind == "children":
		name = strings.Fields(line)[0]
		if !isName(name, line[len(name):]) {
			return syntaxError("a children section needs the name of one group on each line")
		}
		if f.groupByName[name] != nil {
			return f.Nest(f.group, f.Group(name))
		}
		f.undeclared[name] = cmp.Or(f.undeclared[name], f.at.Line)
		f.parents[name] = append(f.parents[name], f.group)
		return nil
	}
	return f.host(line)
}

func (f *iniFile) section(name, kind string) error {
	if err := f.endSection(); err != nil {
		return err
	}
	if kind == "vars" && f.groupByName[name] == nil {
		f.undeclared[name] = cmp.Or(f.undeclared[name], f.at.Line)
	}
	f.group = f.Group(name)
	f.kind = kind
	switch kind {
	case "vars":
	case "", "hosts", "children":
		for _, parent := range f.parents[name] {
			if err := f.Nest(parent, f.group); err != nil {
				return err
			}
		}
		delete(f.undeclared, name)
		delete(f.parents, name)
	default:
		return syntaxError("the section [%s:%s] is of no known kind", name, kind).WithHint("write :vars or :children")
	}
	return nil
}

func (f *iniFile) host(line string) error {
	words, closed := shlex.SplitWithComments(line)
	if !closed || len(words) == 0 {
		return syntaxError("a quote on this line is never closed")
	}
	vars := &py.Dict{}
	for _, word := range words[1:] {
		key, value, ok := strings.Cut(word, "=")
		if !ok {
			return syntaxError("after a host come only pairs of the form name=value").
				WithHint("put quotes around a value with spaces")
		}
		vars.Set(key, f.value(value))
		f.trace(vars, key)
	}
	return f.addHosts(f.group, words[0], vars)
}

// trace records that a variable is set on the current line.
func (f *iniFile) trace(vars *py.Dict, name string) {
	if f.session.Tracing() {
		vars.Define(name, &py.Definition{At: f.at})
	}
}

// value reads a Python literal, and anything else as text.
func (f *iniFile) value(text string) py.Value {
	literal, valid := templar.PythonLiteral(text, false, f.budget.Limits())
	if before, _, commented := strings.Cut(text, "#"); !valid && commented {
		literal, valid = templar.PythonLiteral(before, false, f.budget.Limits())
	}
	if !valid {
		literal = text
	}
	return rawData(literal, f.at)
}

func rawData(v py.Value, at render.Range) py.Value {
	switch v := v.(type) {
	case string:
		return templar.RawText(v, at)
	case *py.List:
		return py.NewList(lists.Map(v.Items(), func(item py.Value) py.Value { return rawData(item, at) })...)
	case *py.Dict:
		for key, item := range v.All() {
			v.Set(key, rawData(item, at))
		}
	}
	return v
}
