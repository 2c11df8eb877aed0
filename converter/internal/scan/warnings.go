package scan

import (
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/render"
)

const codeStandalone = "rendered-alone"

// warnStandalone names the roles and templates that were rendered without what would run them.
func (s *Scan) warnStandalone() render.Diagnostics {
	var standalone []string
	for _, source := range s.Rendered() {
		if !source.Named && (s.calledByIdle[source.Path] || source.Owner != "") {
			standalone = append(standalone, s.Job.DisplayPath(source.Path))
		}
	}
	if standalone == nil {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Warning,
		Code:     codeStandalone,
		Message: "rendered on their own, without the conditions and variables of the playbook or role that has them: " +
			phrase.Some(standalone),
		Hint: "for what a real run yields, give its inventory with -i, and the values that switch those roles on",
	}}
}

// warnHiddenSources says so if the folder for the output, which is not searched, has files of other origin.
func (s *Scan) warnHiddenSources() render.Diagnostics {
	out := s.Job.Out
	if out == "" || s.Job.ReadOnly || len(s.Index.Files) > 0 || !project.Under(out, s.Job.Sources...) {
		return nil
	}
	if entries, _ := s.Session.Files.ReadDir(out); len(entries) == 0 {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Warning,
		Code:     project.CodeUsage,
		Range:    render.Range{File: out},
		Message:  "this folder has files that no run wrote, and a folder for output is never searched for sources",
		Hint:     "if they are sources, choose another folder for the output",
	}}
}

func (s *Scan) warnUnlisted() render.Diagnostics {
	var unlisted []string
	for _, source := range s.Rendered() {
		if source.Kind == load.Manifest && !source.Named && s.search.Kustomizations.Omit(source.Path) {
			unlisted = append(unlisted, s.Job.DisplayPath(source.Path))
		}
	}
	if unlisted == nil {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Warning,
		Code:     load.CodeUnlisted,
		Message:  "taken, although the kustomization beside it does not list it: " + phrase.Some(unlisted),
		Hint:     "move away what is not to be applied, or leave it out with --exclude",
	}}
}
