package templar

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/vault"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Session is the work for one input. It belongs to one goroutine.
type Session struct {
	*jinja.State
	Engine *Engine
	// Diagnostics and Unknowns are what [Session.Report] and [Session.Warn] have collected.
	Diagnostics render.Diagnostics
	Unknowns    []render.Unknown
	overlay
	// OnRead, unless nil, sees the text of each file that a lookup reads or renders.
	OnRead func(render.Document)
	// World is what the lookups of a walk need of it.
	World any

	used   map[string]bool
	opened map[*Encrypted]bool
	// sources has the templates that were cut out or computed during the work.
	sources map[sourceAt]*Source
	// verbatim has the texts that the earlier dialect does not turn into data.
	verbatim map[string]bool
}

// NewSession returns a session that draws on the budget.
func (e *Engine) NewSession(budget *render.Budget) *Session {
	return &Session{
		State: jinja.NewState(&e.environment, budget), Engine: e,
		used: map[string]bool{}, opened: map[*Encrypted]bool{}, verbatim: map[string]bool{}, sources: map[sourceAt]*Source{},
	}
}

// Guard runs operations of package py and returns their result, or the marker that stopped them, even a limit's.
func (s *Session) Guard(operations func() py.Value) (result py.Value) {
	if stopped := s.TryAll(func() { result = s.Attempt(operations) }); stopped != nil {
		return stopped
	}
	return result
}

// Report adds a marker that mattered to Diagnostics or Unknowns. An error without a place takes the one given.
func (s *Session) Report(marker *py.Marker, at render.Range) {
	if marker.Kind == py.Failed {
		s.Diagnostics = append(s.Diagnostics, render.Diagnose(marker.Err, at, render.CodeEvaluation))
		return
	}
	for _, use := range marker.Advised() {
		if use.Range.File == "" {
			use.Range = at
		}
		s.Unknowns = append(s.Unknowns, use)
	}
}

// Warn adds a warning about the place that is being evaluated.
func (s *Session) Warn(code, message string) {
	warning := render.Diagnostic{Severity: render.Warning, Code: code, Message: message, Range: s.Here()}
	if !slices.ContainsFunc(s.Diagnostics, func(d render.Diagnostic) bool { return d.Code == code && d.Range == warning.Range }) {
		s.Diagnostics = append(s.Diagnostics, warning)
	}
}

type sourceAt struct {
	text string
	at   render.Range
}

// parseCost is what it counts in steps to parse even the shortest template.
const parseCost = 500

// SourceOf is [NewSource] for a text that may come again, as in a loop, and is then not parsed anew. It can unwind.
func (s *Session) SourceOf(text string, at render.Range) *Source {
	key := sourceAt{text, at}
	if s.Scan(len(text)); s.sources[key] == nil {
		s.Step(parseCost + len(text))
		s.sources[key] = NewSource(text, at)
	}
	return s.sources[key]
}

// Used returns the absolute paths of the files that were read.
func (s *Session) Used() []string { return slices.Sorted(maps.Keys(s.used)) }

// use notes that a file takes part, and returns its absolute path.
func (s *Session) use(path string) string {
	path = s.Engine.Files.Abs(path)
	s.used[path] = true
	s.warnOfEdits(path, true, true)
	return path
}

// Load returns a YAML or JSON file, decrypted if need be.
func (s *Session) Load(path string) (*pyyaml.Node, error) {
	e := s.Engine
	if text, ok := s.written(path); ok {
		return pyyaml.ReadOne(e.Files.Name(path), text)
	}
	path = s.use(path)
	return e.nodes.Get(path, func() (*pyyaml.Node, error) {
		text, err := e.Files.ReadText(path)
		if err != nil {
			return nil, err
		}
		return e.parseData(e.Files.Name(path), text)
	})
}

// LoadVars returns the variables of a file.
func (s *Session) LoadVars(path string) (Vars, error) {
	load := func() (Vars, error) {
		node, err := s.Load(path)
		if err != nil {
			return Vars{}, err
		}
		return NewVars(s.Engine.Files.Name(path), node)
	}
	if s.Written[path] != nil {
		return load()
	}
	return s.Engine.variables.Get(s.use(path), load)
}

type namedVars struct {
	path string
	// bareFirst is the order of group_vars and host_vars, where a name without an extension hides one with it.
	bareFirst bool
}

// LoadNamedVars returns the variables that a folder has under a name such as main: those of the file, with or
// without an extension, or of all files in the folder of that name. There may be none.
func (s *Session) LoadNamedVars(folder, name string) (layers Layers, err error) {
	key := namedVars{filepath.Join(folder, name), strings.HasSuffix(folder, "_vars") || name != "main"}
	paths, err := s.Engine.named.Get(key, func() ([]string, error) { return s.Engine.findNamedVars(key) })
	for i := 0; i < len(paths) && err == nil; i++ {
		var vars Vars
		vars, err = s.LoadVars(paths[i])
		layers = append(layers, vars)
	}
	return layers, err
}

func (e *Engine) findNamedVars(key namedVars) ([]string, error) {
	extensions := []string{"", ".yml", ".yaml", ".json", ""}
	if !key.bareFirst {
		extensions = extensions[1:]
	}
	for _, extension := range extensions {
		if mode, err := e.Mode(key.path + extension); err == nil && mode.IsDir() {
			return e.varsFilesIn(key.path + extension)
		} else if err == nil {
			return []string{key.path + extension}, nil
		}
	}
	return nil, nil
}

func (e *Engine) varsFilesIn(folder string) (paths []string, err error) {
	entries, err := e.Files.ReadDir(folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		name := entries[i].Name()
		switch path, extension := filepath.Join(folder, name), filepath.Ext(name); {
		case strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~"):
		case entries[i].IsDir() && extension == "":
			var inner []string
			inner, err = e.varsFilesIn(path)
			paths = append(paths, inner...)
		case e.Files.IsFile(path) && slices.Contains([]string{".yml", ".yaml", ".json", ""}, extension):
			paths = append(paths, path)
		}
	}
	return paths, err
}

// ReadData returns a file's bytes, decrypted if need be.
func (s *Session) ReadData(path string) (string, error) {
	if text, ok := s.written(path); ok {
		return text, nil
	}
	data, err := s.Engine.Files.ReadData(s.use(path))
	if err == nil {
		err = s.Budget().Alloc(len(data))
	}
	if text := string(data); err != nil || !vault.IsEncrypted(text) {
		return text, err
	}
	return s.Engine.decrypt(string(data), render.Range{File: s.Engine.Files.Name(path)})
}

// ReadDocument is [Session.ReadData] with the lines' sources. It can unwind.
func (s *Session) ReadDocument(path string) render.Document {
	text, err := s.ReadData(path)
	py.Check(err)
	document := render.Document{Text: text}
	if written, ok := s.Written[path].(*render.Document); ok {
		document.Lines = written.Lines
	} else {
		document.Lines.Copy(1, s.Engine.Files.Name(path), 1)
	}
	if s.OnRead != nil {
		s.OnRead(document)
	}
	return document
}

func (s *Session) open(secret *Encrypted) py.Value {
	if !s.opened[secret] {
		s.opened[secret] = true
		s.Step(vault.Cost * len(s.Engine.VaultPasswords) / 10)
	}
	text, err := s.Engine.decrypt(secret.data, secret.at)
	if err != nil {
		return failed(err)
	}
	return text
}

// WasEncrypted reports whether the value is that of a !vault variable, opened or not. It trips other markers.
func (s *Session) WasEncrypted(v py.Value) bool {
	if marker, ok := v.(*py.Marker); ok && marker.Kind == py.Failed && marker.Err.Code == CodeVault {
		return true
	}
	py.Known(v)
	for secret := range s.opened {
		if s.Step(4); s.open(secret) == v {
			return true
		}
	}
	return false
}

func failed(err error) *py.Marker {
	return &py.Marker{Kind: py.Failed, Err: new(render.Diagnose(err, render.Range{}, render.CodeFile))}
}
