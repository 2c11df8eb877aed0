// Package kubectl computes what version 1.19 of the gavinbunney/kubectl provider would: the results of its data
// sources, and the attributes that it reads from a manifest's text.
package kubectl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"sigs.k8s.io/yaml"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// Computation yields some attributes of a resource or data source from its arguments.
type Computation struct {
	// Arguments are the arguments that it reads, with their types. Required must not be null.
	Arguments map[string]cty.Type
	Required  string
	Results   []string
	// Run gets known, unmarked arguments, null where none is written. It returns an object with the Results.
	Run func(e *eval.Evaluator, args map[string]cty.Value) (cty.Value, error)
}

// Lookup finds the computation for a kind of block, "resource" or "data", of a type.
func Lookup(kind, resourceType string) (Computation, bool) {
	if !strings.HasPrefix(resourceType, "kubectl_") {
		return Computation{}, false
	}
	text, texts, documents := cty.String, cty.Map(cty.String), []string{"documents", "manifests"}
	switch kind + "." + resourceType {
	case "resource.kubectl_manifest":
		arguments := map[string]cty.Type{"yaml_body": text, "override_namespace": text}
		return Computation{arguments, "yaml_body", []string{"api_version", "kind", "name", "namespace"}, identify}, true
	case "data.kubectl_file_documents":
		return Computation{map[string]cty.Type{"content": text}, "content", documents, fileDocuments}, true
	case "data.kubectl_path_documents":
		arguments := map[string]cty.Type{"pattern": text, "vars": texts, "sensitive_vars": texts, "disable_template": cty.Bool}
		return Computation{arguments, "pattern", documents, pathDocuments}, true
	case "data.kubectl_filename_list":
		return Computation{map[string]cty.Type{"pattern": text}, "pattern", []string{"matches", "basenames"}, filenameList}, true
	}
	return Computation{}, false
}

// manifest is the first document of a text.
type manifest struct {
	json                              []byte
	apiVersion, kind, name, namespace string
}

var errEmpty = errors.New("the document is empty")

func parse(c *value.Context, text string) (m manifest, err error) {
	c.GuardYAML(text)
	if m.json, err = yaml.YAMLToJSON([]byte(text)); err != nil {
		return m, fmt.Errorf("the document is not valid YAML: %w", err)
	}
	var fields, metadata map[string]json.RawMessage
	if json.Unmarshal(m.json, &fields) != nil {
		return m, errors.New("the document is not a mapping")
	}
	if len(fields) == 0 {
		return m, errEmpty
	}
	// A field of the wrong type counts as absent, as it does for the provider.
	_ = json.Unmarshal(fields["metadata"], &metadata)
	m.apiVersion, m.kind = stringField(fields, "apiVersion"), stringField(fields, "kind")
	m.name, m.namespace = stringField(metadata, "name"), stringField(metadata, "namespace")
	if m.kind == "" {
		return m, errors.New("the document has no kind")
	}
	return m, nil
}

func stringField(fields map[string]json.RawMessage, name string) (text string) {
	_ = json.Unmarshal(fields[name], &text)
	return text
}

// selfLink is the provider's key of a manifest, with its way of making a plural.
func (m manifest) selfLink() string {
	link := "/apis/" + m.apiVersion
	if m.apiVersion == "v1" {
		link = "/api/v1"
	}
	if m.namespace != "" {
		link += "/namespaces/" + m.namespace
	}
	if link += "/" + strings.ToLower(m.kind); strings.HasSuffix(link, "s") {
		link += "e"
	}
	return strings.TrimSuffix(link+"s/"+m.name, "/")
}

func identify(e *eval.Evaluator, args map[string]cty.Value) (cty.Value, error) {
	text := args["yaml_body"].AsString()
	m, err := parse(e.Context, text)
	if err != nil {
		return cty.NilVal, located(e.Context, text, err)
	}
	if override := args["override_namespace"]; !override.IsNull() {
		m.namespace = cmp.Or(override.AsString(), m.namespace)
	}
	return cty.ObjectVal(map[string]cty.Value{
		"api_version": cty.StringVal(m.apiVersion), "kind": cty.StringVal(m.kind),
		"name": cty.StringVal(m.name), "namespace": cty.StringVal(m.namespace),
	}), nil
}

// located puts an error at the source of a document: at the line that YAML's message names, else at the first.
func located(c *value.Context, text string, err error) error {
	line, message := value.YAMLProblem(err)
	lines, _ := c.Lines(text)
	return render.Errorf(lines.Source(line), render.CodeEvaluation, "%s", message)
}
