package render

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/kubeplain/kubeplain/render/internal/cpuclock"
)

// The limits that no setting raises, because they protect the stack.
const (
	// MaxNesting bounds how deeply syntax and data nest: brackets, blocks, lists in lists.
	MaxNesting = 1000
	// MaxRecursion bounds the chain of calls: macros, includes, variables that refer to variables, modules.
	MaxRecursion = 500
)

// ItemSize is what one item of a list or map counts in bytes, for [Budget.Alloc].
const ItemSize = 16

// Limits bound what one input may cost. They lie far above real use.
type Limits struct {
	// Work is a number of steps. A step is the cheapest operation of an evaluator, some tens of nanoseconds;
	// dearer operations count as several.
	Work int64
	// Size is the most bytes in one file, value or rendered text.
	Size int64
	// Memory is the most bytes that all values together may take, freed or not.
	Memory int64
	// Count is the most objects, resource instances or hosts.
	Count int64
	// Time, unless zero, is the most processor time. It stops work whose steps are far dearer than they count.
	// The clock is a thread's, so call [runtime.LockOSThread] before [NewBudget].
	Time time.Duration
}

// DefaultLimits returns the limits of a run that sets none. They are the same on every machine, so none is of time.
func DefaultLimits() Limits {
	return Limits{Work: 60_000_000, Size: 64 << 20, Memory: 640 << 20, Count: 250_000}
}

// Times returns the limits multiplied by a factor.
func (l Limits) Times(factor int64) Limits {
	return Limits{
		Work: l.Work * factor, Size: l.Size * factor, Memory: l.Memory * factor, Count: l.Count * factor,
		Time: l.Time * time.Duration(factor),
	}
}

// checkInterval is the number of steps between looks at the context and the clock.
const checkInterval = 1 << 10

// Budget is the one account of work and size that everything done for an input draws on. Its errors are
// diagnostics with [CodeLimit] and no position, and no construct of a source language may catch them.
// A Budget belongs to one goroutine.
type Budget struct {
	ctx       context.Context
	limits    Limits
	clock     cpuclock.Stopwatch
	work      int64
	nextCheck int64
	memory    int64
	depth     int
}

// NewBudget returns a full budget, which also ends when the context does.
func NewBudget(ctx context.Context, limits Limits) *Budget {
	return &Budget{ctx: ctx, limits: limits, clock: cpuclock.Start()}
}

// Limits returns the limits that the budget started with.
func (b *Budget) Limits() Limits { return b.limits }

// Fresh returns a full budget with the same limits and context, for work that several inputs share.
func (b *Budget) Fresh() *Budget { return NewBudget(b.ctx, b.limits) }

// Step charges n steps of work.
func (b *Budget) Step(n int) error {
	b.work += int64(n)
	if b.work < b.nextCheck {
		return nil
	}
	return b.checkWork()
}

func (b *Budget) checkWork() error {
	if b.work > b.limits.Work {
		return raisable("work limit of %d steps", b.limits.Work)
	}
	if b.limits.Time > 0 && b.clock.Exceeds(b.limits.Time) {
		return Errorf(Range{}, CodeLimit, "the input is past the time limit of %v", b.limits.Time).
			WithHint("if it really needs that much, raise --time-limit, or all limits with --limit-factor")
	}
	if err := b.ctx.Err(); err != nil {
		return Errorf(Range{}, CodeLimit, "stopped: %v", err)
	}
	b.nextCheck = min(b.work+checkInterval, b.limits.Work+1)
	return nil
}

// Fit checks that one value or text of this many bytes may exist, and charges nothing.
func (b *Budget) Fit(bytes int) error {
	if bytes < 0 || int64(bytes) > b.limits.Size {
		return sizeError(b.limits.Size)
	}
	return nil
}

// Alloc charges for a value of this many bytes. Call it before making the value.
func (b *Budget) Alloc(bytes int) error {
	if err := b.Fit(bytes); err != nil {
		return err
	}
	if b.memory += int64(bytes); b.memory > b.limits.Memory {
		return raisable("memory limit of %d MiB", b.limits.Memory>>20)
	}
	return nil
}

// AllocEach is [Budget.Alloc] for count pieces of one size, safe from overflow. A count below 1 costs nothing.
func (b *Budget) AllocEach(count, bytes int) error {
	if count <= 0 || bytes <= 0 {
		return nil
	}
	if count > math.MaxInt/bytes {
		return sizeError(b.limits.Size)
	}
	return b.Alloc(count * bytes)
}

// Count checks a number of objects, instances or hosts, which the message calls things.
func (b *Budget) Count(n int, things string) error {
	if int64(n) > b.limits.Count {
		return raisable("count limit of %d %s", b.limits.Count, things)
	}
	return nil
}

// Enter counts one more level of calls. Unless it fails, [Budget.Leave] must follow.
func (b *Budget) Enter() error {
	if b.depth >= MaxRecursion {
		return Errorf(Range{}, CodeLimit, "the input is past the recursion limit of %d calls", MaxRecursion).
			WithHint("look for a macro, include, variable or module that leads back to itself")
	}
	b.depth++
	return nil
}

// Leave ends the level that [Budget.Enter] began.
func (b *Budget) Leave() { b.depth-- }

// Nest checks a depth of syntax or data against [MaxNesting].
func Nest(depth int) error {
	if depth <= MaxNesting {
		return nil
	}
	return Errorf(Range{}, CodeLimit, "the input is past the nesting limit of %d levels", MaxNesting).
		WithHint("look for a bracket or block that is never closed, or a value that contains itself")
}

func sizeError(limit int64) error {
	return raisable("size limit of %d MiB for one file, value or output", limit>>20)
}

func raisable(format string, args ...any) error {
	return Errorf(Range{}, CodeLimit, "the input is past the %s", fmt.Sprintf(format, args...)).
		WithHint("if it really needs that much, raise the limits with --limit-factor")
}
