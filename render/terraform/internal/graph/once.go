package graph

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// cells keeps values that are evaluated once, by address. An entry without a value is being evaluated.
type cells map[string]*cty.Value

// once returns the value at an address, and computes it on first use. A reference to it meanwhile is a cycle.
func (r *run) once(store *cells, address string, compute func() cty.Value) cty.Value {
	if r.eval.Tracing() {
		return r.onceTraced(store, address, compute)
	}
	return r.computeOnce(store, address, compute)
}

func (r *run) computeOnce(store *cells, address string, compute func() cty.Value) cty.Value {
	known, found := (*store)[address]
	if known != nil {
		return *known
	}
	if found {
		return r.cycle(address)
	}
	if *store == nil {
		*store = cells{}
	}
	(*store)[address] = nil
	r.eval.Budget.Enter()
	at := r.eval.At
	onFile := r.eval.OnFile
	r.eval.OnFile = nil // the files belong to this declaration, not to the first that refers to it
	r.pending = append(r.pending, address)
	v := compute()
	r.pending = r.pending[:len(r.pending)-1]
	r.eval.OnFile = onFile
	r.eval.At = at
	r.eval.Budget.Leave()
	(*store)[address] = &v
	return v
}

func (r *run) cycle(address string) cty.Value {
	chain := strings.Join(r.pending[max(0, slices.Index(r.pending, address)):], " → ")
	problem := render.Errorf(r.eval.At, render.CodeEvaluation, "the references form a cycle: %s → %s", chain, address)
	return value.Failed(*problem.WithHint("change one of them so that it does not depend on the next"))
}

func failure(at render.Range, format string, args ...any) cty.Value {
	return value.Failed(*render.Errorf(at, render.CodeEvaluation, format, args...))
}
