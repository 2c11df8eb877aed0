//go:build record

package recorded

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTerraform(t *testing.T) {
	tofu := find(t, "tofu")
	record(t, "terraform", func(t *testing.T, c *Case) Answer { return plan(t, tofu, c) })
}

// plan asks tofu for the values of a module's manifests. It needs no provider, and applies nothing.
func plan(t *testing.T, tofu string, c *Case) Answer {
	if c.By == "provider" {
		t.Skip("the answer needs the real kubectl provider")
	}
	line, files, env := parseArgs(t, c.Args), maps.Clone(c.Files), c.Env
	if line.noEnv {
		env = nil
	}
	if c.EquivalentArgs != nil {
		line = parseArgs(t, c.EquivalentArgs)
	}
	if len(c.EquivalentFiles) > 0 {
		files = maps.Clone(c.EquivalentFiles)
	}
	for name, text := range files {
		if ending := filepath.Ext(name); ending == ".tf" || ending == ".tofu" {
			files[name] = withTerraformData(text)
		}
	}
	w := newWorkplace(t, files, c.Links, env)
	module := line.paths[0]
	onlyFile, isFile := files[module]
	if isFile {
		module = filepath.Dir(module)
	}
	chdir, saved := "-chdir="+module, filepath.Join(w.home, "plan")
	if !linkModules(w, tofu, chdir, files) {
		return Answer{Exit: exitTrouble}
	}
	args := append([]string{chdir, "plan", "-no-color", "-input=false", "-out=" + saved}, variableFlags(w, line)...)
	if _, ok := w.run(tofu, args...); !ok {
		return Answer{Exit: exitTrouble}
	}

	var planned struct {
		Resources []plannedResource `json:"resource_changes"`
	}
	check(t, json.Unmarshal([]byte(w.mustRun(tofu, chdir, "show", "-json", saved)), &planned))
	var objects []json.RawMessage
	for _, resource := range planned.Resources {
		elsewhere := isFile && (resource.Module != "" || !strings.Contains(onlyFile, `"`+resource.Name+`"`))
		if elsewhere || !strings.Contains(resource.Name, "_manifest-") {
			continue
		}
		object, ok := resource.object(t)
		if !ok {
			t.Logf("%s is not known at plan time, or is no object", resource.Name)
			return Answer{Exit: exitTrouble}
		}
		objects = append(objects, object)
	}
	return objectsAnswer(t, objects)
}

// withTerraformData turns each manifest resource, laid out as by tofu fmt, into a terraform_data named TYPE-NAME.
func withTerraformData(text string) string {
	const types = `(kubectl_manifest|kubernetes_manifest)`
	replace := func(text, pattern, with string) string {
		return regexp.MustCompile(`(?m)`+pattern).ReplaceAllString(text, with)
	}
	const border = "\x00"
	blocks := strings.Split(replace(text, `^(resource|data|module|variable|output|provider|locals|terraform) ["{]`, border+"$0"), border)
	for i, block := range blocks {
		if changed := replace(block, `\Aresource "`+types+`" "`, `resource "terraform_data" "$1-`); changed != block {
			changed = replace(changed, `^  (?:yaml_body|manifest) *=`, "  input =")
			changed = replace(changed, `^  override_namespace *=`, "  triggers_replace =")
			blocks[i] = replace(changed, `^  (?:wait\w*|force_\w+|\w+_fields|server_side_apply|apply_only|validate_schema) *=.*`, "")
		}
	}
	return replace(strings.Join(blocks, ""), `\b`+types+`\.`, "terraform_data.$1-")
}

// linkModules makes child modules known to tofu. A case that names one from a registry or a URL is not recorded.
func linkModules(w *workplace, tofu, chdir string, files map[string]string) bool {
	calls := regexp.MustCompile(`(?ms)(?:^module "|"module":).*?\bsource"?\s*[=:]\s*(..)`)
	var found bool
	for _, text := range files {
		for _, call := range calls.FindAllStringSubmatch(text, -1) {
			if found = true; call[1] != `".` {
				w.t.Skip("tofu would download a module")
			}
		}
	}
	if !found {
		return true
	}
	_, ok := w.run(tofu, chdir, "get", "-no-color")
	return ok
}

func variableFlags(w *workplace, line commandLine) (flags []string) {
	for _, name := range line.varFiles {
		path := filepath.Join(w.dir, name)
		if ending := filepath.Ext(name); ending == ".yaml" || ending == ".yml" {
			text, err := os.ReadFile(path)
			check(w.t, err)
			values, err := readYAML(string(text))
			check(w.t, err)
			path = w.write(name+".json", string(values[0]))
		}
		flags = append(flags, "-var-file="+path)
	}
	for _, pair := range line.vars {
		flags = append(flags, "-var="+pair)
	}
	return flags
}

type plannedResource struct {
	Name   string
	Module string `json:"module_address"`
	Change struct {
		After struct {
			Input     json.RawMessage
			Namespace string `json:"triggers_replace"`
		}
		Unknown struct{ Input json.RawMessage } `json:"after_unknown"`
	}
}

// object returns what the provider would apply: the first document of a text, or a value as it is.
func (r plannedResource) object(t *testing.T) (json.RawMessage, bool) {
	body, namespace := r.Change.After.Input, r.Change.After.Namespace
	var text string
	if json.Unmarshal(body, &text) == nil {
		values, err := readYAML(text)
		if err != nil || len(values) == 0 {
			return nil, false
		}
		body = values[0]
	}
	if _, ok := identify(body); !ok || strings.Contains(string(r.Change.Unknown.Input), "true") {
		return nil, false
	}
	if namespace == "" {
		return body, true
	}
	object, metadata := map[string]json.RawMessage{}, map[string]any{}
	check(t, json.Unmarshal(body, &object))
	if written, ok := object["metadata"]; ok {
		check(t, json.Unmarshal(written, &metadata))
	}
	metadata["namespace"] = namespace
	object["metadata"] = json.RawMessage(toJSON(t, metadata))
	return json.RawMessage(toJSON(t, object)), true
}
