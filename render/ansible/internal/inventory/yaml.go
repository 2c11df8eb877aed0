package inventory

import (
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func (r *reader) yaml(root *pyyaml.Node) error {
	if plugin := root.Get("plugin"); plugin != nil && plugin.Value != nil {
		return notStatic("the configuration of a plugin")
	}
	r.data = templar.NewRawFile(r.at.File)
	return r.yamlGroups(nil, root)
}

// yamlGroups reads the children of a group, or the top level if that is nil.
func (r *reader) yamlGroups(parent *Group, node *pyyaml.Node) error {
	return r.eachEntry(node, "children", func(name string, body *pyyaml.Node) error {
		if body.Kind == pyyaml.Sequence || body.Value != nil {
			r.warn(render.Diagnose(syntaxError("the group %s is not a dictionary", name), r.at, ""))
			return nil
		}
		group := r.Group(name)
		at := r.at
		err := r.eachEntry(body, "a group", func(section string, content *pyyaml.Node) error {
			return r.yamlSection(group, section, content)
		})
		if err != nil || parent == nil {
			return err
		}
		r.at = at
		return r.Nest(parent, group)
	})
}

func (r *reader) yamlSection(group *Group, section string, content *pyyaml.Node) error {
	switch section {
	case "children":
		return r.yamlGroups(group, content)
	case "hosts":
		return r.eachEntry(content, "hosts", func(pattern string, body *pyyaml.Node) error {
			vars, err := r.yamlVars(body)
			if err != nil {
				return err
			}
			return r.addHosts(group, pattern, vars)
		})
	case "vars":
		vars, err := r.yamlVars(content)
		if err != nil {
			return err
		}
		return r.define(group, vars)
	}
	r.warn(render.Diagnose(syntaxError("a group has hosts, children and vars, but not %s", section), r.at, ""))
	return nil
}

func (r *reader) yamlVars(node *pyyaml.Node) (*py.Dict, error) {
	vars, err := r.data.Vars(node)
	if err != nil {
		return nil, err
	}
	return vars.Dict, nil
}

// eachEntry visits the entries of a dictionary. A text stands for a dictionary with that one key.
func (r *reader) eachEntry(node *pyyaml.Node, what string, visit func(key string, value *pyyaml.Node) error) error {
	if text, ok := node.Value.(string); ok {
		return visit(text, &pyyaml.Node{})
	} else if node.Kind == pyyaml.Sequence || node.Value != nil {
		return syntaxError("%s must be a dictionary", what).WithHint("write each name as a key, with a colon after it")
	}
	for i, key := range node.Keys {
		r.at.Line = key.Line
		name, ok := key.Value.(string)
		if !ok || name == "" {
			return syntaxError("the names in %s must be texts", what).WithHint("put this one in quotes")
		}
		r.budget.Step()
		if err := visit(name, node.Items[i]); err != nil {
			return err
		}
	}
	return nil
}
