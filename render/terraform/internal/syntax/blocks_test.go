package syntax

import (
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
)

func TestBlocksParseAsTheWholeFileDoes(t *testing.T) {
	blocks := strings.Repeat("# é\nlocals {\n  a = <<-E\n    ${b}\n  E\n}\n", 1000)
	for name, c := range map[string]struct {
		text string
		cut  bool
	}{
		"blocks":             {blocks, true},
		"no final newline":   {blocks + "locals {}", true},
		"short":              {"locals {\n}\n", false},
		"inside a heredoc":   {"locals {\n  a = <<X\n" + blocks + "X\n}\n", false},
		"inside a comment":   {"/*\n" + blocks + "*/\n", false},
		"inside a block":     {"outer {\n" + blocks + "}\n", false},
		"attribute repeated": {"a = 1\n" + blocks + "a = 2\n", false},
	} {
		got := parseBlocks("main.tf", c.text)
		if (got != nil) != c.cut {
			t.Errorf("%s: cut is not %v", name, c.cut)
		}
		if want, err := parseBody("main.tf", c.text, hcl.InitialPos); got != nil && (err != nil || !reflect.DeepEqual(got, want)) {
			t.Errorf("%s: the trees differ (%v)", name, err)
		}
	}
}
