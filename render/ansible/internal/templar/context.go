package templar

import (
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// context is the variables of one render.
type context struct {
	templar *Templar
	// settings are those of the templates that it includes.
	settings *syntax.Settings
	copies   map[string]py.Value
	// found has the path of each template that was named.
	found map[string]string
}

// valueSettings are those of a template that is a value in a file.
var valueSettings = DefaultSettings()

func (t *Templar) newContext() *context { return &context{templar: t, settings: &valueSettings} }

// Of returns the templar of the render under way.
func Of(s *jinja.State) *Templar { return s.Context().(*context).templar }

func (c *context) Variable(name string) (py.Value, bool) {
	if v, ok := c.copies[name]; ok {
		c.templar.traceRead(name)
		return v, true
	}
	v, ok := c.templar.Variable(name)
	if py.Is[*py.Marker](v) && c.isBuiltIn(name) {
		if raw, _ := c.templar.scope.Lookup(name); py.Is[lockedVariable](raw) {
			return nil, false
		}
	}
	if !ok && name == "vars" {
		v = c.templar.All()
		ok = true
	}
	if py.Is[*py.List](v) || py.Is[*py.Dict](v) {
		if c.copies == nil {
			c.copies = map[string]py.Value{}
		}
		c.copies[name] = v
	}
	return v, ok
}

func (c *context) Global(name string) (py.Value, bool) {
	if name == "omit" {
		return c.templar.Engine.omit(), true
	}
	if function := c.templar.Engine.functions.Find(name); function != nil {
		return c.templar.Bind(name, function), true
	}
	return nil, false
}

// isBuiltIn reports whether a name is one that no variables file would set. A variable namespace is common.
func (c *context) isBuiltIn(name string) bool {
	return name == "omit" || name == "range" || name == "dict" || c.templar.Engine.functions.Find(name) != nil
}
