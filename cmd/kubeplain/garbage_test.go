package main

import "testing"

func TestLargeHeapsAreCollectedAtAboutTheUsualPace(t *testing.T) {
	for live, want := range map[uint64]int{0: 800, 4 << 20: 800, 64 << 20: 200, 640 << 20: 110} {
		if got := garbagePercent(live); got != want {
			t.Errorf("with %d live bytes: got %d%%, want %d%%", live, got, want)
		}
	}
}
