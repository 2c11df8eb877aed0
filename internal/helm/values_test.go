package helm

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

func newValues(t testing.TB, document string) *Values {
	values := NewValues(budget.New(t.Context(), budget.DefaultLimits()))
	if problems := values.MergeText(rendered.FromFile("values.yaml", document)); problems.HasErrors() {
		t.Fatal(problems)
	}
	return values
}

func setterOf(text string, setType SetType) Setter {
	name, value, _ := strings.Cut(text, "=")
	return Setter{Type: setType, Name: manifest.NewString(name), Value: manifest.NewString(value)}
}

func TestSet(t *testing.T) {
	for _, c := range []struct {
		setType SetType
		text    string
		want    string
	}{
		{SetAuto, "a=TRUE,b=Null,c=010,d=-0", `{"a":true,"b":null,"c":"010","d":0}`},
		{SetAuto, "a[1][1]=x", `{"a":[null,[null,"x"]]}`},
		{SetAuto, "=x,a=1", `{"a":1}`},
		{SetAuto, "a=Hello, world.", `{"a":"Hello"}`},
		{SetAuto, "a=1,b[0]", `{"a":1,"b":[]}`},
		{SetString, "a={1,2}b=3", `{"a":["1","2"],"b":"3"}`},
		{SetJSON, `a={"b":[1,2]} ,c=,d[0]="x,y"`, `{"a":{"b":[1,2]},"c":null,"d":["x,y"]}`},
		{SetLiteral, `a,b.c={x\,y}`, `{"a,b":{"c":"{x\\,y}"}}`},
	} {
		values := newValues(t, "")
		if err := values.Set(setterOf(c.text, c.setType)); err != nil {
			t.Errorf("%s: %v", c.text, err)
		}
		if got := string(manifest.AppendJSON(nil, values.Root)); got != c.want {
			t.Errorf("%s gives %s, want %s", c.text, got, c.want)
		}
	}
}

func TestHugeIndexIsRefused(t *testing.T) {
	values := newValues(t, "")
	setter := setterOf("a[9000000000]=x", SetAuto)
	setter.Helm2 = true
	if limit := values.budget.Run(func() { t.Log(values.Set(setter)) }); limit == nil {
		t.Error("no limit was met")
	}
}

func TestPlaceholderLinesLeaveTheRestReadable(t *testing.T) {
	values := newValues(t, "a: 1\n__MISSING_var.more__\nb: 2\n")
	const want = `{"__MISSING_var.more__":"__MISSING_var.more__","a":1,"b":2}`
	got := string(manifest.AppendJSON(nil, values.Root))
	if got != want || !values.Root.Contains(rendered.Placeholder) {
		t.Errorf("got %s, want %s with a mark", got, want)
	}
}

// FuzzSet checks that no setter panics, that a protected value stays protected, and that the integers which helm is
// given beside a file of the values leave those values as they are.
func FuzzSet(f *testing.F) {
	for _, seed := range []string{`a.b[0].c=1,d={x,2}`, `a\.b=\,`, `list[1][0]=`, `a={"b":1},c=`, `map.k=x,secret=1`} {
		for setType := range SetLiteral + 1 {
			f.Add(seed, uint8(setType), setType == SetString)
		}
	}
	f.Fuzz(func(t *testing.T, text string, setType uint8, isHelm2 bool) {
		values := newValues(t, "{map: {k: v}, list: [a, [b], {c: d}]}")
		setter := setterOf(text, SetType(setType)%(SetLiteral+1))
		setter.Helm2 = isHelm2
		setter.Value.Mark(rendered.Protected)
		setter.ReadFile = func(path string) (*manifest.Node, error) { return manifest.NewString(path), nil }
		var err error
		if values.budget.Run(func() { err = values.Set(setter) }) != nil || err != nil {
			return
		}
		values.Root.Walk(func(node *manifest.Node) {
			if node.Text != "" && node.Range().File == "" && !node.Marks.Has(rendered.Protected) {
				t.Errorf("%q is not protected", node.Text)
			}
		})
		before := values.Root.Clone()
		for _, again := range values.integerSetters(values.Root, "") {
			end := strings.LastIndexByte(again, '=')
			name := manifest.NewString(again[:end])
			err := values.Set(Setter{Type: SetAuto, Name: name, Value: manifest.NewString(again[end+1:]), Helm2: true})
			if err != nil || !values.Root.Equal(before) {
				t.Errorf("--set %s changes the values: %v", again, err)
			}
		}
	})
}
