package load

import (
	"errors"
	"io/fs"
	"os"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/render"
)

const stdinName = "<stdin>"

// readSetting reads a file that an option names. A revision that lacks it takes the work tree's, as for a file
// that is kept out of git.
func (s *Session) readSetting(path string) (string, error) {
	text, err := s.readNamed(path)
	if s.Job.Revision != nil && errors.Is(err, fs.ErrNotExist) && s.Job.NamedOutside(s.Files.Abs(path), nil) {
		return s.readOutside(path)
	}
	return text, err
}

// readNamed reads a file that the caller named. That may be a stream, or lie outside the root.
func (s *Session) readNamed(path string) (string, error) {
	switch {
	case path == project.StdinPath:
		return s.readStdin()
	case s.Job.NamedOutside(s.Files.Abs(path), s.Roots):
		return s.readOutside(path)
	}
	return s.Files.ReadText(path)
}

func (s *Session) readOutside(path string) (string, error) {
	text, err := s.Job.Streams.Text(s.Files.Abs(path), func() ([]byte, error) {
		file, err := os.Open(s.Files.Abs(path))
		if err != nil {
			return nil, render.Errorf(render.Range{}, render.CodeFile, "cannot read %s: %v", path, errors.Unwrap(err))
		}
		defer file.Close()
		return s.Files.ReadStream(file)
	})
	s.quotable.Store(path, text)
	return text, err
}

func (s *Session) readStdin() (string, error) {
	_, taken := s.quotable.LoadOrStore(stdinName, "")
	if taken || s.Job.Stdin == nil {
		return "", render.Errorf(render.Range{}, project.CodeUsage, "standard input can be read only once").
			WithHint("save it to a file, and name that")
	}
	text, err := s.Job.Streams.Text(stdinName, func() ([]byte, error) { return s.Files.ReadStream(s.Job.Stdin) })
	s.quotable.Store(stdinName, text)
	return text, err
}
