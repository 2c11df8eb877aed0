package render

import (
	"context"
	"math"
	"strings"
	"testing"
)

func TestLineMap(t *testing.T) {
	var inner, lines LineMap
	inner.Copy(1, "inner", 10)
	lines.Copy(1, "outer", 1)
	lines.Point(3, "outer", 3)
	lines.Embed(6, inner)
	lines.Copy(8, "outer", 5)
	var got []string
	for line := range 10 {
		got = append(got, lines.Source(line).String())
	}
	if want := ",outer:1,outer:2,outer:3,outer:3,outer:3,inner:10,inner:11,outer:5,outer:6"; strings.Join(got, ",") != want {
		t.Errorf("got %v", got)
	}
}

func TestTimeStopsWorkThatCountsTooFewSteps(t *testing.T) {
	budget := NewBudget(t.Context(), Limits{Work: 1 << 34, Time: 1})
	err := budget.Step(1)
	for err == nil {
		err = budget.Step(1)
	}
	if !strings.Contains(err.Error(), "time limit") {
		t.Error(err)
	}
}

func TestBudgetNamesEachLimit(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	limits := Limits{Work: 10, Size: 10, Memory: 15, Count: 10}
	for want, spend := range map[string]func(*Budget) error{
		"work limit":      func(b *Budget) error { return b.Step(6) },
		"memory limit":    func(b *Budget) error { return b.Alloc(10) },
		"size limit":      func(b *Budget) error { return b.AllocEach(math.MaxInt, 2) },
		"count limit":     func(b *Budget) error { return b.Count(11, "objects") },
		"recursion limit": (*Budget).Enter,
		"stopped":         func(*Budget) error { return NewBudget(cancelled, limits).Step(1) },
	} {
		budget := NewBudget(t.Context(), limits)
		var err error
		for i := 0; err == nil && i <= MaxRecursion; i++ {
			err = spend(budget)
		}
		if err == nil || !strings.Contains(err.Error(), want) || Diagnose(err, Range{}, "").Code != CodeLimit {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

func TestQuotedSecretsAreMasked(t *testing.T) {
	var secrets Secrets
	secrets.Add(`it's "a\b" <c>`)
	for _, quoted := range []string{
		`"it's \"a\\b\" <c>"`, `"it's \"a\\b\" \u003cc\u003e"`, `'it\'s "a\\b" <c>'`, `'it''s "a\b" <c>'`,
	} {
		if got, want := secrets.Mask(quoted), quoted[:1]+Masked+quoted[:1]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSecretsAreMaskedInEveryForm(t *testing.T) {
	var secrets, merged Secrets
	secrets.Add("hunter2")
	secrets.Add("first line\n  second line\n")
	secrets.Add("1")
	merged.Merge(&secrets)
	if got := merged.Mask("hunter2, aHVudGVyMg==, second line, 1"); got != "***, ***, ***, 1" {
		t.Error(got)
	}
}
