package kubectl

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"sigs.k8s.io/yaml"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/funcs"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

func fileDocuments(e *eval.Evaluator, args map[string]cty.Value) (cty.Value, error) {
	return split(e.Context, []string{args["content"].AsString()})
}

func pathDocuments(e *eval.Evaluator, args map[string]cty.Value) (cty.Value, error) {
	paths, err := glob(e.Context, args["pattern"].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	variables := map[string]cty.Value{}
	for _, argument := range []string{"vars", "sensitive_vars"} {
		if args[argument].IsNull() {
			continue
		}
		for name, v := range args[argument].Elements() {
			if !v.IsNull() {
				variables[name.AsString()] = v
			}
		}
	}
	e.AddSecrets(args["sensitive_vars"])
	texts := make([]string, len(paths))
	for i, path := range paths {
		name, text, err := funcs.ReadText(e.Context, path)
		if err != nil {
			return cty.NilVal, err
		}
		content := e.FileText(name, text)
		if args["disable_template"].False() {
			content, err = e.Convert(e.ProviderTemplate(name, text, variables), cty.String)
		}
		if err != nil || content.IsNull() {
			return cty.NilVal, fmt.Errorf("the template %s does not yield text", name)
		}
		if !content.IsKnown() || len(value.Causes(content.Marks())) > 0 {
			return e.Derived(cty.DynamicPseudoType, content), nil
		}
		content, _ = content.Unmark()
		texts[i] = content.AsString()
	}
	return split(e.Context, texts)
}

func split(c *value.Context, texts []string) (cty.Value, error) {
	var documents []string
	manifests := map[string]cty.Value{}
	for _, text := range texts {
		parts := value.Strings(funcs.SplitDocuments(text))
		c.Inherit(parts, text)
		for _, part := range parts.Elements() {
			document := part.AsString()
			c.Step(3 * value.FileSteps)
			m, err := parse(c, document)
			if errors.Is(err, errEmpty) {
				continue
			}
			if _, taken := manifests[m.selfLink()]; taken && err == nil {
				err = fmt.Errorf("two documents have the key %s", m.selfLink())
			}
			if err == nil {
				manifests[m.selfLink()], err = rewritten(c, m, document)
			}
			if err != nil {
				return cty.NilVal, located(c, document, err)
			}
			documents = append(documents, document)
		}
	}
	byLink := cty.MapValEmpty(cty.String)
	if len(manifests) > 0 {
		byLink = cty.MapVal(manifests)
	}
	return cty.ObjectVal(map[string]cty.Value{"documents": value.Strings(documents), "manifests": byLink}), nil
}

// rewritten returns a manifest with sorted keys. All its lines lead to the start of the document.
func rewritten(c *value.Context, m manifest, document string) (cty.Value, error) {
	text, err := yaml.JSONToYAML(m.json)
	c.Alloc(len(text))
	var lines rendered.LineMap
	if original, found := c.Lines(document); found {
		lines.Point(1, original.Source(1).File, original.Source(1).Line)
		return c.Located(string(text), lines), err
	}
	return cty.StringVal(string(text)), err
}

func filenameList(e *eval.Evaluator, args map[string]cty.Value) (cty.Value, error) {
	matches, err := glob(e.Context, args["pattern"].AsString())
	basenames := make([]string, len(matches))
	for i, match := range matches {
		basenames[i] = filepath.Base(match)
	}
	return cty.ObjectVal(map[string]cty.Value{"matches": value.Strings(matches), "basenames": value.Strings(basenames)}), err
}

// glob matches as Go's filepath.Glob does, which knows neither ** nor braces.
func glob(c *value.Context, pattern string) ([]string, error) {
	plain := strings.NewReplacer("{", `\{`, "}", `\}`, "[!", `[\!`).Replace(filepath.ToSlash(pattern))
	for strings.Contains(plain, "**") {
		plain = strings.ReplaceAll(plain, "**", "*")
	}
	dir := c.Files.Abs(c.Base(pattern))
	if filepath.IsAbs(pattern) {
		volume := filepath.VolumeName(pattern)
		dir, plain = volume+string(filepath.Separator), plain[len(volume):]
	}
	matches, err := funcs.Glob(c, dir, plain)
	for i, match := range matches {
		if !strings.ContainsAny(pattern, `*?[\`) {
			matches[i] = pattern
		} else if relative, failure := filepath.Rel(dir, match); failure == nil && !filepath.IsAbs(pattern) {
			matches[i] = filepath.ToSlash(relative)
		}
	}
	slices.Sort(matches)
	return matches, err
}
