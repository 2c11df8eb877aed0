package rendered

import (
	"strings"
	"testing"
)

func TestLineMap(t *testing.T) {
	var inner, lines LineMap
	inner.Copy(1, "inner", 10)
	lines.Copy(1, "outer", 1)
	lines.Point(3, "outer", 3)
	lines.Embed(6, inner)
	lines.Copy(8, "outer", 5)
	var got []string
	for line := range 10 {
		got = append(got, lines.Source(line).String())
	}
	if want := ",outer:1,outer:2,outer:3,outer:3,outer:3,inner:10,inner:11,outer:5,outer:6"; strings.Join(got, ",") != want {
		t.Errorf("got %v", got)
	}
}
