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

// Exceeds reports whether the thread has computed for longer than the span. The clock on the wall, which is cheap to
// read, is asked first. It also bounds the error for a goroutine that is not locked to its thread.
func (s Stopwatch) Exceeds(span time.Duration) bool {
	return time.Since(s.wall) > span && processorTime()-s.cpu > span
}
