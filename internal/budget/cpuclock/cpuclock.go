// Package cpuclock tells how long a piece of work has been computing, which neither waiting nor a busy machine adds to.
package cpuclock

import "time"

// Stopwatch runs from the call of [Start].
type Stopwatch struct {
	wall time.Time
	cpu  time.Duration
}

// Start returns a running stopwatch.
func Start() Stopwatch { return Stopwatch{time.Now(), processorTime()} }

// Elapsed returns how long the thread has computed. The clock on the wall bounds the error for a goroutine that is
// not locked to its thread.
func (s Stopwatch) Elapsed() time.Duration {
	return min(time.Since(s.wall), processorTime()-s.cpu)
}
