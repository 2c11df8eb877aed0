package manifest

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Digest returns what stands for a text in the arguments of a step. Line ends do not count, since a checkout on
// Windows is the same source.
func Digest(text string) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n"))))
}
