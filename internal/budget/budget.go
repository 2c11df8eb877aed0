// Package budget ends the work on an input that would never finish, or would not fit in memory.
//
// Code checks size before it allocates and depth before it descends, and counts one step for each node, iteration or
// call, with no weights. A watchdog of processor time and heap covers whatever is slow in itself.
//
// There is one way to unwind: a method that finds a limit passed panics, and [Budget.Run] turns that into an error.
package budget

import (
	"context"
	"math"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/kubeplain/kubeplain/internal/budget/cpuclock"
	"github.com/kubeplain/kubeplain/render"
)

// Budget is the account of one input. It belongs to one goroutine.
type Budget struct {
	ctx context.Context
	// initial has the limits before any input was admitted.
	initial Limits
	limits  Limits
	steps   int64
	depth   int
	// admitted counts the bytes of input.
	admitted int

	// due is set by a timer when the watchdog should look again.
	due       atomic.Bool
	timer     *time.Timer
	clock     cpuclock.Stopwatch
	running   bool
	spent     time.Duration
	heapFloor int64
	// reserved counts the bytes that were announced since the last look at the heap.
	reserved int64

	// exceeded stays set, so that a library or a construct of the source that swallows the panic gains nothing.
	exceeded *render.Diagnostic
}

// unwinding is the value of the panic that ends the work.
type unwinding struct{}

// New returns a full budget, which also ends when the context does.
func New(ctx context.Context, limits Limits) *Budget {
	b := &Budget{ctx: ctx, initial: limits, limits: limits, heapFloor: -1, clock: cpuclock.Start()}
	b.due.Store(true)
	return b
}

// Limits returns the limits as they stand.
func (b *Budget) Limits() Limits { return b.limits }

// Fresh returns a full budget with the same limits and context, for work whose result several inputs share.
func (b *Budget) Fresh() *Budget { return New(b.ctx, b.initial) }

// Again returns a full budget with the limits as they stand, for a second pass over the same input.
func (b *Budget) Again() *Budget { return New(b.ctx, b.limits) }

// Context returns the context that ends the work, for a program that is run as a part of it.
func (b *Budget) Context() context.Context { return b.ctx }

// Run does work, and returns the error of the limit that ended it, or nil. The error has [render.CodeLimit] and no
// position. Calls may nest, but a budget that is spent stays spent.
func (b *Budget) Run(work func()) (exceeded *render.Diagnostic) {
	if !b.running {
		runtime.LockOSThread() // the clock is a thread's
		b.running = true
		b.clock = cpuclock.Start()
		defer b.pause()
	}
	defer func() {
		if b.exceeded == nil {
			return
		}
		// Once a limit is passed, any panic is ours or follows from it.
		_ = recover()
		exceeded = new(*b.exceeded)
	}()
	work()
	return nil
}

func (b *Budget) pause() {
	b.spent += b.clock.Elapsed()
	b.running = false
	runtime.UnlockOSThread()
}

// Exceed unwinds with the error of a limit. It serves the fixed limits of one operation, and a limit that work on a
// [Budget.Fresh] budget has met.
func (b *Budget) Exceed(limit *render.Diagnostic) {
	if b.exceeded == nil {
		b.exceeded = limit
	}
	b.due.Store(true)
	panic(unwinding{})
}

// Admit raises the limits for this many bytes of input. Call it once for each file that the input reads.
func (b *Budget) Admit(bytes int) {
	b.limits.Work += workPerInputByte * int64(bytes)
	b.limits.Size += sizePerInputByte * int64(bytes)
	b.limits.Memory += memoryPerInputByte * int64(bytes)
	b.admitted += bytes
	if b.limits.Time > 0 {
		b.limits.Time = max(b.initial.Time, timePerInputByte*time.Duration(b.admitted))
	}
}

// Step counts one node, iteration or call.
func (b *Budget) Step() {
	b.steps++
	if b.steps > b.limits.Work || b.due.Load() {
		b.watch()
	}
}

// Reserve checks that a value or text of this many bytes may be made. Call it first wherever a result can be far
// larger than its operands.
func (b *Budget) Reserve(bytes int) {
	if bytes < 0 || int64(bytes) > b.limits.Size {
		b.Exceed(SizeError(b.limits.Size))
	}
	b.reserved += int64(bytes)
	if b.reserved > heapInterval {
		b.watchHeap()
	}
}

// ItemSize is what one item of a list or map counts in bytes.
const ItemSize = 16

// ReserveEach is [Budget.Reserve] for count pieces of one size, safe from overflow. A count below 1 is none.
func (b *Budget) ReserveEach(count, bytes int) {
	if count <= 0 || bytes <= 0 {
		return
	}
	if count > math.MaxInt/bytes {
		b.Exceed(SizeError(b.limits.Size))
	}
	b.Reserve(count * bytes)
}

// Count checks a number of objects, instances or hosts, which the message calls things.
func (b *Budget) Count(n int, things string) {
	if int64(n) > b.limits.Count {
		b.Exceed(limitError("count limit of %d %s", b.limits.Count, things))
	}
}

// Descend counts a step for visiting a node of syntax or data, and checks its depth.
func (b *Budget) Descend(depth int) {
	if depth > MaxNesting {
		b.Exceed(nestingError())
	}
	b.Step()
}

// Enter counts one more level of calls, until [Budget.Leave].
func (b *Budget) Enter() {
	if b.depth >= MaxRecursion {
		b.Exceed(limitError("recursion limit of %d calls", MaxRecursion).
			WithHint("look for a macro, include, variable or module that leads back to itself"))
	}
	b.depth++
	b.Step()
}

// Leave ends the level that [Budget.Enter] began.
func (b *Budget) Leave() { b.depth-- }
