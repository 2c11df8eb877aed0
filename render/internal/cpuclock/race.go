//go:build race

package cpuclock

// slowdown keeps the race detector's cost from counting.
const slowdown = 20
