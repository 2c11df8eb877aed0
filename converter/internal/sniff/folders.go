package sniff

import (
	"path"
	"strings"

	"github.com/kubeplain/kubeplain/internal/wordlist"
)

// HoldsEnvironments reports whether a name is a usual one for a folder that has an entry for each environment.
func HoldsEnvironments(name string) bool {
	return wordlist.Has("env envs environments stages live inventory inventories variables", name)
}

// IsTrialName reports whether a name is that of tests or examples, which no cluster is meant to get.
func IsTrialName(name string) bool {
	return wordlist.Has("example examples fixtures molecule sample samples testdata tests", name)
}

// TrialFolder returns the folder of tests or examples that holds a path, or "".
func TrialFolder(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		amongEnvironments := i > 0 && HoldsEnvironments(parts[i-1])
		if IsTrialName(part) || part == "test" && !amongEnvironments {
			return path.Join(parts[:i+1]...)
		}
	}
	return ""
}
