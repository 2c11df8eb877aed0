package load

import (
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/operator"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible"
)

// isOperator takes a folder with watches only if there is a resource to reconcile. Without one it is a plain folder.
func isOperator(p probe) bool { return p.reconciles && sniff.HasEntry(p.entries, operator.WatchesName) }

func (r *renderers) operator(b *budget.Budget, input renderer.Input) renderer.Result {
	options, err := r.ansibleOptions()
	if err != nil {
		return unusable(err)
	}
	return ansible.Operator(b, options, input, r.reconcile)
}

// UnusedResource returns an error if a job has a resource to reconcile, and none of the outcomes is an operator's.
func UnusedResource(job *project.Job, outcomes []*Outcome) render.Diagnostics {
	isReconcile := func(outcome *Outcome) bool { return outcome.Input.Kind == Operator }
	if job.OperatorResource == "" || slices.ContainsFunc(outcomes, isReconcile) {
		return nil
	}
	return noOperator()
}

// NeedOperator is [UnusedResource] before anything is rendered.
func (s *Session) NeedOperator() render.Diagnostics {
	hasWatches := func(path string) bool { return s.Files.IsFile(filepath.Join(path, operator.WatchesName)) }
	if s.Job.OperatorResource == "" || slices.ContainsFunc(s.Job.Sources, hasWatches) {
		return nil
	}
	return noOperator()
}

func noOperator() render.Diagnostics {
	problem := render.Errorf(
		render.Range{},
		project.CodeUsage,
		"there is a resource to reconcile, but no source is an operator",
	)
	return render.Diagnostics{*problem.WithHint("name the folder that has %s", operator.WatchesName)}
}
