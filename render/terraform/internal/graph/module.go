package graph

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// module is one instance of a module.
type module struct {
	*run
	place  place
	config *config.Module
	// dir is path.module, and key the names of the calls that lead here, joined by dots.
	dir, key string
	// caller is the instance of the module block, or nil for the root.
	caller *instance
	cells  cells
	groups map[*config.Block]*group
}

// Resolve gives references their meaning outside any resource.
func (m *module) Resolve(reference hcl.Traversal) (v cty.Value, taken int, err error) {
	root := reference.RootName()
	length := 2
	if root == "data" || root == "resource" || root == "ephemeral" {
		length = 3
	}
	if len(reference) < length {
		return v, 0, render.Errorf(m.At, render.CodeEvaluation, "%s alone refers to nothing", root).
			WithHint("write var.%s or local.%s for a value, or $${%s} to keep ${%s} as text", root, root, root, root)
	}
	names := make([]string, length)
	for i := range names {
		names[i] = supplied.StepName(reference[i])
	}
	m.Step(2 * value.NodeSteps)
	switch root {
	case "var":
		v = m.variable(names[1])
	case "local":
		v = m.local(names[1])
	case "path", "terraform", "tofu":
		v, err = m.constant(root, names[1])
	case "count", "each", "self":
		err = fmt.Errorf("%s.%s has no meaning here; count and each need a block with count or for_each", root, names[1])
	case "resource":
		v = m.resource(names[1:])
	default:
		v = m.resource(names)
	}
	return v, length, err
}

func (m *module) constant(root, name string) (cty.Value, error) {
	var text string
	switch root + "." + name {
	case "path.module":
		text = m.dir
	case "path.root":
		text = "."
	case "path.cwd":
		text = filepath.ToSlash(m.Files.Abs(m.Dir))
	case "terraform.workspace", "tofu.workspace":
		if v, found := m.Given.Addresses.Root().Child("terraform").Child(name).Value(); found {
			return v, nil
		}
		text = cmp.Or(m.Env.Visible["TF_WORKSPACE"], "default")
	case "terraform.applying", "tofu.applying":
		return cty.True.Mark(value.Ephemeral), nil
	default:
		return cty.DynamicVal, fmt.Errorf("%s has no attribute %q", root, name)
	}
	return cty.StringVal(text), nil
}

func (m *module) local(name string) cty.Value {
	p, at := m.place.attribute("local", name), m.At
	return m.choose(p, func() cty.Value {
		attribute := m.config.Locals[name]
		if attribute == nil {
			return m.missingAddress(p.address, m.undeclared("local.", name), at)
		}
		return m.once(&m.cells, p.address, func() cty.Value { return m.Value(attribute.Expr, m) })
	})
}

// undeclared is the reason for a name that the module does not have. Fragments are full of them, so a near name is
// sought only for the first ones.
func (m *module) undeclared(prefix, name string) string {
	const maxSought = 50
	key := undeclaredName{m.config, prefix + name}
	near, sought := m.nearest[key]
	if !sought && len(m.nearest) < maxSought {
		m.Step(len(m.config.Ordered))
		declared := slices.Values(m.config.Names(prefix))
		if prefix == "local." {
			declared = maps.Keys(m.config.Locals)
		}
		near = m.Nearest(name, declared)
		m.nearest[key] = near
	}
	if near != "" {
		return fmt.Sprintf("the module does not declare it, but it has %s%s", prefix, near)
	}
	return "the module does not declare it"
}

type undeclaredName struct {
	module  *config.Module
	address string
}

// resource returns a resource, data source or module call, with all its instances.
func (m *module) resource(names []string) cty.Value {
	if block := m.config.Blocks[strings.Join(names, ".")]; block != nil {
		return m.group(block).value()
	}
	prefix := strings.Join(names[:len(names)-1], ".") + "."
	reason := m.undeclared(prefix, names[len(names)-1])
	return m.opaque(m.place.attribute(names...), reason)
}

func (m *module) output(block *config.Block) cty.Value {
	return m.once(&m.cells, m.place.attribute(block.Name).address, func() cty.Value {
		attribute := block.Attributes["value"]
		if attribute == nil {
			return failure(block.Range, "the output %q has no value", block.Name)
		}
		m.checkLater(config.Nested(m.Context, block.Body, "precondition"), m, "the precondition of the output "+block.Name)
		return m.marked(block, m.Value(attribute.Expr, m))
	})
}

// flag returns a constant boolean argument of a block.
func (m *module) flag(block *config.Block, name string, otherwise bool) bool {
	if attribute := block.Attributes[name]; attribute != nil {
		if v, _ := m.Typed(attribute, m, cty.Bool).Unmark(); v.IsKnown() && !v.IsNull() {
			return v.True()
		}
	}
	return otherwise
}

// marked applies the arguments sensitive and ephemeral of a variable or output.
func (m *module) marked(block *config.Block, v cty.Value) cty.Value {
	if m.flag(block, "sensitive", false) {
		v = m.Conceal(v)
	}
	if m.flag(block, "ephemeral", false) {
		v = v.Mark(value.Ephemeral)
	}
	return v
}
