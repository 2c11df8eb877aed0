//go:build !race

package cpuclock

const slowdown = 1
