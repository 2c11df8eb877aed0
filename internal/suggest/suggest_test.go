package suggest

import (
	"slices"
	"testing"
)

func TestNearest(t *testing.T) {
	names := []string{"replicas", "port", "sort", "ports", "imagePullPolicy"}
	for name, want := range map[string]string{
		"replica":         "replicas",
		"IMAGEPULLPOLICY": "imagePullPolicy",
		"fort":            "port",
		"volumes":         "",
		"x":               "",
	} {
		if got := Nearest(name, slices.Values(names)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
