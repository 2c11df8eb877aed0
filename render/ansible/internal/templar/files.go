package templar

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// Paths says where files are looked for. All are absolute.
type Paths struct {
	// Search is ansible_search_path: the roles of the task, innermost first, then the folder of its file.
	Search []string
	// Base is playbook_dir.
	Base string
	// Last are searched after all others, such as the folder of a template that no task renders.
	Last []string
}

// Folders returns where a file is looked for: in each search folder, first under the subfolder.
func (t *Templar) Folders(subfolder string) (folders []string) {
	for _, folder := range slices.Concat(t.Paths.Search, []string{t.Paths.Base}, t.Engine.TemplatePaths, t.Paths.Last) {
		folder = t.Engine.Files.Abs(folder)
		folders = append(folders, filepath.Join(folder, subfolder), folder)
	}
	return folders
}

// Find returns the absolute path of a file that a task or lookup names, such as one under "templates" or "files".
// The error for a file that is nowhere is [fs.ErrNotExist]; another says that it would lie outside the root.
func (t *Templar) Find(subfolder, name string) (string, error) {
	if filepath.IsAbs(name) {
		return t.firstOf([]string{""}, name)
	}
	return t.firstOf(t.Folders(subfolder), name)
}

func (t *Templar) firstOf(folders []string, name string) (string, error) {
	var refusal error
	for _, folder := range folders {
		if err := t.Budget().Step(100); err != nil {
			return "", err
		}
		path := filepath.Join(folder, name)
		if _, err := t.Engine.Mode(path); err == nil || t.Written[path] != nil {
			return path, nil
		} else if refusal == nil && !errors.Is(err, fs.ErrNotExist) {
			refusal = err
		}
	}
	if refusal != nil {
		return "", refusal
	}
	return "", notFound(name)
}

// CodeNotFound is the code of the error for a file that a task or lookup names, and that is nowhere.
const CodeNotFound = "not-found"

type notFound string

func (name notFound) Error() string { return "cannot find the file " + string(name) }

func (notFound) Is(target error) bool { return target == fs.ErrNotExist }

func (c *context) Template(name string) (*syntax.Template, error) {
	if slices.Contains(strings.Split(name, "/"), "..") {
		return nil, nil // Jinja's loader never leaves its folders
	}
	path, known := c.found[name]
	if !known {
		var err error
		if path, err = c.firstOf(slices.Concat(c.includes, c.Engine.TemplatePaths), name); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		} else if c.found == nil {
			c.found = map[string]string{}
		}
		c.found[name] = path
	}
	file, err := c.parseFile(templateKey{path, c.settings, true})
	if err != nil {
		return nil, err
	}
	return file.template, nil
}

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
}

// Document renders a file as the template module does. The marker, unless nil, has what was missing or failed; the
// document is then of use only where placeholders are allowed and the marker's kind is not Failed.
func (t *Templar) Document(file File) (render.Document, *py.Marker) {
	document := render.Document{Origin: render.Range{File: t.Engine.Files.Name(file.Path)}}
	folder := filepath.Dir(t.Engine.Files.Abs(file.Path))
	includes := slices.Concat(t.Folders("templates"), []string{filepath.Join(folder, "templates"), folder})
	var missing *py.Marker
	stopped := t.Guard(func() py.Value {
		var v py.Value
		v, document.Lines = t.renderFile(file, includes, false)
		if missing = t.Markers(v); missing != nil {
			v = t.WithPlaceholders(v)
		}
		switch {
		case v == omitted{}:
			py.Fail("the whole template is omit")
		case v != nil:
			document.Text = t.Text(storable(t.Runtime, v))
		}
		return nil
	})
	if marker, ok := stopped.(*py.Marker); ok {
		missing = marker
	} else if missing != nil && t.Placeholders {
		document.Text = fitPlaceholders(document.Text)
	}
	if t.Engine.Early && strings.Contains(document.Text, EarlyOmit) {
		document.Omit = EarlyOmit
	}
	return document, missing
}

// LookupFile renders a file as the template lookup does. In the earlier dialect, asData turns a text that reads as
// a list or dictionary into one. It can unwind.
func (t *Templar) LookupFile(file File, asData bool) py.Value {
	includes := append([]string{filepath.Dir(file.Path)}, t.Folders("templates")...)
	v, lines := t.renderFile(file, includes, asData)
	if text, ok := v.(string); ok && t.OnRead != nil {
		t.OnRead(render.Document{Text: text, Lines: lines})
	}
	if !asData {
		t.KeepAsText(v)
	}
	return v
}

func (t *Templar) renderFile(file File, includes []string, asData bool) (py.Value, render.LineMap) {
	var template *parsed
	var err error
	var lines render.LineMap
	name := t.Engine.Files.Name(file.Path)
	if text, ok := t.written(file.Path); ok {
		file.Text = &text
	}
	if file.Text != nil {
		t.use(file.Path)
		template, err = t.parse(syntax.Source{Text: *file.Text, At: render.Range{File: name, Line: 1}}, file.Settings)
	} else {
		template, err = t.parseFile(templateKey{path: file.Path, settings: file.Settings})
	}
	if py.Check(err); template.template == nil {
		lines.Copy(1, name, 1)
		return template.text, lines
	}
	inner := t.Templar(t.fileScope(file), t.Paths)
	inner.includes = includes
	if v, ok := inner.passThrough(template.text); ok && asData {
		return v, lines
	}
	v, lines := t.RenderFile(template.template, inner.newContext(template.settings))
	if asData {
		v = t.asData(v)
	}
	return t.withFinalNewlines(v, template), lines
}

// fileScope adds the variables that Ansible gives each template.
func (t *Templar) fileScope(file File) Scope {
	unknowable := func(name string) py.Value {
		return Computed(func(t *Templar) py.Value {
			return t.Missing(py.Unknown, render.Unknown{Name: name, Key: name, Reason: "it differs from run to run"})
		})
	}
	weak := py.DictOf("ansible_managed", "Ansible managed")
	for _, name := range []string{"template_host", "template_uid", "template_mtime", "template_run_date", "template_destpath"} {
		weak.Set(name, unknowable(name))
	}
	strong := py.DictOf("template_path", file.Name, "template_fullpath", t.Engine.Files.Abs(file.Path))
	if t.Engine.Early {
		strong.Set("ansible_managed", weak.At(0))
	}
	layers := Layers{Vars{weak}, t.scope, Vars{strong}}
	if file.Vars != nil {
		layers = append(layers, file.Vars)
	}
	return layers
}

// Glob returns the files that a shell pattern matches below a folder, in order of name. It can unwind.
func (t *Templar) Glob(folder, pattern string) (paths []string) {
	part, rest, deeper := strings.Cut(strings.TrimLeft(pattern, "/"), "/")
	names := []string{part}
	if strings.ContainsAny(part, "*?[") {
		entries, err := t.Engine.Files.ReadDir(folder)
		if py.Is[*render.Diagnostic](err) {
			py.Check(err)
		}
		names = nil
		for _, entry := range entries {
			t.Step(10 + len(part))
			matches, _ := filepath.Match(strings.ReplaceAll(part, "[!", "[^"), entry.Name()) // a broken pattern matches nothing
			if matches && (entry.Name()[0] != '.' || part[0] == '.') {
				names = append(names, entry.Name())
			}
		}
	}
	for _, name := range names {
		t.Step(100)
		if path := filepath.Join(folder, name); deeper {
			t.Enter()
			paths = append(paths, t.Glob(path, rest)...)
			t.Leave()
		} else if t.Engine.Files.IsFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
