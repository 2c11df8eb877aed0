package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// loop is what a pass over a collection found, besides its results.
type loop struct {
	marks []cty.ValueMarks
	// undecided has the unknown values on which the number of results depends, and what those results would need.
	undecided []cty.Value
	// guessed has the results that the loop may have besides.
	guessed []cty.Value
	// held counts the results, with those of the loops that are their values.
	held int
	// mayRepeat says that two passes may be for the same member of a set.
	mayRepeat bool
}

func (l *loop) unmark(v cty.Value) cty.Value {
	bare, marks := v.Unmark()
	if marks != nil {
		l.marks = append(l.marks, marks)
	}
	return bare
}

// iterate calls yield for each item of a for expression that passes its condition.
func (e *Evaluator) iterate(x *hclsyntax.ForExpr, in *env, l *loop, yield func(*env)) {
	shape := render.ShapeList
	if x.KeyVar != "" {
		shape = render.ShapeMap
	}
	source := e.eval(x.CollExpr, in)
	members := value.Members(source)
	// A map has no order, and two equal members would give it the same entry.
	isOpenSet := members != nil && x.KeyExpr != nil && !x.Group
	if isOpenSet {
		source = cty.TupleVal(members)
	}
	collection, anyItem := e.items(source, shape, x.CollExpr.Range())
	origin := e.Inputs.Of(x.CollExpr)
	bind := func(key, item cty.Value) *env {
		if x.KeyVar == "" {
			return in.bind(x.ValVar, item)
		}
		return in.bind(x.KeyVar, key).bind(x.ValVar, item)
	}
	guess := func(inner *env, parts ...hclsyntax.Expression) {
		for _, part := range parts {
			if part != nil {
				v := e.speculate(part, inner)
				l.undecided = append(l.undecided, v)
				if part == x.ValExpr {
					l.guessed = append(l.guessed, v)
				}
			}
		}
	}
	if !collection.IsKnown() {
		l.undecided = append(l.undecided, collection)
		guess(bind(cty.DynamicVal, anyItem), x.CondExpr, x.KeyExpr, x.ValExpr)
		return
	}
	marks := value.MarksOf(collection.Marks())
	collection = l.unmark(collection)
	if collection.IsNull() || !collection.CanIterateElements() {
		l.undecided = append(l.undecided,
			e.fail(x.CollExpr.Range(), "for needs a collection, not %s", value.Describe(collection)))
		return
	}
	for key, item := range collection.Elements() {
		e.At = syntax.Range(x.SrcRange)
		e.Budget.Step()
		if isOpenSet {
			key = item
			l.mayRepeat = true
		}
		inner := bind(key, value.WithNodeMarks(item, marks)) // so that no error in the body quotes a protected item
		if origin != nil {
			traceItem(x, inner, origin, collection, key)
		}
		if x.CondExpr != nil {
			condition := e.required(x.CondExpr, inner, cty.Bool, "a condition")
			if !condition.IsKnown() {
				l.undecided = append(l.undecided, condition)
				guess(inner, x.KeyExpr, x.ValExpr)
				continue
			}
			if l.unmark(condition).False() {
				continue
			}
		}
		yield(inner)
	}
}

func (e *Evaluator) comprehension(x *hclsyntax.ForExpr, in *env) cty.Value {
	var l loop
	var result cty.Value
	if x.KeyExpr == nil {
		var items []cty.Value
		e.iterate(x, in, &l, func(inner *env) {
			items = append(items, e.item(x, inner, &l))
		})
		result = cty.TupleVal(items)
	} else {
		result = e.objectComprehension(x, in, &l)
	}
	e.heldByLastLoop = l.held
	result = result.WithMarks(l.marks...)
	if l.undecided == nil {
		return result
	}
	whole := e.Derived(cty.DynamicPseudoType, append(l.undecided, result)...)
	if len(e.failures) > 0 || !slices.ContainsFunc(l.guessed, isDeferred) {
		return whole
	}
	return value.Defer(&guessedItems{evaluator: e, whole: whole, candidates: l.guessed}, cty.DynamicPseudoType)
}

// item returns one result of a loop. Nested loops multiply their results, so it checks the size of the whole.
func (e *Evaluator) item(x *hclsyntax.ForExpr, in *env, l *loop) cty.Value {
	const itemSize = 64 // about what cty keeps for the smallest value, with its type
	item := e.eval(x.ValExpr, in)
	l.held++
	if _, isLoop := x.ValExpr.(*hclsyntax.ForExpr); isLoop {
		l.held += e.heldByLastLoop
		if limit := e.Budget.Limits().Size; int64(l.held)*itemSize > limit {
			e.Budget.Exceed(budget.SizeError(limit))
		}
	}
	return item
}

func (e *Evaluator) objectComprehension(x *hclsyntax.ForExpr, in *env, l *loop) cty.Value {
	groups := map[string][]cty.Value{}
	e.iterate(x, in, l, func(inner *env) {
		key := e.key(x.KeyExpr, inner)
		item := e.item(x, inner, l)
		if !key.IsKnown() {
			l.undecided = append(l.undecided, key, item)
			return
		}
		name := l.unmark(key).AsString()
		switch {
		case groups[name] != nil && (l.mayRepeat || value.HoldsPlaceholder(key)):
			l.undecided = append(l.undecided, key, item) // the real keys may or may not be equal
		case groups[name] != nil && !x.Group:
			e.fail(x.KeyExpr.Range(), "two items give the same %s; to group them, write ... after the value",
				describeKey(key))
		}
		groups[name] = append(groups[name], item)
	})
	fields := make(map[string]cty.Value, len(groups))
	for name, items := range groups {
		fields[name] = items[0]
		if x.Group {
			fields[name] = cty.TupleVal(items)
		}
	}
	return cty.ObjectVal(fields)
}
