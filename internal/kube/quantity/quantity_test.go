package quantity_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/kube/quantity"
	"github.com/kubeplain/kubeplain/internal/seeded"
)

func TestSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"0.5": "500m", "1024Mi": "1Gi", "1000": "1k", "134217728": "128Mi", "1.5Gi": "1536Mi", "128M": "128M", "1e3": "1k", "+2": "2",
		"0Gi": "0", "-1.5": "-1500m", "0.0000000001": "1n", "9007199254740993": "9007199254740993", "1000E": "1000E",
	} {
		if amount, ok := quantity.Parse(text); !ok || amount.String() != want {
			t.Errorf("%q: got %v, want %s", text, amount, want)
		}
	}
	for _, text := range []string{"", "1GB", "1gi", "1K", "1 Gi", "1e", "1.2.3", "one", "1e999999999"} {
		if _, ok := quantity.Parse(text); ok {
			t.Errorf("%q is taken", text)
		}
	}
}

func agrees(t interface{ Errorf(string, ...any) }, text string) {
	amount, ok := quantity.Parse(text)
	want, err := resource.ParseQuantity(text)
	if ok != (err == nil) {
		t.Errorf("%q: taken is %v, but Kubernetes says %v", text, ok, err)
	}
	if !ok || err != nil {
		return
	}
	if want.Cmp(resource.MustParse(amount.String())) != 0 {
		t.Errorf("%q: got %s, want %s", text, amount, &want)
	}
	if want.RoundUp(resource.Milli); want.Cmp(resource.MustParse(amount.RoundToMilli().String())) != 0 {
		t.Errorf("%q: rounded to %s, want %s", text, amount.RoundToMilli(), &want)
	}
}

func TestAgreesWithKubernetes(t *testing.T) {
	texts := rapid.StringMatching(`[+-]?[0-9]{1,20}(\.[0-9]{0,12})?([numkKMGTPE]i?|[eE][+-]?[0-9]{1,2}|B)?`)
	seeded.Check(t, func(t *rapid.T) { agrees(t, texts.Draw(t, "text")) })
}

func FuzzParse(f *testing.F) {
	f.Add("1.5Gi")
	f.Add("-12e-3")
	f.Fuzz(func(t *testing.T, text string) {
		if amount, ok := quantity.Parse(text); ok {
			// A spelling of hundreds of digits is past what is read again.
			if again, ok := quantity.Parse(amount.String()); ok && again.Compare(amount) != 0 {
				t.Errorf("%q is spelled %s, which is %s", text, amount, again)
			}
		}
	})
}
