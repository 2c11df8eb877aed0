package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// collectLate paces the garbage collector for a heap with this many live bytes, and again after each collection.
func collectLate(live uint64) {
	debug.SetGCPercent(garbagePercent(live))
	runtime.AddCleanup(new([32]byte), func(sample []metrics.Sample) {
		metrics.Read(sample)
		collectLate(sample[0].Value.Uint64())
	}, []metrics.Sample{{Name: "/gc/heap/live:bytes"}})
}

// garbagePercent allows 64 MiB of garbage beyond the usual, since collecting a small heap takes time and frees little.
// At the most, the first collection comes at 32 MiB in place of 4, and most runs end before that.
func garbagePercent(live uint64) int {
	const usual, most, extra = 100, 800, 64 << 20
	return int(min(most, usual+100*extra/max(live, 1)))
}
