package cpuclock

import (
	"testing"
	"time"
)

func TestBothClocksMustPassTheSpan(t *testing.T) {
	const long = 1000 * time.Hour
	now := Start()
	for _, test := range []struct {
		name  string
		watch Stopwatch
		want  bool
	}{
		{"just started", now, false},
		{"waiting", Stopwatch{now.wall.Add(-long), now.cpu}, false},
		{"on another thread", Stopwatch{now.wall, now.cpu - long}, false},
		{"computing", Stopwatch{now.wall.Add(-long), now.cpu - long}, true},
	} {
		if got := test.watch.Elapsed() > time.Hour; got != test.want {
			t.Errorf("%s: got %v", test.name, got)
		}
	}
}
