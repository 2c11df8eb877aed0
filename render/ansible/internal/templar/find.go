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
	for _, folder := range t.searchFolders() {
		folder = t.Engine.Files.Abs(folder)
		folders = append(folders, filepath.Join(folder, subfolder), folder)
	}
	return folders
}

func (t *Templar) searchFolders() []string {
	return slices.Concat(t.Paths.Search, []string{t.Paths.Base}, t.Engine.TemplatePaths, t.Paths.Last)
}

// Find returns the absolute path of a file that a task or lookup names, such as one under "templates" or "files".
// The error for a file that is nowhere is [fs.ErrNotExist]; another says that it would lie outside the root.
func (t *Templar) Find(subfolder, name string) (string, error) {
	if filepath.IsAbs(name) {
		return t.firstOf([]string{""}, t.Engine.Local(name))
	}
	if t.Changes() > 0 {
		return t.firstOf(t.Folders(subfolder), name)
	}
	folders := t.searchFolders()
	key := searchKey{folders: strings.Join(folders, "\x00"), subfolder: subfolder, name: name}
	t.Budget().Step()
	return t.Engine.Disk.found.Get(key, func() (string, error) {
		return firstOf(t.Folders(subfolder), name, t.Engine.Mode)
	})
}

// MustFind is [Templar.Find] for a file that has to exist. It unwinds, with the hint if the file is nowhere.
func (t *Templar) MustFind(subfolder, name, hint string) string {
	path, err := t.Find(subfolder, name)
	if errors.Is(err, fs.ErrNotExist) {
		err = render.Errorf(render.Range{}, CodeNotFound, "%v", err).WithHint("%s", hint)
	}
	py.Check(err)
	return path
}

func (t *Templar) firstOf(folders []string, name string) (string, error) {
	return firstOf(folders, name, func(path string) (fs.FileMode, error) {
		t.Budget().Step()
		return t.Mode(path)
	})
}

func firstOf(folders []string, name string, mode func(path string) (fs.FileMode, error)) (string, error) {
	var accessErr error
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		_, err := mode(path)
		if err == nil {
			return path, nil
		}
		if accessErr == nil && !errors.Is(err, fs.ErrNotExist) {
			accessErr = err
		}
	}
	if accessErr != nil {
		return "", accessErr
	}
	return "", notFound(name)
}

// CodeNotFound is the code of the error for a file that a task or lookup names, and that is nowhere.
const CodeNotFound = "not-found"

type notFound string

func (name notFound) Error() string { return "cannot find the file " + string(name) }

func (notFound) Is(target error) bool { return target == fs.ErrNotExist }

// includeFolders returns those in which Jinja looks for templates.
func (t *Templar) includeFolders() []string {
	own := t.includes
	if own == nil {
		own = []string{t.Paths.Base}
	}
	return slices.Concat(own, t.Engine.TemplatePaths)
}

func (c *context) Template(name string) (*syntax.Template, error) {
	if slices.Contains(strings.Split(name, "/"), "..") {
		return nil, nil // Jinja's loader never leaves its folders
	}
	path, known := c.found[name]
	if !known {
		var err error
		path, err = c.templar.firstOf(c.templar.includeFolders(), name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		if c.found == nil {
			c.found = map[string]string{}
		}
		c.found[name] = path
	}
	if text, ok := c.templar.written(path); ok {
		return syntax.Parse(c.templar.sourceAt(path, text), *c.settings, c.templar.Budget().Limits())
	}
	file, err := c.templar.parseFile(templateKey{path: path, settings: *c.settings, included: true})
	if err != nil {
		return nil, err
	}
	return file.template, nil
}
