package budget

import (
	"fmt"
	"time"

	"github.com/kubeplain/kubeplain/render"
)

// The limits that no setting raises, because they protect the stack.
const (
	// MaxNesting bounds how deeply syntax and data nest: brackets, blocks, lists in lists.
	MaxNesting = 1000
	// MaxRecursion bounds the chain of calls: macros, includes, variables that refer to variables, modules.
	MaxRecursion = 500
)

// What each byte of input adds to the limits, so that nothing is refused only for being large.
const (
	workPerInputByte   = 20
	sizePerInputByte   = 4
	memoryPerInputByte = 24
	timePerInputByte   = 2 * time.Microsecond
)

// Limits bound what one input may cost. They lie far above real use.
type Limits struct {
	// Work is a number of steps. Each node, iteration and call is one.
	Work int64
	// File is the most bytes in one file or stream.
	File int64
	// Size is the most bytes in one value or rendered text.
	Size int64
	// Memory is the most bytes by which the live heap may grow.
	Memory int64
	// Count is the most objects, resource instances or hosts.
	Count int64
	// Time, unless zero, is the most processor time. It stops work that is slow in itself, such as hashing.
	Time time.Duration
}

// DefaultLimits returns the limits of a run that sets none. They are the same on every machine, so none is of time.
func DefaultLimits() Limits {
	return Limits{
		Work:   60_000_000,
		File:   256 << 20,
		Size:   64 << 20,
		Memory: 640 << 20,
		Count:  250_000,
	}
}

// Times returns the limits multiplied by a factor.
func (l Limits) Times(factor int64) Limits {
	return Limits{
		Work:   l.Work * factor,
		File:   l.File * factor,
		Size:   l.Size * factor,
		Memory: l.Memory * factor,
		Count:  l.Count * factor,
		Time:   l.Time * time.Duration(factor),
	}
}

// Nest checks a depth of syntax or data against [MaxNesting], for code that has no budget.
func Nest(depth int) error {
	if depth <= MaxNesting {
		return nil
	}
	return nestingError()
}

func nestingError() *render.Diagnostic {
	return limitError("nesting limit of %d levels", MaxNesting).
		WithHint("look for a bracket or block that is never closed, or a value that contains itself")
}

// SizeError is the error for a file, value or output of more bytes than the limit.
func SizeError(limit int64) *render.Diagnostic {
	return limitError("size limit of %d MiB for one file, value or output", limit>>20)
}

func limitError(format string, args ...any) *render.Diagnostic {
	return render.Errorf(render.Range{}, render.CodeLimit, "the input is past the %s", fmt.Sprintf(format, args...)).
		WithHint("if it really needs that much, raise the limits with --limit-factor")
}
