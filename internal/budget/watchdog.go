package budget

import (
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/kubeplain/kubeplain/render"
)

const (
	// watchInterval is the time between looks at the context, the clock and the heap.
	watchInterval = 20 * time.Millisecond
	// heapInterval is how many reserved bytes bring the look at the heap forward.
	heapInterval = 32 << 20
)

// watch checks every limit that is not checked on the spot, and sets the timer for the next look.
func (b *Budget) watch() {
	if b.exceeded != nil {
		b.Exceed(b.exceeded)
	}
	if b.steps > b.limits.Work {
		b.Exceed(limitError("work limit of %d steps", b.limits.Work))
	}
	if err := b.ctx.Err(); err != nil {
		b.Exceed(render.Errorf(render.Range{}, render.CodeLimit, "stopped: %v", err))
	}
	b.due.Store(false)
	if b.timer == nil {
		// Most inputs end before the timer does, and never pay for a look at the clock or the heap.
		b.timer = time.AfterFunc(watchInterval, func() { b.due.Store(true) })
		return
	}
	b.watchTime()
	b.watchHeap()
	b.timer.Reset(watchInterval)
}

func (b *Budget) watchTime() {
	if b.limits.Time > 0 && b.running && b.spent+b.clock.Elapsed() > b.limits.Time {
		b.Exceed(limitError("time limit of %v", b.initial.Time).
			WithHint("if it really needs that much, raise --time-limit, or all limits with --limit-factor"))
	}
}

// watchHeap measures from the smallest heap that it has seen, so that what the process held before does not count.
func (b *Budget) watchHeap() {
	b.reserved = 0
	heap := heapBytes()
	if b.heapFloor < 0 || heap < b.heapFloor {
		b.heapFloor = heap
	}
	// The margin keeps a heap just below the limit from being collected at every look.
	if heap-b.heapFloor <= b.limits.Memory+b.limits.Memory/4 {
		return
	}
	runtime.GC()
	if heapBytes()-b.heapFloor > b.limits.Memory {
		b.Exceed(limitError("memory limit of %d MiB", b.limits.Memory>>20))
	}
}

// heapBytes counts the live objects, and the dead ones that are not yet swept.
func heapBytes() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
