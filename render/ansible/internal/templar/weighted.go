package templar

import "github.com/kubeplain/kubeplain/render/internal/jinja/py"

// TryAll is replaced by Run around Try. This file goes with its last caller.
func (s *Session) TryAll(operation func()) (stopped *py.Marker) {
	if exceeded := s.Run(func() { stopped = s.Try(operation) }); exceeded != nil {
		return &py.Marker{Kind: py.Failed, Err: exceeded}
	}
	return stopped
}
