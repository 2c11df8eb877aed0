package diff_test

import (
	"testing"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
)

func TestIgnore(t *testing.T) {
	const web = "template.spec.containers[name=web]"
	labelled := object("v1", "ConfigMap", "labels: {a.b/c: d}", "")
	plain := object("v1", "ConfigMap", "", "")
	for _, c := range []struct {
		left, right    string
		hiding, others []string
	}{
		{
			pod("args: [a, b]"), pod("args: [a, c]"),
			[]string{
				web + ".args", web + ".args[1]", ".template", "template.spec.containers[*].args", "template.spec.containers[].args[*]", "*.*.containers[0]",
				`template.spec.containers[name="w*"]`, "PodTemplate:template", "podtemplate/web:template", "*/lab/w*:template", "PodTemplate", "PodTemplate/web", "*/web:",
			},
			[]string{web + ".args[0]", "template.spec.containers[name=db]", "Pod:template", "PodTemplate/db", "PodTemplate/other/web:template", "spec"},
		},
		{labelled, plain, []string{`metadata.labels["a.b/c"]`, `metadata.labels["a.b/*"]`, "metadata.labels.*"}, []string{"metadata.labels.a"}},
		{plain, "", []string{"ConfigMap/web"}, []string{"ConfigMap:metadata"}},
		{object("v1", "Secret", "", "stringData: {a: b}"), object("v1", "Secret", "", ""), []string{"data.a", "stringData.a"}, nil},
		{object("rbac.authorization.k8s.io/v1", "Role", "", "rules: [{}]"), "", []string{"Role/*"}, []string{"Role/system:web:", "Role/system:web:rules"}},
	} {
		for wantSame, texts := range map[bool][]string{true: c.hiding, false: c.others} {
			for _, text := range texts {
				rule, err := diff.ParseIgnore(text)
				if err != nil {
					t.Fatal(err)
				}
				if got := lines(diff.Compare(read(t, c.left), read(t, c.right), diff.Options{Namespace: "lab", Ignore: []diff.Ignore{rule}})); (got == nil) != wantSame {
					t.Errorf("with %s the differences are %q", text, got)
				}
			}
		}
	}
}

func TestAReportedPathIgnoresItsChange(t *testing.T) {
	left, right := pod(`env: [{name: "A]:\"", value: a}], args: [a]`), pod(`env: [{name: "A]:\"", value: b}], args: [a, b]`)
	var rules []diff.Ignore
	for _, change := range diff.Compare(read(t, left), read(t, right), diff.Options{}).Objects[0].Changes {
		rule, err := diff.ParseIgnore(change.Path)
		if err != nil {
			t.Fatal(err)
		}
		rules = append(rules, rule)
	}
	if got := lines(diff.Compare(read(t, left), read(t, right), diff.Options{Ignore: rules})); got != nil {
		t.Errorf("%q are left", got)
	}
}

func TestMalformedRules(t *testing.T) {
	for _, text := range []string{"", ":", ":spec", "a..b", "a.", "a[", `a["b]`, "a[0]b", "a]", "/spec/replicas", "Deployment.spec", "A/b/c/d:e", "A//b:c"} {
		if _, err := diff.ParseIgnore(text); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
}

func FuzzParseIgnore(f *testing.F) {
	f.Add(`PodTemplate/w*:template.spec.containers[name="web"].args[0]`)
	f.Fuzz(func(t *testing.T, text string) {
		if rule, err := diff.ParseIgnore(text); err == nil {
			if got := lines(diff.Compare(read(t, pod("args: [a]")), read(t, pod("args: [a]")), diff.Options{Ignore: []diff.Ignore{rule}})); got != nil {
				t.Errorf("equal sides differ in %q", got)
			}
		}
	})
}
