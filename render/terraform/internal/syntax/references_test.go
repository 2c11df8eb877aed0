package syntax

import "testing"

func TestIsIdentifier(t *testing.T) {
	for name, want := range map[string]bool{
		"a_b": true, "_": true, "a-1": true, "é": true, "": false, "1a": false, "a.b": false,
	} {
		if got := IsIdentifier(name); got != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
}
