package secret

import (
	"path/filepath"
	"slices"
	"strings"
)

// HoldsModuleValues reports whether any value in a file may be that of a sensitive variable or attribute.
func HoldsModuleValues(name string) bool {
	return strings.Contains(name, ".tfvars") || strings.Contains(name, ".tfstate")
}

// IsSecretFile reports whether a file is named like one that holds secrets, and is no code.
func IsSecretFile(path string) bool {
	name := filepath.Base(path)
	extension := filepath.Ext(name)
	if slices.Contains([]string{".tf", ".tofu", ".sh", ".py", ".j2", ".tpl", ".tftpl"}, extension) {
		return false
	}
	stem, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	return HoldsModuleValues(name) || IsSecretName(stem) || slices.Contains([]string{".key", ".env"}, extension)
}
