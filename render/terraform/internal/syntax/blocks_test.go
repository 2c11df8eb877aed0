package syntax

import (
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const sampleBlock = "# é\nresource \"a\" \"b\" {\n  c = [for d in var.e : \"${d}-é\"]\n  f {\n    g = 1\n  }\n}\n"

func TestSectionsGiveTheBlocksOfTheWholeFile(t *testing.T) {
	text := strings.Repeat(sampleBlock, 1000) + "locals {}"
	file, problems := hclsyntax.ParseConfig([]byte(text), "main.tf", hcl.InitialPos)
	got := parseByBlocks("main.tf", text)
	if problems.HasErrors() || got == nil || !reflect.DeepEqual(got.Blocks, file.Body.(*hclsyntax.Body).Blocks) {
		t.Errorf("the blocks or their ranges differ; problems: %v", problems)
	}
}

func TestFileIsNotCutInsideABlockOrComment(t *testing.T) {
	inner := strings.Repeat(sampleBlock, 3000)
	for name, text := range map[string]string{
		"heredoc": "locals {\n a = <<EOT\n" + inner + "EOT\n}\n",
		"comment": "locals {}\n/*\n" + inner + "*/\n",
		"block":   "locals {\n" + inner + "}\n",
	} {
		if body, err := parseFile("main.tf", text); err != nil || len(body.Blocks) != 1 {
			t.Errorf("%s: want one block, got the error %v", name, err)
		}
	}
}

func BenchmarkLongFile(b *testing.B) {
	text := strings.Repeat(sampleBlock, 5000)
	for b.Loop() {
		if _, err := parseFile("main.tf", text); err != nil {
			b.Fatal(err)
		}
	}
}
