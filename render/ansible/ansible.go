// Package ansible renders Jinja templates, playbooks and roles as Ansible would, without running anything.
//
// [New] returns a [Renderer] for one set of variables. [Renderer.Template] gives the text that the template module
// would write, and [Renderer.Playbook] the objects that a playbook or role would send to a cluster.
package ansible

import "github.com/kubeplain/kubeplain/render"

// Options are the settings of a [Renderer].
type Options struct {
	render.Options
	// Version is the ansible-core version whose answers to give, as X.Y or X.Y.Z. Empty means 2.19 and later.
	Version string
	// TemplatePaths are more folders for include, import and file lookups.
	TemplatePaths []string
	// Inventories are inventory files or folders.
	Inventories []string
	// Host is the host to render for, as --limit.
	Host string
	// Tags and SkipTags choose tasks, as for ansible-playbook.
	Tags, SkipTags []string
	// VaultPasswords are the contents of the password files.
	VaultPasswords []string
	// Cluster has the objects, as JSON texts, that k8s_info and the k8s lookup find.
	Cluster []string
	// HasCluster says that Cluster was given, even if it is empty.
	HasCluster bool
}

// Renderer renders any number of inputs with the same options. It is safe for concurrent use.
type Renderer struct {
	options Options
}

// New returns a renderer. It reads nothing yet. Its errors are of type *[render.Diagnostic].
func New(options Options) (*Renderer, error) {
	return &Renderer{options: options}, nil
}

// Template yields one document: the text that Ansible's template module would write.
func (r *Renderer) Template(_ *render.Budget, input render.Input) render.Result {
	failure := render.Errorf(render.Range{File: input.Path}, render.CodeEvaluation, "templates are not implemented yet")
	return render.Result{Diagnostics: render.Diagnostics{*failure}}
}

// InlineVars returns the text of an --extra-vars argument ("k=v k2=v2", JSON or YAML) as that of a [render.VarFile].
func InlineVars(text string) (string, error) {
	return text, nil
}
