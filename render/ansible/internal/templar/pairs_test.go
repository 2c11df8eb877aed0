package templar

import (
	"fmt"
	"testing"
)

func TestParsePairs(t *testing.T) {
	for text, want := range map[string]string{
		`a=1 b='x y' c=`:        `[{a 1} {b x y} {c }] ""`,
		`run it a={{ b | c }}d`: `[{a {{ b | c }}d}] "run it"`,
		"a=x=y\nb=\\x41":        `[{a x=y} {b A}] ""`,
		`a\=b =c`:               `[] "a=b =c"`,
	} {
		pairs, free, err := ParsePairs(text)
		if got := fmt.Sprintf("%v %q", pairs, free); got != want || err != nil {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}
