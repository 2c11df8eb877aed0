package wordlist_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/seeded"
	"github.com/kubeplain/kubeplain/internal/wordlist"
)

func TestHasFindsOnlyWholeWords(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		list := rapid.StringMatching(`[ab ]{0,10}`).Draw(t, "list")
		word := rapid.StringMatching(`[ab ]{0,3}`).Draw(t, "word")
		if want := slices.Contains(strings.Fields(list), word); wordlist.Has(list, word) != want {
			t.Fatalf("Has(%q, %q) is not %v", list, word, want)
		}
	})
}
