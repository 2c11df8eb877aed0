package jinja

import (
	"cmp"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// run is the render of one template with those that it extends.
type run struct {
	context Context
	// isolated hides the context's variables.
	isolated bool
	root     frame
	// blocks has the versions of each block, that of the most derived template first.
	blocks map[string][]blockVersion
	parent *syntax.Template
	// dropped takes what a template prints after it has named its parent, and kept is the output before that.
	dropped, kept *output
	// first is the run that included or imported all the others. It has the modules that were imported without
	// context, which Jinja runs once.
	first   *run
	modules map[*syntax.Template]*module
}

type blockVersion struct {
	*syntax.Block
	template *syntax.Template
}

// runTemplate runs the current template, which sees the names of an outer frame.
func (s *State) runTemplate(template *syntax.Template, r *run, outer *frame) {
	r.first = cmp.Or(r.first, r)
	r.root.parent = outer
	s.run = r
	s.frame = &r.root
	s.addBlocks(template)
	s.runLevel()
}

func (s *State) runLevel() {
	s.execute(s.template.Body)
	if parent := s.run.parent; parent != nil {
		s.out = s.run.kept
		s.run.parent = nil
		s.run.dropped = nil
		s.enter(parent, "extended", s.runLevel)
	}
}

func (s *State) addBlocks(template *syntax.Template) {
	for _, block := range template.Blocks {
		if s.run.blocks == nil {
			s.run.blocks = map[string][]blockVersion{}
		}
		s.run.blocks[block.Name] = append(s.run.blocks[block.Name], blockVersion{block, template})
	}
}

// load returns the first template that exists of those that the expression names. It is nil if the name is missing,
// or if no template is there and none need be.
func (s *State) load(e syntax.Expr, optional bool) *syntax.Template {
	v := s.eval(e)
	s.at = e.Where()
	names := []Value{v}
	if list, ok := v.(*py.List); ok {
		names = list.Items()
	}
	for _, name := range names {
		if marker, ok := name.(*py.Marker); ok {
			s.record(marker, render.ShapeText)
			return nil
		}
		template, err := s.run.context.Template(py.AsText(py.Plain(name)))
		py.Check(err)
		if template != nil {
			return template
		}
	}
	if !optional {
		spell := func(name Value) string { return s.Str(py.Masked(name)) }
		py.Check(render.Errorf(render.Range{}, render.CodeFile, "cannot find the template %s",
			s.Join(" or ", names, spell)).
			WithHint("name the folder that holds it with --template-path"))
	}
	return nil
}

// runOther runs an included or imported template, and returns its run.
func (s *State) runOther(template *syntax.Template, verb string, withContext bool) *run {
	other := &run{context: s.run.context, first: s.run.first, isolated: s.run.isolated || !withContext}
	outer := s.frame
	if !withContext {
		outer = nil
	} else if s.Dialect.CopiesLiterals {
		outer = &frame{parent: outer, isBoundary: true}
	}
	s.enter(template, verb, func() { s.runTemplate(template, other, outer) })
	return other
}

func (s *State) include(statement *syntax.Include) {
	if template := s.load(statement.Template, statement.IgnoreMissing); template != nil {
		out := s.out
		if out == s.run.dropped {
			s.out = s.run.kept // Jinja drops texts and expressions there, but no include
		}
		s.runOther(template, "included", statement.WithContext)
		s.out = out
	}
}

func (s *State) importTemplate(statement *syntax.Import) {
	template := s.load(statement.Template, false)
	if template == nil {
		return
	}
	imported := s.moduleOf(template, statement.WithContext)
	if statement.Module != "" {
		s.frame.set(statement.Module, imported)
	}
	for i, name := range statement.Names {
		v, ok := imported.Attr(s.Runtime, name)
		if !ok {
			v = s.Undefined(name, imported.name+" does not define it")
		}
		s.frame.set(statement.Aliases[i], v)
	}
}

func (s *State) moduleOf(template *syntax.Template, withContext bool) *module {
	first := s.run.first
	if imported := first.modules[template]; imported != nil && !withContext {
		return imported
	}
	imported := &module{name: template.At.File}
	imported.printed = s.captureBody(func() { imported.run = s.runOther(template, "imported", withContext) })
	marker, incomplete := imported.printed.(*py.Marker)
	if incomplete && (imported.run == nil || marker.Kind == py.Failed) {
		marker.Trip()
	} else if !incomplete && !withContext {
		if first.modules == nil {
			first.modules = map[*syntax.Template]*module{}
		}
		first.modules[template] = imported
	}
	return imported
}

// module is an imported template.
type module struct {
	name    string
	run     *run
	printed Value
}

func (*module) TypeName() string { return "TemplateModule" }

func (m *module) Repr(r *py.Runtime) string {
	if m.printed == nil {
		return ""
	}
	return r.Str(m.printed)
}

func (m *module) Attr(_ *py.Runtime, name string) (Value, bool) {
	if bound := m.run.root.find(name); bound != nil && !strings.HasPrefix(name, "_") {
		return bound.value, true
	}
	return nil, false
}

func (s *State) extend(statement *syntax.Extends) {
	if s.run.parent != nil || s.frame != &s.run.root {
		py.Fail("a template extends only one other, and does so at its top level")
	}
	s.run.parent = s.load(statement.Template, false)
	if s.run.parent != nil {
		s.addBlocks(s.run.parent)
		s.run.kept = s.out
		s.run.dropped = &output{}
		s.out = s.run.dropped
	}
}

func (s *State) block(statement *syntax.Block) {
	if s.out == s.run.dropped {
		return
	}
	versions := s.run.blocks[statement.Name]
	outer := &s.run.root
	if statement.Required && len(versions) == 1 {
		py.Fail("the block %s is required, and no template fills it", statement.Name)
	}
	if statement.Scoped {
		outer = s.frame
	}
	s.runBlock(&blockCall{s, s.run, versions, outer})
}

// blockCall is a block as a value, for super() and self.name().
type blockCall struct {
	state    *State
	run      *run
	versions []blockVersion
	outer    *frame
}

func (s *State) runBlock(b *blockCall) {
	s.enter(b.versions[0].template, "called", func() {
		s.run = b.run
		s.frame = &frame{parent: b.outer}
		if super, ok := b.Attr(s.Runtime, "super"); ok {
			s.frame.set("super", super)
		}
		s.execute(b.versions[0].Body)
	})
}

func (*blockCall) TypeName() string { return "BlockReference" }

func (b *blockCall) Repr(*py.Runtime) string { return "<block " + b.versions[0].Name + ">" }

func (b *blockCall) Attr(_ *py.Runtime, name string) (Value, bool) {
	return &blockCall{b.state, b.run, b.versions[1:], b.outer}, name == "super" && len(b.versions) > 1
}

func (b *blockCall) Call(*py.Runtime, []Value, []py.Keyword) Value {
	return b.state.captureBody(func() { b.state.runBlock(b) })
}

// templateSelf is the variable self.
type templateSelf struct {
	state *State
	run   *run
}

func (templateSelf) TypeName() string { return "TemplateReference" }

func (templateSelf) Repr(*py.Runtime) string { return "<TemplateReference None>" }

func (t templateSelf) Attr(_ *py.Runtime, name string) (Value, bool) {
	versions, ok := t.run.blocks[name]
	return &blockCall{t.state, t.run, versions, &t.run.root}, ok
}
