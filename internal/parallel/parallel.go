// Package parallel spreads numbered pieces of work over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for each index below n, in rising order on every core, until one call returns false.
// A panic comes back on the caller's goroutine, where it can be reported.
func Each(n int, work func(i int) bool) {
	var next atomic.Int64
	var panicked atomic.Pointer[any]
	worker := func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.CompareAndSwap(nil, &cause)
				next.Store(int64(n))
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if !work(i) {
				next.Store(int64(n))
			}
		}
	}
	var group sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		group.Go(worker)
	}
	worker()
	group.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}
