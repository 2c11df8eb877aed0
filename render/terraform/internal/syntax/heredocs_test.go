package syntax

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/seeded"
)

// describeLiterals has the text and the place of each literal, and the value of the attribute a.
func describeLiterals(body *hclsyntax.Body) string {
	var text strings.Builder
	_ = hclsyntax.VisitAll(body.Attributes["a"], func(node hclsyntax.Node) hcl.Diagnostics {
		if literal, ok := node.(*hclsyntax.LiteralValueExpr); ok {
			fmt.Fprintf(&text, "%#v at %v\n", literal.Val, literal.SrcRange)
		}
		return nil
	})
	v, _ := body.Attributes["a"].Expr.Value(nil)
	return fmt.Sprintf("%s%#v at %v", &text, v, body.Attributes["a"].Expr.Range())
}

func TestMarginsComeOffAsInHCL(t *testing.T) {
	pieces := []string{
		"\n", "\n ", "\n  ", "\n   ", "\n    ", " ", "a", "b: c", "$", "%", "$${", "%%{", "\t", "\u00a0", "\u0301", "é", "<<-", "#",
		"${1}", `${"\n  x"}`, "${\n 1\n}", `${true ? "\n  y" : ""}`, `${(true) ? "\n  y" : ""}`, "${~ 1}", "${<<-F\n   n\n   F\n}", "${<<F\n   n\n   F\n}",
		"%{if true}\n   i\n  %{endif}", "%{if false}i%{else}\n     e%{endif}", "%{for x in [1, 2]}\n   ${x}\n   %{endfor}",
	}
	taken := 0
	seeded.Check(t, func(t *rapid.T) {
		lines := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), "")
		source := []byte("a = <<-E\n" + rapid.SampledFrom([]string{"", "  ", "      "}).Draw(t, "margin") + lines + "\n  E\n")
		body := parseIndented(source, "f", hcl.InitialPos)
		if body == nil {
			return
		}
		taken++
		file, problems := hclsyntax.ParseConfig(source, "f", hcl.InitialPos)
		if problems.HasErrors() {
			t.Fatal(problems)
		}
		if got, want := describeLiterals(body), describeLiterals(file.Body.(*hclsyntax.Body)); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
	if taken == 0 {
		t.Error("every text was left to HCL")
	}
}

func TestAnOpenerInTextIsLeftToHCL(t *testing.T) {
	for _, source := range []string{"a = \"<<-E\"\n", "a = <<-E\n  cat <<-F\n  E\n", "# <<-E\na = 1\n", "a = \"${\"\"}<<-\"\n"} {
		if parseIndented([]byte(source), "f", hcl.InitialPos) != nil {
			t.Errorf("%q was changed", source)
		}
	}
}
