package templar

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// File is a template file to render.
type File struct {
	// Path is where the file is, and Name what the task or lookup called it.
	Path, Name string
	// Text, unless nil, stands in for the content.
	Text *string
	// Settings start from [DefaultSettings].
	Settings syntax.Settings
	// Vars, unless nil, win over all other variables.
	Vars Scope
	// Bare leaves out ansible_managed and the template_ variables, as the option template of k8s does.
	Bare bool
	// NoLines spares the map to the source's lines.
	NoLines bool
}

// Document renders a file as the template module does. The marker, unless nil, has what was missing or failed; the
// document is then of use only where placeholders are allowed and the marker's kind is not Failed.
func (t *Templar) Document(file File) (rendered.Document, *py.Marker) {
	document := rendered.Document{Origin: render.Range{File: t.Engine.Files.Name(file.Path)}}
	folder := filepath.Dir(t.Engine.Files.Abs(file.Path))
	includes := slices.Concat(t.Folders("templates"), []string{filepath.Join(folder, "templates"), folder})
	var missing *py.Marker
	stopped := t.Try(func() {
		var v py.Value
		v, document.Lines = t.renderFile(file, includes, false)
		missing = t.Markers(v)
		if missing != nil {
			v = t.FillPlaceholders(v)
		}
		switch {
		case v == omitted{}:
			py.Fail("the whole template is omit")
		case py.Plain(v) != nil:
			text := t.MarkedText(storable(t.Runtime, v))
			document.Text = py.AsText(py.Plain(text))
			document.Spans = py.SpansOf(text, len(document.Text))
		}
	})
	if stopped != nil {
		missing = stopped
	} else if missing != nil && t.Placeholders {
		fitPlaceholders(&document)
	}
	return document, missing
}

// LookupFile renders a file as the template lookup does. In the dialect before 2.19, asData turns a text that reads as
// a list or dictionary into one. It can unwind.
func (t *Templar) LookupFile(file File, asData bool) py.Value {
	asData = asData && !t.IsNative()
	includes := append([]string{filepath.Dir(file.Path)}, t.Folders("templates")...)
	v, lines := t.renderFile(file, includes, asData)
	printed := v
	if marker, ok := v.(*py.Marker); ok {
		printed = marker.StandIn
	}
	if text, ok := py.Plain(printed).(string); ok && t.OnRead != nil {
		t.OnRead(rendered.Document{Text: text, Lines: lines, Spans: py.SpansOf(printed, len(text))})
	}
	if !asData {
		t.keepAsText(v)
	}
	return v
}

func (t *Templar) renderFile(file File, includes []string, asData bool) (py.Value, rendered.LineMap) {
	var template *parsed
	var err error
	var lines rendered.LineMap
	name := t.Engine.Files.Name(file.Path)
	if text, ok := t.written(file.Path); ok {
		file.Text = &text
	}
	if file.Text != nil {
		t.use(file.Path)
		template, err = t.parse(t.sourceAt(file.Path, *file.Text), file.Settings)
	} else {
		template, err = t.parseFile(templateKey{path: file.Path, settings: file.Settings})
	}
	py.Check(err)
	if template.template == nil {
		lines.Copy(1, name, 1)
		if !template.protected {
			t.traceFile(name, rendered.Document{Text: template.text, Lines: lines})
		}
		if template.protected {
			return t.Protect(template.text), lines
		}
		return template.text, lines
	}
	inner := t.Templar(t.fileScope(file), t.Paths)
	inner.includes = includes
	inner.inFile = true
	if v, ok := inner.passThrough(template.text); ok && asData {
		return v, lines
	}
	var v py.Value
	context := inner.newContext()
	context.settings = &template.settings
	if file.NoLines {
		v = t.Render(template.template, context)
	} else {
		v, lines = t.RenderFile(template.template, context)
	}
	if asData {
		v = t.asData(v, template)
	}
	return t.withFinalNewlines(v, template), lines
}

// runDetails are the variables of a template that differ from run to run.
var runDetails = unknowable("template_host", "template_uid", "template_mtime", "template_run_date", "template_destpath")

func unknowable(names ...string) Scope {
	variables := &py.Dict{}
	for _, name := range names {
		variables.Set(name, Computed(func(t *Templar) py.Value {
			return t.Missing(py.Unknown, render.Unknown{Name: name, Key: name, Reason: "it differs from run to run"})
		}))
	}
	return Vars{Dict: variables}
}

// fileScope adds the variables that Ansible gives each template.
func (t *Templar) fileScope(file File) Scope {
	if file.Bare {
		return t.scope
	}
	managed := t.Engine.managed(file.Name)
	overrides := py.DictOf("template_path", file.Name, "template_fullpath", t.Engine.Files.Abs(file.Path))
	if t.Engine.Early {
		overrides.Set("ansible_managed", managed)
	}
	layers := Layers{runDetails, Vars{Dict: py.DictOf("ansible_managed", managed)}, t.scope, Vars{Dict: overrides}}
	if file.Vars != nil {
		layers = append(layers, file.Vars)
	}
	return layers
}

// Objects reads a rendered document as objects. In the dialect before 2.19, a key or item whose value is omit is
// dropped.
func (e *Engine) Objects(b *budget.Budget, document *rendered.Document) ([]*manifest.Object, render.Diagnostics) {
	objects, problems := renderer.ReadObjects(b, document)
	if e.HasOmit(document) {
		for _, object := range objects {
			object.Root.Walk(dropOmitted)
		}
	}
	return objects, problems
}

// HasOmit reports whether a document has the text that stands for omit in the dialect before 2.19.
func (e *Engine) HasOmit(document *rendered.Document) bool {
	return e.Early && strings.Contains(document.Text, earlyOmit)
}

// DropOmitted keeps the text that stands for omit in the dialect before 2.19 out of an object.
func (e *Engine) DropOmitted(root *manifest.Node) {
	if e.Early {
		root.Walk(dropOmitted)
	}
}

func dropOmitted(node *manifest.Node) {
	node.Text = strings.ReplaceAll(node.Text, earlyOmit, "") // within a text, as in the later dialect
	node.Items = slices.DeleteFunc(node.Items, func(item *manifest.Node) bool { return item.Str() == earlyOmit })
	node.Fields = slices.DeleteFunc(node.Fields, func(field manifest.Field) bool {
		return field.Value.Str() == earlyOmit
	})
}
