package resources

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"sigs.k8s.io/yaml"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// kubectlIdentity has the attributes that the kubectl provider reads from a manifest's text.
var kubectlIdentity = Computation{
	Arguments: map[string]cty.Type{yamlBody: cty.String, overrideNamespace: cty.String},
	Required:  yamlBody,
	Results:   []string{"api_version", "kind", "name", "namespace"},
	Run: func(e *eval.Evaluator, args map[string]cty.Value) (cty.Value, error) {
		return keepingMarks(e.Context, identify, args[yamlBody], args[overrideNamespace])
	},
}

type operation func(*value.Context, []cty.Value) (cty.Value, error)

// keepingMarks runs an operation on unmarked values, and marks those parts of its result that hold marked text.
func keepingMarks(c *value.Context, operation operation, inputs ...cty.Value) (cty.Value, error) {
	bare := make([]cty.Value, len(inputs))
	var marks rendered.Marks
	for i, input := range inputs {
		var found cty.ValueMarks
		bare[i], found = input.UnmarkDeep()
		marks |= value.MarksOf(found)
	}
	result, err := operation(c, bare)
	if c.Uncatchable(err) != nil && marks.Has(rendered.Protected) {
		problem := render.Diagnose(err, c.At, render.CodeEvaluation)
		return cty.NilVal, value.Withheld(problem.Range, problem.Code)
	}
	if err != nil {
		return cty.NilVal, err
	}
	repeat := func(blanked []cty.Value) (cty.Value, error) { return operation(c, blanked) }
	return c.Narrow(value.WithNodeMarks(result, marks), inputs, repeat), nil
}

// firstDocument is the first document of a text.
type firstDocument struct {
	json       []byte
	apiVersion string
	kind       string
	name       string
	namespace  string
	// link is the metadata.selfLink that a dump from an old cluster has.
	link string
}

var errEmpty = errors.New("the document is empty")

func parse(c *value.Context, text string) (m firstDocument, err error) {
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
	m.apiVersion = stringField(fields, "apiVersion")
	m.kind = stringField(fields, "kind")
	m.name = stringField(metadata, "name")
	m.namespace = stringField(metadata, "namespace")
	m.link = stringField(metadata, "selfLink")
	if m.kind == "" {
		return m, errors.New("the document has no kind")
	}
	return m, nil
}

// MayBeSecret reports whether the text of a manifest is that of a Secret, or may be once its placeholders are filled.
func MayBeSecret(c *value.Context, text string) bool {
	if secret.NamesKindIn(text) {
		return true
	}
	if !strings.Contains(text, "Secret") && !strings.Contains(text, render.PlaceholderPrefix) {
		return false
	}
	m, err := parse(c, text)
	return err != nil || MayBeSecretKind(m.kind)
}

// MayBeSecretKind reports whether a kind is Secret, or is not known.
func MayBeSecretKind(kind string) bool {
	return kind == "Secret" || strings.Contains(kind, render.PlaceholderPrefix)
}

func stringField(fields map[string]json.RawMessage, name string) (text string) {
	_ = json.Unmarshal(fields[name], &text)
	return text
}

// selfLink is the provider's key of a firstDocument, with its way of making a plural.
func (m firstDocument) selfLink() string {
	if m.link != "" {
		return m.link
	}
	link := "/apis/" + m.apiVersion
	if m.apiVersion == "v1" {
		link = "/api/v1"
	}
	if m.namespace != "" {
		link += "/namespaces/" + m.namespace
	}
	link += "/" + strings.ToLower(m.kind)
	if strings.HasSuffix(link, "s") {
		link += "e"
	}
	return strings.TrimSuffix(link+"s/"+m.name, "/")
}

// identify takes yaml_body and override_namespace.
func identify(c *value.Context, args []cty.Value) (cty.Value, error) {
	text := args[0].AsString()
	m, err := parse(c, text)
	if err != nil {
		return cty.NilVal, located(c, text, err)
	}
	if override := args[1]; !override.IsNull() {
		m.namespace = cmp.Or(override.AsString(), m.namespace)
	}
	return cty.ObjectVal(map[string]cty.Value{
		"api_version": cty.StringVal(m.apiVersion),
		"kind":        cty.StringVal(m.kind),
		"name":        cty.StringVal(m.name),
		"namespace":   cty.StringVal(m.namespace),
	}), nil
}

// located puts an error at the source of a document: at the line that YAML's message names, else at the first.
func located(c *value.Context, text string, err error) error {
	line, message := value.YAMLProblem(err)
	lines, _ := c.Lines(text)
	return render.Errorf(lines.Source(line), render.CodeEvaluation, "%s", message)
}
