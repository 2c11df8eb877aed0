// Package terraform renders the kubectl_manifest and kubernetes_manifest resources of a Terraform or OpenTofu
// module, without providers, state or init. It evaluates only what a manifest needs.
package terraform

import "github.com/kubeplain/kubeplain/render"

// Options are the settings of a [Renderer].
type Options struct {
	render.Options
	// State, unless nil, is a state file or the output of `show -json`. It supplies what only a real run could know.
	State *render.VarFile
}

// Renderer renders modules. It is safe for concurrent use.
type Renderer struct {
	options Options
}

// New returns a renderer. Variable files are parsed once, on first use.
func New(options Options) *Renderer {
	return &Renderer{options: options}
}

// Module yields one document for each manifest resource instance. The input is a folder, or a single file, which
// is evaluated with the other files of its folder in scope and yields only its own resources.
func (r *Renderer) Module(_ *render.Budget, input render.Input) render.Result {
	failure := render.Errorf(render.Range{File: input.Path}, render.CodeEvaluation, "modules are not rendered yet")
	return render.Result{Diagnostics: render.Diagnostics{*failure}}
}

// VariablesAsJSON returns the values of a .tfvars file as JSON text. Its errors are of type *[render.Diagnostic].
func VariablesAsJSON(file render.VarFile) (string, error) {
	return "", render.Errorf(render.Range{File: file.Name}, render.CodeEvaluation, ".tfvars files are not read yet")
}
