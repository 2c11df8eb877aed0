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

	used   map[string]bool
	opened map[*Encrypted]bool
	// verbatim has the texts that the earlier dialect does not turn into data.
	verbatim map[string]bool
}

// NewSession returns a session that draws on the budget.
func (e *Engine) NewSession(budget *render.Budget) *Session {
	return &Session{
		State: jinja.NewState(&e.environment, budget), Engine: e,
		used: map[string]bool{}, opened: map[*Encrypted]bool{}, verbatim: map[string]bool{},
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

// Used returns the absolute paths of the files that were read.
func (s *Session) Used() []string { return slices.Sorted(maps.Keys(s.used)) }

// use notes that a file takes part, and returns its absolute path.
func (s *Session) use(path string) string {
	path = s.Engine.Files.Abs(path)
	s.used[path] = true
	return path
}

// Load returns a YAML or JSON file, decrypted if need be.
func (s *Session) Load(path string) (*pyyaml.Node, error) {
	e := s.Engine
	path = s.use(path)
	return e.nodes.get(path, func() (*pyyaml.Node, error) {
		text, err := e.Files.ReadText(path)
		if err != nil {
			return nil, err
		}
		return e.parseData(e.Files.Name(path), text)
	})
}

// LoadVars returns the variables of a file.
func (s *Session) LoadVars(path string) (Vars, error) {
	path = s.use(path)
	return s.Engine.variables.get(path, func() (Vars, error) {
		node, err := s.Load(path)
		if err != nil {
			return Vars{}, err
		}
		return NewVars(s.Engine.Files.Name(path), node)
	})
}

// LoadNamedVars returns the variables that a folder has under a name such as main: those of the file, with or
// without an extension, or of all files in the folder of that name. There may be none.
func (s *Session) LoadNamedVars(folder, name string) (layers Layers, err error) {
	files := s.Engine.Files
	for _, extension := range []string{".yml", ".yaml", ".json", ""} {
		path := filepath.Join(folder, name+extension)
		if info, err := files.Stat(path); err == nil && info.IsDir() {
			return s.loadFolder(path)
		} else if err == nil {
			vars, err := s.LoadVars(path)
			return Layers{vars}, err
		}
	}
	return nil, nil
}

func (s *Session) loadFolder(folder string) (layers Layers, err error) {
	entries, err := s.Engine.Files.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path, extension := filepath.Join(folder, entry.Name()), filepath.Ext(entry.Name())
		var layer Scope
		switch {
		case strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(entry.Name(), "~"):
			continue
		case entry.IsDir() && extension == "":
			layer, err = s.loadFolder(path)
		case s.Engine.Files.IsFile(path) && slices.Contains([]string{".yml", ".yaml", ".json", ""}, extension):
			layer, err = s.LoadVars(path)
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// ReadData returns a file's bytes, decrypted if need be.
func (s *Session) ReadData(path string) (string, error) {
	data, err := s.Engine.Files.ReadData(s.use(path))
	if err == nil {
		err = s.Budget().Alloc(len(data))
	}
	if text := string(data); err != nil || !vault.IsEncrypted(text) {
		return text, err
	}
	return s.Engine.decrypt(string(data), render.Range{File: s.Engine.Files.Name(path)})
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

func failed(err error) *py.Marker {
	return &py.Marker{Kind: py.Failed, Err: new(render.Diagnose(err, render.Range{}, render.CodeFile))}
}
