package py

import "github.com/kubeplain/kubeplain/render"

// This file has the names of the weighted cost model. It goes with its last caller.

// Step is replaced by the budget's.
func (r *Runtime) Step(int) { r.budget.Step() }

// Scan is replaced by nothing.
func (r *Runtime) Scan(int) { r.budget.Step() }

// Alloc is replaced by the budget's Reserve, or by nothing.
func (r *Runtime) Alloc(bytes int) { r.budget.Reserve(bytes) }

// AllocEach is replaced by the budget's ReserveEach, or by nothing.
func (r *Runtime) AllocEach(count, bytes int) { r.budget.ReserveEach(count, bytes) }

// AllocItems is replaced by [Runtime.ReserveItems], or by nothing.
func (r *Runtime) AllocItems(count int) { r.ReserveItems(count) }

// Fit is replaced by [Runtime.CheckSize].
func (r *Runtime) Fit(bytes int) { r.CheckSize(bytes) }

// Nest is replaced by the budget's Descend.
func (r *Runtime) Nest(depth int) { r.budget.Descend(depth) }

// TryAll is replaced by the budget's Run around [Runtime.Try].
func (r *Runtime) TryAll(operation func()) (stopped *Marker) {
	if exceeded := r.budget.Run(func() { stopped = r.Try(operation) }); exceeded != nil {
		return &Marker{Kind: Failed, Err: exceeded}
	}
	return stopped
}

// IsLimit goes with [Runtime.TryAll].
func (m *Marker) IsLimit() bool { return m.Kind == Failed && m.Err.Code == render.CodeLimit }
