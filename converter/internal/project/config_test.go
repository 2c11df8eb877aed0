package project

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestMessages(t *testing.T) {
	const start = "version: 1\ntargets:\n  app:\n"
	for text, want := range map[string]string{
		"":                                   "c:1:1: the file has no version",
		"version: 2\nnew: 1\n":               "c:1:10: the file has version 2, and this release reads up to 1 upgrade kubeplain",
		"version: '1'\n":                     "c:1:10: the version must be the number 1",
		"```yaml\nversion: 1\n```\n":         "c:1: this is not valid YAML: found character that cannot start any token remove the fence",
		"version: 1\n":                       "c:1:1: there is no target",
		"version: 1\ntargets: [a]\n":         "c:2:10: targets must be a map",
		start + "    varfiles: [a]\n":        `c:4:5: there is no key "varfiles" did you mean "varFiles"?`,
		start + "    sources: {a: b}\n":      "c:4:14: sources must be one value or a list",
		start + "    layout: flat\n":         "c:4:13: layout must be one of object, source",
		start + "    upgradeApis: maybe\n":   "c:4:18: upgradeApis must be true or false",
		start + "    vars: {a: &a 1, b: *a}": "c:4:24: aliases are not read",
		start + "  ../up:\n":                 `c:4:3: "../up" cannot name a folder`,
		start + "    out: a\n    out: b\n":   `c:5: this is not valid YAML: mapping key "out" already defined`,
		start + "    environments:\n      prod:\n        targets: [a]\n": `c:6:9: there is no key "targets"`,
	} {
		file, problems := parseConfig("c", text)
		if file != nil || !strings.HasPrefix(problems[0].Error()+" "+problems[0].Hint, want) {
			t.Errorf("%q: got %+v, want %s", text, problems, want)
		}
	}
}

func TestVarsKeepTheirTextAndLines(t *testing.T) {
	const text = "version: 1\ntargets:\n  app:\n    kubeVersion: 1.30\n    vars:\n      mode: 0644\n\n      raw: !unsafe '{{'\n    environments:\n      prod: {vars: {on: 'yes'}}\n"
	file, problems := parseConfig("c", text)
	if problems != nil {
		t.Fatal(problems)
	}
	target := file.Targets["app"]
	prod := target.Environments["prod"]
	got := []string{target.KubeVersion, target.varsText(text), prod.varsText(text)}
	want := []string{"1.30", "\n\n\n\n\n      mode: 0644\n\n      raw: !unsafe '{{'\n", strings.Repeat("\n", 9) + "{on: 'yes'}\n"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSchemaHasTheSameKeys(t *testing.T) {
	type definition struct {
		Properties map[string]struct{ Enum []string }
	}
	var schema struct {
		definition
		Definitions map[string]definition `json:"$defs"`
	}
	data, err := os.ReadFile("../../../docs/kubeplain.schema.json")
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	maps.Copy(schema.Definitions["target"].Properties, schema.Definitions["settings"].Properties)
	for structure, described := range map[reflect.Type]definition{
		reflect.TypeFor[Config](): schema.definition, reflect.TypeFor[Target](): schema.Definitions["target"], reflect.TypeFor[Settings](): schema.Definitions["settings"],
	} {
		fields := keysOf(structure)
		if want, got := slices.Sorted(maps.Keys(fields)), slices.Sorted(maps.Keys(described.Properties)); !slices.Equal(want, got) {
			t.Errorf("%s has %v, and the schema %v", structure, want, got)
		}
		for key, field := range fields {
			if got := strings.Join(described.Properties[key].Enum, " "); got != field.Tag.Get("enum") {
				t.Errorf("the schema allows %q for %s", got, key)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("version: 1\ntargets:\n  a:\n    sources: [x]\n    vars:\n      a: |\n        b\n    environments: {p: {vars: {c: d}}}\n")
	f.Add("version: 1\u2028targets:\u2028  a:\u2028    vars:\u2028      a: b")
	f.Fuzz(func(t *testing.T, text string) {
		file, problems := parseConfig("c", text)
		if (file == nil) != problems.HasErrors() {
			t.Fatalf("%v with %v", file, problems)
		}
		if file == nil {
			return
		}
		for _, target := range file.Targets {
			if vars := target.varsText(text); (vars == "") != (len(target.InlineVars.Content) == 0) {
				t.Fatalf("the vars are %q", vars)
			}
		}
	})
}
