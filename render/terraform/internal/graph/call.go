package graph

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// source returns the folder of a called module, relative to the root module. It is null for a remote module that
// is not installed as the call names it, and unknown if the module cannot be loaded.
func (m *module) source(call *config.Block) cty.Value {
	return m.once(&m.cells, m.place.attribute("module", call.Name, "source").address, func() cty.Value {
		attribute := call.Attributes["source"]
		if attribute == nil {
			return failure(call.Range, "%s needs the argument source", call.Address)
		}
		at := syntax.Range(attribute.Expr.Range())
		source, marks := m.Typed(attribute, m, cty.String).Unmark()
		if !source.IsKnown() || len(value.Causes(marks)) > 0 {
			return m.Derived(cty.String, source.WithMarks(marks))
		} else if source.IsNull() {
			return failure(at, "source must not be null")
		}
		dir, found := m.locate(call, strings.ReplaceAll(source.AsString(), `\`, "/"))
		if !found {
			return cty.NullVal(cty.String)
		}
		for outer := m; outer != nil; outer = outer.parent() {
			if m.Step(1); outer.dir == dir {
				return failure(at, "%s calls the module in %s, which leads back to this call", call.Address, m.Files.Name(m.Path(dir)))
			}
		}
		loaded, err := m.loader.Folder(m.Path(dir))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return failure(at, "the source of %s, %s, does not exist", call.Address, source.AsString())
		case err != nil:
			return value.Failed(render.Diagnose(err, at, render.CodeFile))
		case len(loaded.Problems) > 0:
			return value.Failed(loaded.Problems...)
		}
		return cty.StringVal(dir)
	})
}

func (m *module) locate(call *config.Block, source string) (dir string, found bool) {
	switch {
	case strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../"):
		return m.loader.Local(path.Join(m.dir, source)), true
	case filepath.IsAbs(source):
		return path.Clean(source), true
	}
	installed, found := m.loader.Installed(m.childKey(call))
	constraint := ""
	if attribute := call.Attributes["version"]; found && attribute != nil {
		// Whatever value init was given, it chose this copy.
		if v, _ := m.Typed(attribute, m, cty.String).Unmark(); v.IsKnown() && !v.IsNull() {
			constraint = v.AsString()
		}
	}
	m.Step(value.NodeSteps * (len(source) + len(constraint)))
	return installed.Dir, found && installed.Serves(source, constraint)
}

func (m *module) childKey(call *config.Block) string {
	return strings.TrimPrefix(m.key+"."+call.Name, ".")
}

func (m *module) parent() *module {
	if m.caller == nil {
		return nil
	}
	return m.caller.module
}

// isRendered reports whether a call's module is at hand.
func (m *module) isRendered(call *config.Block) bool { return !m.source(call).IsNull() }

// enter returns the module that an instance of a call makes. If there is none, it returns the call's source.
func (i *instance) enter() (*module, cty.Value) {
	m := i.module
	source := m.source(i.block)
	if i.child == nil && source.IsKnown() && !source.IsNull() {
		m.Step(value.FileSteps)
		dir := source.AsString()
		loaded, _ := m.loader.Folder(m.Path(dir)) // source has loaded it
		i.child = &module{run: m.run, place: i.place, config: loaded, dir: dir, key: m.childKey(i.block), caller: i}
	}
	return i.child, source
}
