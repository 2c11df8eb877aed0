package jinja

import (
	"fmt"
	"slices"

	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// loop is one run of a for statement, and the value of its variable loop.
type loop struct {
	state     *State
	statement *syntax.For
	home      home
	depth     int

	// The source is a list or a range. A list may grow while the loop runs.
	list    *py.List
	numbers *py.Range
	taken   int
	// ahead has the items that passed the condition and are still to come.
	ahead          []Value
	index          int
	length         int
	previous       Value
	current        Value
	lastChanged    *py.List
	scope          frame
	conditionScope frame
	// inlineBindings spares small loops the allocation of their bindings and of one item ahead.
	inlineBindings [3]binding
	inlineAhead    [1]Value

	// In a traced run: the origin of the source, whether that is a dictionary, and the guards around the loop.
	origin   *trace.Origin
	overKeys bool
	guards   *trace.Guard
}

func (s *State) loop(statement *syntax.For, items Value, depth int) {
	s.at = statement.Items.Where()
	l := s.loopPool.take()
	*l = loop{state: s, statement: statement, home: s.home, depth: depth, index: -1}
	l.scope = frame{parent: s.frame, bindings: l.inlineBindings[:0:2]}
	l.conditionScope = frame{parent: s.frame, bindings: l.inlineBindings[2:2]}
	l.ahead = l.inlineAhead[:0]
	if s.tracer != nil {
		l.origin = s.tracer.inputs.Of(statement.Items)
		l.overKeys = py.Is[*py.Dict](items)
		l.guards = s.guards
	}
	switch items := items.(type) {
	case *py.Marker:
		l.overMarker(items)
		return
	case *py.List:
		l.list = items
	case *py.Range:
		l.numbers = items
	default:
		l.list = py.NewList(slices.Clone(s.Items(items))...)
	}
	outer := s.chosenBy
	s.chosenBy |= py.MarksOf(items)
	l.run()
	if l.index < 0 {
		s.scoped(func() { s.execute(statement.Else) })
	}
	s.chosenBy = outer
	if statement.Contained {
		s.loopPool = append(s.loopPool, l)
	}
}

// overMarker runs the body once, for an item that stands for all.
func (l *loop) overMarker(items *py.Marker) {
	s := l.state
	s.record(items, render.ShapeList)
	item := items.Below(render.EachItem)
	if items.Derived {
		item = &py.Marker{Kind: py.Unknown, Uses: items.Uses, Derived: true}
	}
	l.list = py.NewList(item)
	s.exploreBranches(l.statement.Items, items, l.run, func() { s.scoped(func() { s.execute(l.statement.Else) }) })
}

func (l *loop) run() {
	s := l.state
	outer := s.frame
	for {
		item, ok := l.next()
		if !ok {
			return
		}
		l.index++
		l.previous = l.current
		l.current = item
		l.scope.clear()
		s.frame = &l.scope
		s.assign(l.statement.Target, item)
		if l.statement.UsesLoop {
			l.scope.set("loop", l)
		}
		if s.tracer != nil {
			s.traceItem(l, item)
		}
		s.execute(l.statement.Body)
		s.frame = outer
		s.guards = l.guards
	}
}

func (l *loop) next() (Value, bool) {
	if len(l.ahead) == 0 {
		return l.take()
	}
	item := l.ahead[0]
	if len(l.ahead) == 1 {
		l.ahead = l.ahead[:0] // keeps the room for the next look ahead
	} else {
		l.ahead = l.ahead[1:]
	}
	return item, true
}

func (l *loop) left() int {
	if l.list != nil {
		return l.list.Len() - l.taken
	}
	return l.numbers.Len() - l.taken
}

// take returns the next item of the source that passes the condition.
func (l *loop) take() (item Value, ok bool) {
	for l.left() > 0 {
		l.state.Budget().Step()
		if l.list != nil {
			item = l.list.At(l.taken)
		} else {
			item = l.numbers.At(l.taken)
		}
		l.taken++
		if l.statement.Condition == nil || l.passes(item) {
			return item, true
		}
	}
	return nil, false
}

func (l *loop) passes(item Value) bool {
	s := l.state
	caller := s.home
	s.home = l.home
	s.frame = &l.conditionScope
	s.assign(l.statement.Target, item)
	condition := s.eval(l.statement.Condition)
	s.home = caller
	if marker, ok := condition.(*py.Marker); ok {
		s.record(marker, render.ShapeBool)
		return true
	}
	s.chosenBy |= py.ChoiceMarks(condition) // until the loop ends
	return py.Truth(condition)
}

// lookAhead takes one more item early, and reports whether there was one.
func (l *loop) lookAhead() bool {
	item, ok := l.take()
	if ok {
		l.ahead = append(l.ahead, item)
	}
	return ok
}

func (l *loop) hasNext() bool { return len(l.ahead) > 0 || l.lookAhead() }

// Len is the number of items that pass the condition. As in Jinja, the first answer stays though the list grows.
func (l *loop) Len() int {
	if l.length == 0 {
		for more := l.statement.Condition != nil; more; {
			more = l.lookAhead()
		}
		l.length = l.index + 1 + len(l.ahead) + l.left()
	}
	return l.length
}

func (*loop) TypeName() string { return "LoopContext" }

func (l *loop) Repr(*py.Runtime) string {
	return fmt.Sprintf("<LoopContext %d/%d>", l.index+1, l.Len())
}

func (l *loop) Attr(_ *py.Runtime, name string) (Value, bool) {
	switch name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "first":
		return l.index == 0, true
	case "last":
		return !l.hasNext(), true
	case "length":
		return l.Len(), true
	case "revindex":
		return l.Len() - l.index, true
	case "revindex0":
		return l.Len() - l.index - 1, true
	case "depth":
		return l.depth, true
	case "depth0":
		return l.depth - 1, true
	case "previtem":
		return l.previous, l.index > 0
	case "nextitem":
		if l.hasNext() {
			return l.ahead[0], true
		}
	case "cycle":
		return l.state.closure(name, "*items", func(c *Call) Value {
			if len(c.Rest) == 0 {
				py.Fail("loop.cycle needs items")
			}
			return c.Rest[l.index%len(c.Rest)]
		}), true
	case "changed":
		return l.state.closure(name, "*values", func(c *Call) Value {
			last := l.lastChanged
			l.lastChanged = py.NewTuple(slices.Clone(c.Rest)...)
			return last == nil || !c.Equal(last, l.lastChanged)
		}), true
	}
	return nil, false
}

// Call runs a recursive loop again, one level deeper.
func (l *loop) Call(_ *py.Runtime, args []Value, _ []py.Keyword) Value {
	if !l.statement.Recursive || len(args) != 1 {
		py.Fail("loop() takes one argument, and only in a loop that is marked recursive")
	}
	items := args[0]
	return l.state.callBody(l.home, l.home.frame, func() { l.state.loop(l.statement, items, l.depth+1) })
}
