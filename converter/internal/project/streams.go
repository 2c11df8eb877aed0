package project

import (
	"sync"

	"github.com/kubeplain/kubeplain/internal/rootfs"
)

// Streams keeps the texts that were read outside the root, since a pipe gives its text only once.
type Streams struct {
	// readers has a func() (string, error) for each path.
	readers sync.Map
}

// Text returns the text at a path, and reads it on first use.
func (s *Streams) Text(path string, read func() ([]byte, error)) (string, error) {
	reader, _ := s.readers.LoadOrStore(path, sync.OnceValues(func() (string, error) {
		data, err := read()
		if err != nil {
			return "", err
		}
		return rootfs.Text(data)
	}))
	return reader.(func() (string, error))()
}
