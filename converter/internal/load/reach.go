package load

import (
	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/internal/renderer"
)

// MayChangeCluster reports whether a playbook file or a role folder has a task that could change a cluster, whether or
// not a run gets to it. A playbook that cannot be read as one is judged by its words.
func (s *Session) MayChangeCluster(path string) bool {
	engine, err := s.renderers.ansible()
	if err != nil {
		return true
	}
	may, err := engine.MayChangeCluster(s.NewBudget(), renderer.Input{Path: s.Files.Name(path)})
	if err == nil {
		return may
	}
	text, err := s.Files.ReadText(path)
	return err != nil || clustertool.MentionedIn(text)
}
