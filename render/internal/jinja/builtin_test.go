package jinja

import (
	"slices"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func TestDirectAnswersAreThoseOfTheBuiltin(t *testing.T) {
	subjects := []Value{"", " @AZ[`az{_1\x1c\n", "Straße ΟΣ\u00a0", -3, -2, 0, 7, 2.0, true, nil, py.NewList("a")}
	for _, builtin := range slices.Concat(Filters(), Tests()) {
		if builtin.direct == nil {
			continue
		}
		answered := 0
		for _, subject := range subjects {
			for _, args := range [][]Value{nil, {"a"}, {"", "-"}, {"a", "bb"}, {"a", 1}, {"a", "b", 0}} {
				s := NewState(&Environment{}, budget.New(t.Context(), budget.DefaultLimits()))
				got := builtin.direct(s, subject, args)
				if got == nil {
					continue
				}
				answered++
				if want := s.Attempt(func() Value { return s.Invoke(builtin, subject, args, nil) }); got != want {
					t.Errorf("%s of %q with %v: got %q, want %q", builtin.Name, subject, args, got, want)
				}
			}
		}
		if answered == 0 {
			t.Errorf("%s answers no call directly", builtin.Name)
		}
	}
}
