package cluster

import "testing"

func TestMatches(t *testing.T) {
	const instance = `module.a["x.y]"].helm_release.db[0]`
	for _, c := range []struct {
		pattern string
		name    string
		want    bool
	}{
		{instance, instance, true},
		{"module.a.helm_release.db", instance, true},
		{`module.a["x.y]"].helm_release.db`, instance, true},
		{"module.a.helm_release.db[0]", instance, true},
		{"module.a.helm_release.db[1]", instance, false},
		{"module.a", instance, true},
		{"module.a", "module.ab.helm_release.db", false},
		{"module.a.helm_release", instance, false},
		{"*helm_release.*", instance, true},
		{"helm_release.*", instance, false},
		{"*.db", instance, true},
		{"web : *", "web : Apply v1.2 [all]", true},
		{"web : Apply v1", "web : Apply v1.2", false},
		{"Apply", "web : Apply", false},
		{"*", "", true},
	} {
		if got := Matches(c.pattern, c.name); got != c.want {
			t.Errorf("Matches(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}

func TestAModuleThatCannotBeReadCountsOnlyIfItIsAskedFor(t *testing.T) {
	for _, c := range []struct {
		selection Selection
		want      bool
	}{
		{Selection{}, true},
		{Selection{Skip: []string{"module.m"}}, false},
		{Selection{Only: []string{"*kubectl_manifest.*"}}, false},
		{Selection{Only: []string{"module.m.kubectl_manifest.a"}}, true},
		{Selection{Only: []string{"module.*"}}, true},
	} {
		if got := c.selection.TakesUnread("module.m[0]"); got != c.want {
			t.Errorf("%+v: got %v", c.selection, got)
		}
	}
}
