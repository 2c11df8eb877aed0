package templar

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// maxFolders ends a folder of variables or inventories that a link leads back into.
const maxFolders = 16

// CheckFolders checks how deeply such folders nest.
func CheckFolders(depth int) error {
	if depth > maxFolders {
		return py.LimitError("limit of %d nested folders of variables or inventories", maxFolders)
	}
	return nil
}

// Extensions returns those that Ansible tries after a name, in order. The name alone comes first or last.
func Extensions(bareFirst bool) []string {
	if bareFirst {
		return []string{"", ".yml", ".yaml", ".json"}
	}
	return []string{".yml", ".yaml", ".json", ""}
}

// Optional returns the mode of a path that need not exist. One that cannot be read counts as absent, with a warning
// if a link is the cause: a search may well pass through folders that lie outside the root.
func (s *Session) Optional(path string) (mode fs.FileMode, found bool) {
	mode, err := s.Mode(path)
	for accessErr := err; accessErr != nil && !errors.Is(accessErr, fs.ErrNotExist) &&
		path != filepath.Dir(path); path = filepath.Dir(path) {
		_, above := s.Engine.Mode(filepath.Dir(path))
		if above == nil {
			s.warn(Absent(accessErr, render.Range{File: s.Engine.Files.Name(path)}))
		}
		accessErr = above
	}
	return mode, err == nil
}

// Absent returns the warning for a file that Ansible would read if it exists, and that cannot be read here.
func Absent(accessErr error, at render.Range) render.Diagnostic {
	warning := render.Diagnose(accessErr, at, "")
	warning.Severity = render.Warning
	warning.Code = CodePassedOver
	warning.Message += "; it is taken not to exist"
	return warning
}

type namedVars struct {
	path      string
	bareFirst bool
}

// LoadNamedVars returns the variables at a path such as defaults/main: those of the file, with one of the
// [Extensions], or of all files in the folder of that name. There may be none.
func (s *Session) LoadNamedVars(path string, bareFirst bool) (layers Layers, err error) {
	key := namedVars{path, bareFirst}
	paths, err := s.Engine.Disk.named.Get(key, func() (paths []string, err error) {
		shared := s.Budget().Fresh()
		if exceeded := shared.Run(func() { paths, err = s.Engine.findNamedVars(key, shared) }); exceeded != nil {
			return nil, exceeded
		}
		return append(paths, s.Engine.sopsFilesOf(path)...), err
	})
	for i := 0; i < len(paths) && err == nil; i++ {
		if _, found := s.Optional(paths[i]); found {
			var vars Vars
			vars, err = s.LoadLayer(paths[i])
			layers = append(layers, vars)
		}
	}
	return layers, err
}

// findNamedVars returns the files, and the paths that cannot be told from one because they cannot be read.
func (e *Engine) findNamedVars(key namedVars, budget *budget.Budget) (paths []string, err error) {
	for _, extension := range Extensions(key.bareFirst) {
		path := key.path + extension
		switch mode, err := e.Mode(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			paths = append(paths, path)
		case mode.IsDir():
			inner, err := e.varsFilesIn(path, 0, budget)
			return append(paths, inner...), err
		default:
			return append(paths, path), nil
		}
	}
	return paths, nil
}

func (e *Engine) varsFilesIn(folder string, depth int, budget *budget.Budget) (paths []string, err error) {
	entries, err := e.Files.ReadDir(folder)
	err = cmp.Or(err, CheckFolders(depth))
	budget.Step()
	for i := 0; i < len(entries) && err == nil; i++ {
		name := entries[i].Name()
		path := filepath.Join(folder, name)
		extension := filepath.Ext(name)
		if strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") ||
			!slices.Contains(Extensions(true), extension) {
			continue
		}
		mode, accessErr := e.Mode(path)
		switch {
		case accessErr != nil || mode.IsRegular():
			paths = append(paths, path)
		case mode.IsDir() && extension == "":
			var inner []string
			inner, err = e.varsFilesIn(path, depth+1, budget)
			paths = append(paths, inner...)
		}
	}
	return paths, err
}
