package converter

import (
	"errors"
	"io/fs"
	"os"
	"sync"

	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
)

const (
	stdinPath = "-"
	stdinName = "<stdin>"
)

// streams keeps the texts that were read outside the root. A pipe gives its text once, so all sessions of a call
// share them.
type streams struct {
	// readers has a func() (string, error) for each absolute path, and for stdinName.
	readers sync.Map
}

func (c *streams) text(key string, read func() ([]byte, error)) (string, error) {
	reader, _ := c.readers.LoadOrStore(key, sync.OnceValues(func() (string, error) {
		data, err := read()
		if err != nil {
			return "", err
		}
		return rootfs.Text(data)
	}))
	return reader.(func() (string, error))()
}

// readSetting reads a file that an option names. A revision that lacks it takes the work tree's, as for a file
// that is kept out of git.
func (s *session) readSetting(path string) (string, error) {
	text, err := s.readNamed(path)
	if s.mounted && errors.Is(err, fs.ErrNotExist) && !s.options.untrusted[path] {
		return s.readOutside(path)
	}
	return text, err
}

// readNamed reads a file that the caller named. That may be a stream, or lie outside the root.
func (s *session) readNamed(path string) (string, error) {
	if path == stdinPath {
		return s.readStdin()
	}
	if s.options.untrusted[path] || under(s.roots, s.files.Abs(path)) {
		return s.files.ReadText(path)
	}
	return s.readOutside(path)
}

func (s *session) readOutside(path string) (string, error) {
	text, err := s.options.streams.text(s.files.Abs(path), func() ([]byte, error) {
		file, err := os.Open(s.files.Abs(path))
		if err != nil {
			return nil, render.Errorf(render.Range{}, render.CodeFile, "cannot read %s: %v", path, errors.Unwrap(err))
		}
		defer file.Close()
		return s.files.ReadStream(file)
	})
	s.quotable.Store(path, text)
	return text, err
}

func (s *session) readStdin() (string, error) {
	if _, taken := s.quotable.LoadOrStore(stdinName, ""); taken || s.options.Stdin == nil {
		return "", render.Errorf(render.Range{}, codeUsage, "standard input can be read only once").
			WithHint("save it to a file, and name that")
	}
	text, err := s.options.streams.text(stdinName, func() ([]byte, error) { return s.files.ReadStream(s.options.Stdin) })
	s.quotable.Store(stdinName, text)
	return text, err
}
