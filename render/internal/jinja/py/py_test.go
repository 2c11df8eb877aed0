package py

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/seeded"
)

func newRuntime(t *testing.T) *Runtime {
	return NewRuntime(budget.New(t.Context(), budget.DefaultLimits()))
}

// The expected texts are those of Python 3.
func TestResults(t *testing.T) {
	r := newRuntime(t)
	cycle := NewList(1)
	cycle.Append(cycle)
	for _, test := range []struct {
		got  Value
		want string
	}{
		{
			NewList(nil, true, 1e16, 1e-5, 2.0, "it's\n", Bytes("é"), NewTuple(1)),
			`[None, True, 1e+16, 1e-05, 2.0, "it's\n", b'\xc3\xa9', (1,)]`,
		},
		{cycle, "[1, [...]]"},
		{DictOf(1, "a", 1.0, "b", true, "c", NewTuple(1, "x"), 1, NewTuple(1.0, "x"), 2), "{1: 'c', (1, 'x'): 2}"},
		{r.Binary("+", math.MaxInt64, 1), "9223372036854775808"},
		{r.Binary("//", -7, 2), "-4"},
		{r.Binary("%", 7.5, -2), "-0.5"},
		{r.Binary("**", 1.1, 10), "2.5937424601000023"},
		{Round(2.675, 2), "2.67"},
		{Round(25, -1), "20"},
		{r.Slice("héllo", -2, nil, -1), "'lléh'"},
		{r.Format(1234567.891, "015,.2f"), "'0,001,234,567.89'"},
		{r.Interpolate("%-4s|%+05d|%#x", NewTuple("a", 3, 255)), "'a   |+0003|0xff'"},
		{r.CallMethod(" a  b c ", "rsplit", nil, 1), "[' a  b', 'c']"},
		{r.CallMethod("ab", "center", 5, "*"), "'**ab*'"},
		{r.JSON(DictOf("é", NewList(), 1, 0.5), JSONOptions{}), `'{"\\u00e9": [], "1": 0.5}'`},
		{r.Binary("-", Strptime("2024-03-01", "%F"), Strptime("28 feb 24", "%d %b %y")), "datetime.timedelta(days=2)"},
	} {
		if got := r.Repr(test.got); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestDivisionAgreesWithMultiplication(t *testing.T) {
	seeded.Check(t, func(q *rapid.T) {
		r := newRuntime(t)
		a := rapid.Int().Draw(q, "a")
		b := rapid.Int().Filter(func(n int) bool { return n != 0 }).Draw(q, "b")
		remainder := r.Binary("%", a, b)
		if back := r.Binary("+", r.Binary("*", r.Binary("//", a, b), b), remainder); back != a {
			q.Fatalf("got back %v", back)
		}
		if sign := BigInt(remainder).Sign(); sign != 0 && sign != big.NewInt(int64(b)).Sign() {
			q.Fatalf("the remainder %v has the wrong sign", remainder)
		}
	})
}

func TestDictKeepsOrderAtAnySize(t *testing.T) {
	r := newRuntime(t)
	dict := &Dict{}
	for i := range 3 * indexFrom {
		dict.Set(i, i)
	}
	copied := r.Lazily(dict, nil).(*Dict)
	copied.Delete(0)
	copied.Set(0, "last")
	if last, _ := copied.Get(0.0); last != "last" || copied.Keys()[0] != 1 || dict.Keys()[0] != 0 || dict.At(0) != 0 {
		t.Errorf("got %s from %s", r.Repr(copied), r.Repr(dict))
	}
}

func TestTryCatchesAllButLimits(t *testing.T) {
	r := newRuntime(t)
	if stopped := r.Try(func() { r.Binary("/", 1, 0) }); stopped == nil || stopped.Err.Message != "division by zero" {
		t.Errorf("got %v", stopped)
	}
	exceeded := r.Budget().Run(func() { r.Try(func() { r.Repeat("x", 1<<40) }) })
	if exceeded == nil || !strings.Contains(exceeded.Message, "size limit") {
		t.Errorf("got %v", exceeded)
	}
}

func TestChangingAViewLeavesItsKeysAlone(t *testing.T) {
	keys := DictOf("a", nil, "b", nil)
	view := keys.View(func(key Value) (Value, bool) { return key.(string) + "!", true })
	view.Delete("a")
	view.Set("c", 1)
	if unlisted, _ := view.Get("z"); view.Len() != 2 || view.At(0) != "b!" || view.At(1) != 1 || unlisted != "z!" ||
		keys.Keys()[0] != "a" {
		t.Errorf("the view has %v, and the original %v", view.Keys(), keys.Keys())
	}
}
