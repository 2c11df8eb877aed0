package sniff

import (
	"encoding/json"
	"strings"
)

// IsState reports whether a text is a Terraform state, or the output of `terraform show -json`.
func IsState(text string) bool {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") ||
		!strings.Contains(text, `"terraform_version"`) && !strings.Contains(text, `"lineage"`) {
		return false
	}
	var top struct {
		Kind    json.RawMessage
		Lineage string
		Version string `json:"terraform_version"`
	}
	if json.Unmarshal([]byte(text), &top) != nil {
		return !strings.Contains(text, `"apiVersion"`) // its reader says what is wrong, and quotes none of it
	}
	return top.Kind == nil && top.Lineage+top.Version != ""
}
