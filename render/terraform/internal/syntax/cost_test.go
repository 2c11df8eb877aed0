package syntax

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/seeded"
)

func TestCodeIsNeverTakenForText(t *testing.T) {
	const brackets = 200
	pieces := []string{"${", "%{", "$${", "$", "{", "}", "~}", `"`, `\`, "#", "/*", "*/", "<<E\n", "E\n", "\n", "a", " "}
	seeded.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "start"), "") + strings.Repeat("[", brackets)
		tokens, _ := hclsyntax.LexTemplate([]byte(text), "t", hcl.InitialPos)
		if steps := parsingSteps(text, true); len(tokens) > brackets && steps < brackets*tokenSteps {
			t.Fatalf("%d tokens cost %d steps", len(tokens), steps)
		}
	})
}

func TestWordsOfTextAreNoTokens(t *testing.T) {
	text := `${join("}", [for x in { a = 1 } : x])} $${a} ` + strings.Repeat("a, ", 10_000)
	if steps := parsingSteps(text, true); steps > 2*literalByteSteps*len(text) {
		t.Errorf("%d bytes cost %d steps", len(text), steps)
	}
}
