package scan

import (
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/internal/cluster"
)

// Side returns all that the sources do, to print or compare it. Its messages are not yet final.
func (s *Scan) Side() load.Side {
	var outcomes []*load.Outcome
	for _, source := range s.Having(Converted, Partial, NeedsValues, Failed) {
		if !s.Session.NotInRevision(source.Path) {
			outcomes = append(outcomes, source.Outcome)
		}
	}
	end := load.Concat(outcomes)
	for _, source := range s.Having(Outside) {
		step := s.Session.ForeignStep(source.Name, source.Path, source.Reason)
		if _, isLeftOut := step.Action.(cluster.LeftOut); isLeftOut {
			end.LeftOut = append(end.LeftOut, step)
		} else {
			end.NotRendered = append(end.NotRendered, step)
		}
	}
	side := s.Session.Side(outcomes, end)
	side.Diagnostics = s.Session.Messages(outcomes)
	return side
}
