package ansible

import "github.com/kubeplain/kubeplain/render"

// Playbook yields the objects that a playbook file or a role folder would send to the cluster.
func (r *Renderer) Playbook(_ *render.Budget, input render.Input) render.Result {
	failure := render.Errorf(render.Range{File: input.Path}, render.CodeEvaluation, "playbooks are not implemented yet")
	return render.Result{Diagnostics: render.Diagnostics{*failure}}
}
