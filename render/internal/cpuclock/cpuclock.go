// Package cpuclock tells how long a piece of work has been computing, which neither waiting nor a busy machine adds to.
package cpuclock

import "time"

// Stopwatch runs from the call of [Start].
type Stopwatch struct {
	wall time.Time
	cpu  time.Duration
}

// Start returns a running stopwatch.
func Start() Stopwatch { return Stopwatch{time.Now(), processTime()} }

// Exceeds reports whether both the time on the wall and the processor time of the process have passed the span.
// Go has no clock for one goroutine, and each of the two is an upper bound for it.
func (s Stopwatch) Exceeds(span time.Duration) bool {
	return time.Since(s.wall) > span && processTime()-s.cpu > span
}
