package graph

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// source returns the folder of a called module, relative to the root module. It is null for a remote module that
// is not installed as the call names it and for a folder that is empty, and unknown if the module cannot be loaded.
func (m *module) source(call *config.Block) cty.Value {
	return m.run.once(&m.cells, m.place.attribute("module", call.Name, "source").address, func() cty.Value {
		attribute := call.Attributes["source"]
		if attribute == nil {
			return failure(call.Range, "%s needs the argument source", call.Address)
		}
		at := syntax.Range(attribute.Expr.Range())
		source, marks := m.eval.Typed(attribute, m, cty.String).Unmark()
		if !source.IsKnown() || len(value.Causes(marks)) > 0 {
			return m.eval.Derived(cty.String, source.WithMarks(marks))
		} else if source.IsNull() {
			return failure(at, "source must not be null")
		}
		dir, found := m.locate(call, strings.ReplaceAll(source.AsString(), `\`, "/"))
		if !found {
			return cty.NullVal(cty.String)
		}
		for outer := m; outer != nil; outer = outer.parent() {
			if outer.dir == dir {
				return failure(at, "%s calls the module in %s, which leads back to this call", call.Address,
					m.eval.Files.Name(m.eval.Path(dir)))
			}
		}
		loaded, err := m.run.loader.Folder(m.eval.Path(dir))
		switch {
		case errors.Is(err, fs.ErrNotExist) && !m.run.loader.IsBelowEmptyFolder(m.eval.Path(dir)):
			return failure(at, "the source of %s, %s, does not exist", call.Address, source.AsString())
		case errors.Is(err, fs.ErrNotExist), err == nil && loaded.Files == 0:
			return cty.NullVal(cty.String)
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
		return m.run.loader.Local(path.Join(m.dir, source)), true
	case filepath.IsAbs(source):
		return path.Clean(source), true
	}
	installed, found := m.run.loader.Installed(m.childKey(call))
	constraint := ""
	if attribute := call.Attributes["version"]; found && attribute != nil {
		// Whatever value init was given, it chose this copy.
		if v, _ := m.eval.Typed(attribute, m, cty.String).Unmark(); v.IsKnown() && !v.IsNull() {
			constraint = v.AsString()
		}
	}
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

// whyUnread explains a call whose source is null.
func (m *module) whyUnread(call *config.Block) cluster.NotRendered {
	const install = "run `terraform get` to install it under .terraform/modules"
	source, _ := m.eval.Typed(call.Attributes["source"], m, cty.String).Unmark()
	if text := source.AsString(); strings.HasPrefix(text, ".") || filepath.IsAbs(text) {
		return cluster.NotRendered{
			Reason: "its source, " + text + ", has no configuration file",
			Hint:   "if it is a git submodule, run `git submodule update --init`",
		}
	}
	if _, installed := m.run.loader.Installed(m.childKey(call)); installed {
		return cluster.NotRendered{
			Reason: "the installed copy does not match its source or version, or is empty",
			Hint:   install,
		}
	}
	return cluster.NotRendered{Reason: "its source is remote, and it is not installed", Hint: install}
}

// isReadable reports whether a call's module is at hand.
func (m *module) isReadable(call *config.Block) bool { return !m.source(call).IsNull() }

// enter returns the module that an instance of a call makes. If there is none, it returns the call's source.
func (i *instance) enter() (*module, cty.Value) {
	m := i.module
	source := m.source(i.block)
	if i.child == nil && source.IsKnown() && !source.IsNull() {
		dir := source.AsString()
		loaded, _ := m.run.loader.Folder(m.eval.Path(dir)) // source has loaded it
		inside := i.place
		inside.resourceType = ""
		i.child = &module{
			run:    m.run,
			eval:   m.eval,
			place:  inside,
			config: loaded,
			dir:    dir,
			key:    m.childKey(i.block),
			caller: i,
		}
	}
	return i.child, source
}
