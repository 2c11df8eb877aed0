// Package argspec checks the variables of a role against its argument_specs, as Ansible's validate_argument_spec does.
package argspec

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Report is what a check has found. Its messages never quote a value, which may be secret.
type Report struct {
	// Missing has the required options, at the top level, that have no value.
	Missing  []string
	Problems []string
	runtime  *py.Runtime
}

// Check compares values with options. A marker passes for any value. It can unwind.
func Check(r *py.Runtime, options, values *py.Dict) *Report {
	report := &Report{runtime: r}
	report.options("", options, values)
	return report
}

func (c *Report) problem(format string, args ...any) {
	c.Problems = append(c.Problems, fmt.Sprintf(format, args...))
}

func (c *Report) options(prefix string, options, values *py.Dict) {
	r := c.runtime
	rest := values.Clone()
	for key, spec := range options.All() {
		names := []py.Value{key}
		if aliases, ok := py.Field(spec, "aliases").(*py.List); ok {
			names = append(names, aliases.Items()...)
		}
		v := py.Field(spec, "default")
		given := false
		for _, name := range names {
			if found, ok := values.Get(name); ok {
				v = found
				given = true
				rest.Delete(name)
			}
		}
		name := prefix + r.Str(key)
		required := py.Truth(py.Field(spec, "required"))
		switch {
		case required && py.Field(spec, "default") != nil:
			c.problem("%s cannot be required and have a default", name)
		case required && !given && prefix == "":
			c.Missing = append(c.Missing, name)
		case required && !given:
			c.problem("%s is required", name)
		case v != nil || given && (required || py.Field(spec, "default") != nil):
			c.value(name, spec, v)
		}
	}
	for _, key := range rest.Keys() {
		c.problem("%s is not one of the options", prefix+r.Str(key))
	}
}

func (c *Report) value(name string, spec, v py.Value) {
	v, valid := c.convert(name, py.Field(spec, "type"), v)
	if !valid {
		return
	}
	items := []py.Value{v}
	if list, ok := v.(*py.List); ok && py.Field(spec, "type") == "list" {
		items = list.Items()
	}
	for _, item := range items {
		if kind := py.Field(spec, "elements"); kind != nil {
			item, valid = c.convert("an item of "+name, kind, item)
			if !valid {
				continue
			}
		}
		if choices, ok := py.Field(spec, "choices").(*py.List); ok && !c.isChoice(item, choices.Items()) {
			c.problem("%s must be one of %s", name, c.runtime.Join(", ", choices.Items(), c.runtime.Str))
		}
		if options, ok := py.Field(spec, "options").(*py.Dict); ok && py.Is[*py.Dict](item) {
			c.options(name+".", options, py.AsDict(item))
		}
	}
}

func (c *Report) isChoice(v py.Value, choices []py.Value) bool {
	return slices.ContainsFunc(choices, func(choice py.Value) bool {
		truth, isBoolean := templar.Boolean(choice) // YAML has made True of a yes that was meant as text
		return c.runtime.Equal(v, choice) || isBoolean && v == c.runtime.Str(truth)
	})
}

// convert returns the value as the type. It is not valid if that fails, or if nothing is known of it.
func (c *Report) convert(name string, kind, v py.Value) (converted py.Value, valid bool) {
	c.runtime.Budget().Step()
	if py.Is[*py.Marker](v) {
		return nil, false
	}
	if kind == nil {
		kind = "str"
	}
	converted, valid = c.as(kind, v)
	if !valid {
		c.problem("%s must be of type %s, but is of type %s", name, c.runtime.Str(kind), py.TypeName(v))
	}
	return converted, valid
}

func (c *Report) as(kind, v py.Value) (py.Value, bool) {
	text, isText := v.(string)
	switch kind {
	case "str", "path":
		if c.runtime.Markers(v) != nil {
			return "", true
		}
		return c.runtime.Text(v), true
	case "bool":
		return templar.Boolean(v)
	case "float":
		return py.ToFloat(v)
	case "int":
		if py.IsInteger(v) {
			return v, true
		}
		f, valid := py.ToFloat(v)
		return f, valid && f == math.Trunc(f)
	case "list":
		if isText || py.IsNumber(v) {
			return py.ListOf(strings.Split(c.runtime.Str(v), ",")), true
		}
		return v, py.Is[*py.List](v)
	case "dict":
		if strings.HasPrefix(text, "{") {
			if node, err := pyyaml.ReadOne("", text); err == nil {
				return node.Data(nil), true
			}
		}
		return v, py.Is[*py.Dict](v) || strings.Contains(text, "=")
	}
	return v, true
}
