package walk

import (
	"slices"
	"testing"
)

func TestFactsIn(t *testing.T) {
	for text, want := range map[string][]string{
		"exit_json(changed=False, ansible_facts={'a': 'x)', 'zone': 1})":   {"a", "zone"},
		"exit_json(ansible_facts={'a': 1,  # 1) first\n 'zone': 1})":       {"a", "zone"},
		"exit_json(ansible_facts=dict(a = 1, zone = 2))":                   {"a", "zone"},
		"found = {'zone': 1}\nreturn dict(ansible_facts=dict(found, a=1))": {"zone", "ansible_facts", "a"},
		"found = {'zone': {'type': 'edge'}}  # ansible_facts":              {"zone", "type"},
		"spec = {'zone': {'type': 'str'}}  # ansible_facts":                nil,
	} {
		if got := factsIn(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
