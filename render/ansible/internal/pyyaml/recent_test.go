package pyyaml

import (
	"strconv"
	"strings"
	"testing"
)

func TestRecentKeepsOnlyTheLatestTexts(t *testing.T) {
	var recent Recent
	read := func(text string) *Node {
		documents, err := recent.Read(text)
		if err != nil {
			t.Fatal(err)
		}
		return documents[0]
	}
	first := read("a: 1")
	if read("a: 2") == first || read("a: 1") != first {
		t.Error("a text should give the tree that it gave before, and no other text should")
	}
	for i := range 5 {
		read(strconv.Itoa(i) + strings.Repeat("x", recentBytes/2))
	}
	if read("a: 1") == first {
		t.Error("an old text is still kept")
	}
}
