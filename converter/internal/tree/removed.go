package tree

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// removedExtension is one that Terraform does not load, so nothing happens until a person moves the file.
const removedExtension = ".tf.txt"

const removedAdvice = `# Once another tool applies the converted files, move this one into the root module as removed.tf and, in the same
# change, delete the resource blocks that it names. The next apply then forgets the objects and destroys nothing.
# This needs Terraform 1.7 or OpenTofu 1.10. With older ones, run "terraform state rm" on each address instead.
`

// removedBlocks returns the blocks that make Terraform forget the objects, or nil if none came from Terraform.
func removedBlocks(source string, written, omitted []*manifest.Object) []byte {
	whole := map[string]bool{}
	for i, object := range slices.Concat(written, omitted) {
		if address := object.Step; strings.Contains(address, "_manifest.") {
			whole[withoutKeys(address)] = i < len(written)
		}
	}
	if len(whole) == 0 {
		return nil
	}
	text := append(manifest.AppendComment(nil, "Source: "+source), removedAdvice...)
	for _, address := range slices.Sorted(maps.Keys(whole)) {
		if whole[address] {
			text = fmt.Appendf(text, "\nremoved {\n  from = %s\n\n  lifecycle {\n    destroy = false\n  }\n}\n", address)
		} else {
			text = manifest.AppendComment(append(text, '\n'), address+" stays with Terraform: it has a Secret that was not written.")
		}
	}
	return text
}

// withoutKeys drops the instance keys of an address, which a removed block may not have.
func withoutKeys(address string) string {
	var out strings.Builder
	inKey, inString := false, false
	for i := 0; i < len(address); i++ {
		switch c := address[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == ']':
			inKey = c == '['
		case !inKey:
			out.WriteByte(c)
		}
	}
	return out.String()
}
