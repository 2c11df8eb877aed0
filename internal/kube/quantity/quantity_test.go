package quantity_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/kube/quantity"
	"github.com/kubeplain/kubeplain/internal/seeded"
)

func TestSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"0.5": "500m", "1024Mi": "1Gi", "1000": "1k", "134217728": "128Mi", "1.5Gi": "1536Mi", "128M": "128M",
		"1e3": "1k", "+2": "2", "0Gi": "0", "-1.5": "-1500m", "0.0000000001": "1n", "1000E": "1e21",
		"9007199254740993": "9007199254740993",
	} {
		if amount, ok := quantity.Parse(text); !ok || quantity.Format(amount) != want {
			t.Errorf("%q: got %s, want %s", text, quantity.Format(amount), want)
		}
	}
	for _, text := range []string{"", "1GB", "1gi", "1K", "1 Gi", "1e", "1.2.3", "one", "1e999999999"} {
		if _, ok := quantity.Parse(text); ok {
			t.Errorf("%q is taken", text)
		}
	}
}

func TestTheSpellingKeepsTheAmount(t *testing.T) {
	texts := rapid.StringMatching(`[+-]?[0-9]{1,20}(\.[0-9]{0,12})?([numkMGTPE]|[KMGTPE]i|[eE][+-]?[0-9]{1,2})?`)
	seeded.Check(t, func(t *rapid.T) {
		amount, ok := quantity.Parse(texts.Draw(t, "text"))
		again, _ := quantity.Parse(quantity.Format(amount))
		if !ok || again.Cmp(amount) != 0 || quantity.Format(again) != quantity.Format(amount) {
			t.Errorf("%s is spelled %s", &amount, quantity.Format(amount))
		}
	})
}
