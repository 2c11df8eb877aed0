package project

import "testing"

func TestFilter(t *testing.T) {
	filter := Filter{Include: []string{"./roles/", "*.tf"}, Exclude: []string{"tests", "roles/old*"}}
	for name, want := range map[string]bool{
		"roles/app": true, "a/b.tf": true, "site.yml": false, "a/roles/app": false, "roles/app/tests/a.yml": false, "roles/older/templates/a.j2": false,
	} {
		if filter.Takes(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
