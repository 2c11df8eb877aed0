package load

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/render"
)

// This file finds what was supplied once, and has served the resources of several root modules.

const codeSharedValue = "shared-value"

// OwnTargetsHint says how root modules get values of their own.
const OwnTargetsHint = "give each root module a target with its own varFiles or tfState in " + project.ConfigName +
	", or run them one at a time"

// RefuseSharedState returns an error if several root modules have taken values from the session's state. It is that
// of one of them, so the others have wrong ones.
func (s *Session) RefuseSharedState(outcomes []*Outcome) render.Diagnostics {
	var readers []string
	for _, outcome := range outcomes {
		readsState := slices.Contains(slices.Collect(maps.Values(outcome.SuppliedResources)), "")
		if readsState && outcome.job.TerraformState == s.Job.TerraformState {
			readers = append(readers, outcome.rootModule())
		}
	}
	slices.Sort(readers)
	readers = slices.Compact(readers)
	if len(readers) < 2 {
		return nil
	}
	const message = "this state is that of one root module, but both %s and %s would take values from it"
	at := render.Range{File: s.Files.Name(s.Job.TerraformState)}
	problem := render.Errorf(at, codeSharedValue, message, readers[0], readers[1])
	return render.Diagnostics{*problem.WithHint(OwnTargetsHint)}
}

// warnOfSharedValue names the first value of a resource that has served two root modules.
func warnOfSharedValue(outcomes []*Outcome) render.Diagnostics {
	type entry struct {
		address  string
		supplier string
	}
	readers := map[entry]string{}
	for _, outcome := range outcomes {
		for _, address := range slices.Sorted(maps.Keys(outcome.SuppliedResources)) {
			key := entry{address, outcome.SuppliedResources[address]}
			if key.supplier == project.ConfigName { // each target has its own there
				key.supplier += outcome.job.Name()
			}
			if first := readers[key]; first != "" && first != outcome.rootModule() && key.supplier != "" {
				both := first + " and " + outcome.rootModule()
				return render.Diagnostics{{
					Severity: render.Warning,
					Code:     codeSharedValue,
					Message:  address + " has one value, for the resources of both " + both,
					Hint:     "if they differ, " + OwnTargetsHint,
				}}
			}
			readers[key] = outcome.rootModule()
		}
	}
	return nil
}

func (o *Outcome) rootModule() string {
	if o.Input.Folder {
		return o.job.DisplayPath(o.Input.Name())
	}
	return o.job.DisplayPath(filepath.Dir(o.Input.Name()))
}
