package parseerror

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	yamlv2 "go.yaml.in/yaml/v2"
	yamlv3 "go.yaml.in/yaml/v3"
)

func TestBothVersionsGiveTheLineOfTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"a: @b\n": "1: found character that cannot start any token",
		"a: 1\nb:\n  c: 1\n  d: 2\n  - e\nf: 3\n": "5: did not find expected key",
		"a: 1\nb: [1,\n":             "2: did not find expected node content",
		"a: 1\nb: c: d\n":            "2: mapping values are not allowed in this context",
		"a: 1\npassword: *hunter2\n": "2: a value starts with * but names no anchor",
	} {
		for version, unmarshal := range map[int]func([]byte, any) error{2: yamlv2.Unmarshal, 3: yamlv3.Unmarshal} {
			line, cause := YAML(unmarshal([]byte(text), new(any)), text)
			if got := fmt.Sprintf("%d: %v", line, cause); got != want {
				t.Errorf("%q in version %d: got %s, want %s", text, version, got, want)
			}
		}
	}
}

func TestEachLibraryIsKnownToGiveUpOnDepth(t *testing.T) {
	for name, unmarshal := range map[string]func([]byte, any) error{
		"v2":   yamlv2.Unmarshal,
		"v3":   yamlv3.Unmarshal,
		"json": json.Unmarshal,
	} {
		deep := unmarshal([]byte(strings.Repeat("[", 20_000)), new(any))
		shallow := unmarshal([]byte("["), new(any))
		if !IsTooDeep(deep) || IsTooDeep(shallow) {
			t.Errorf("%s: got %v and %v", name, deep, shallow)
		}
	}
}
