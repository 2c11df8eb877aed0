package parallel

import (
	"slices"
	"testing"
)

func TestEachIndexIsCalledOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		calls := make([]int, n)
		Each(n, func(i int) bool {
			calls[i]++
			return true
		})
		if !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
			t.Errorf("the calls for %d are %v", n, calls)
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	Each(1000, func(int) bool { panic("broken") })
}
