package graph

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// isSecret reports whether a variable or output is sensitive or ephemeral.
func (m *module) isSecret(block *config.Block) bool {
	return m.flag(block, "sensitive", false) || m.flag(block, "ephemeral", false)
}

// marked applies the arguments sensitive and ephemeral of a variable or output.
func (m *module) marked(block *config.Block, v cty.Value) cty.Value {
	if m.flag(block, "sensitive", false) {
		v = m.eval.Conceal(v)
	}
	if m.flag(block, "ephemeral", false) {
		v = m.eval.Protect(v).Mark(value.Ephemeral)
	}
	return v
}

// protectAttribute protects the value of an attribute that is known to hold a secret.
func (r *run) protectAttribute(resourceType, name string, v cty.Value) cty.Value {
	if strings.HasPrefix(resourceType, "kubernetes_") && (name == "manifest" || name == "object") {
		return r.protectSecretValues(v)
	}
	if resourceType == "" || v.Type() == cty.Bool || !secret.IsTerraformAttribute(resourceType, name) {
		return v
	}
	return r.eval.Protect(v)
}

// protectSecretValues protects the values of a whole object, if it is a Secret.
func (r *run) protectSecretValues(v cty.Value) cty.Value {
	bare, marks := v.Unmark()
	if !bare.IsKnown() || bare.IsNull() || !bare.Type().IsObjectType() || !bare.Type().HasAttribute("kind") {
		return v
	}
	if kind, _ := bare.GetAttr("kind").Unmark(); !kind.RawEquals(cty.StringVal("Secret")) {
		return v
	}
	fields := bare.AsValueMap()
	for _, name := range []string{"data", "stringData"} {
		if values, exists := fields[name]; exists {
			fields[name] = r.eval.Protect(values)
		}
	}
	return cty.ObjectVal(fields).WithMarks(marks)
}

// protectSecretText protects the body of a manifest that is read back, if it is that of a Secret.
func (r *run) protectSecretText(argument string, v cty.Value) cty.Value {
	if argument != "yaml_body" {
		return v
	}
	text, isKnown := r.known(v)
	if !isKnown {
		return v
	}
	if text, _ = text.Unmark(); text.IsNull() || text.Type() != cty.String || !secret.NamesKindIn(text.AsString()) {
		return v
	}
	return r.eval.Protect(text).WithSameMarks(v)
}

// protectSupplied protects the secret attributes anywhere in a value that was supplied for a resource.
func (r *run) protectSupplied(resourceType string, v cty.Value) cty.Value {
	if resourceType == "" || v.Type().IsPrimitiveType() {
		return v
	}
	r.eval.Measure(v)
	return value.Rewrite(v, func(part cty.Value) cty.Value {
		bare, marks := part.Unmark()
		if bare.IsNull() || !bare.Type().IsObjectType() {
			return part
		}
		fields := bare.AsValueMap()
		for name, field := range fields {
			fields[name] = r.protectAttribute(resourceType, name, field)
		}
		return cty.ObjectVal(fields).WithMarks(marks)
	})
}
