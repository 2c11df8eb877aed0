package pyregex

import (
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// The expected texts are those of Python's re.sub. An empty one means that Python refuses.
func TestReplace(t *testing.T) {
	cache := Compiler{Shared: &Cache{}}
	r := py.NewRuntime(budget.New(t.Context(), budget.DefaultLimits()))
	for _, test := range [][4]string{
		{`(?P<x>a)(b)`, `\2\g<x>\1`, "ab", "baa"},
		{`(?P<x>.)(?P=x)`, `$1`, "abb", "a$1"},
		{`(.*)`, `<\1>`, "a", "<a><>"},
		{`|a`, `-`, "ab", "---b-"},
		{`a\Z`, `x`, "a\n", "a\n"},
		{`[]a[]`, `x`, "[b]", "xbx"},
		{`a{,2}b{`, `x`, "aab{", "x"},
		{`(?ix) A  \x62 # note`, `\101\n`, "ab", "A\n"},
		{`(?a)\w`, `x`, "aé", "xé"},
		{`a++a|\_`, `x`, "aa_", "aax"},
		{`(a)?b`, `[\1]`, "b", "[]"},
		{`(?<x>a)`, ``, "a", ""},
		{`\p{L}`, ``, "a", ""},
		{`a`, `\2`, "a", ""},
		{`a`, `\d`, "a", ""},
	} {
		var got string
		stopped := r.Try(func() { got, _ = cache.Compile(r, Pattern{Text: test[0]}).Replace(r, test[2], test[1], 0) })
		if got != test[3] || (stopped != nil) != (test[3] == "") {
			t.Errorf("%q: got %q, %v", test, got, stopped)
		}
	}
}
