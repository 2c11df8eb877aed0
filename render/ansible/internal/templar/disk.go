package templar

import "io/fs"

// Disk remembers what the files under the roots are like, before any task. Engines with the same files may share one,
// whatever their other settings. Its zero value is ready, and it is safe for concurrent use.
type Disk struct {
	modes    Cache[string, fs.FileMode]
	listings Cache[string, []string]
	resolved Cache[string, string]
	found    Cache[searchKey, string]
}

// Mode returns the mode of a file or folder. It asks the disk only once.
func (e *Engine) Mode(path string) (fs.FileMode, error) {
	return e.Disk.modes.Get(path, func() (fs.FileMode, error) {
		info, err := e.Files.Stat(path)
		if err != nil {
			return 0, err
		}
		return info.Mode(), nil
	})
}

// List returns the sorted names in a folder. It asks the disk only once, so the result must not be changed.
func (e *Engine) List(folder string) ([]string, error) {
	return e.Disk.listings.Get(folder, func() ([]string, error) {
		found, err := e.Files.ReadDir(folder)
		names := make([]string, len(found))
		for i, file := range found {
			names[i] = file.Name()
		}
		return names, err
	})
}

// Resolve follows the links in an absolute path. It asks the disk only once.
func (e *Engine) Resolve(path string) string {
	resolved, _ := e.Disk.resolved.Get(path, func() (string, error) { return e.Files.Resolve("", path), nil })
	return resolved
}

// searchKey has what the search for a file depends on, as long as no task has changed the disk.
type searchKey struct {
	folders   string
	subfolder string
	name      string
}

// IsTouched reports whether a task has done anything to a path, or to one below it.
func (s *Session) IsTouched(path string) bool {
	return s.Written[path] != nil || s.entries[path] != nil
}

// Changes counts what tasks have done to the disk so far.
func (s *Session) Changes() int { return s.clock }
