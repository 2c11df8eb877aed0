package clustertool

import (
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/wordlist"
)

// IsShellScript judges a file that is run by its first line, or else by its name.
func IsShellScript(name, text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	if strings.HasPrefix(first, "#!") {
		return strings.Contains(first, "sh")
	}
	return filepath.Ext(name) == ".sh" || filepath.Ext(name) == ""
}

// IsCode reports whether a file is a script in another language than the shell's.
func IsCode(name, text string) bool {
	isScript := strings.HasPrefix(text, "#!") || wordlist.Has(".py .rb .pl .js .ps1", filepath.Ext(name))
	return isScript && !IsShellScript(name, text)
}

var (
	// wordGaps finds what stands between the words of a command in a string or a list of strings.
	wordGaps = lazy.Regexp(`[\s"',(\[]+`)
	// clientWrite finds the calls by which Kubernetes' Python client changes objects.
	clientWrite = lazy.Regexp(`\b(create|patch|replace|delete)_(namespaced_|namespace\(|cluster_custom|from_yaml)`)
)

// WritesInCode reports whether such a script spells out a command or a call that changes a cluster.
func WritesInCode(text string) bool {
	return writeAmong(wordGaps().Split(text, -1)) != "" ||
		strings.Contains(text, "kubernetes") && clientWrite().MatchString(text)
}
