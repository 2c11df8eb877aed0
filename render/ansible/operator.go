package ansible

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/operator"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/ansible/internal/walk"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Reconcile has what an operator needs besides its folder.
type Reconcile struct {
	// Resource is the file of the custom resource.
	Resource render.VarFile
	// CRDs are those that the cluster has besides the operator's own.
	CRDs    []*manifest.Object
	Release kube.Version
}

// Operator yields the steps of one reconcile of the operator in a folder. Unless the options name a version, the
// dialect is that of the operator's image.
func Operator(b *budget.Budget, options Options, input renderer.Input, reconcile Reconcile) renderer.Result {
	folder, problems := operator.Open(options.Files, b, options.Env, input.Path)
	if folder == nil {
		return renderer.Result{Diagnostics: problems}
	}
	run, problems := folder.Reconcile(
		reconcile.Resource,
		slices.Concat(options.Objects, reconcile.CRDs),
		reconcile.Release,
	)
	if run == nil || run.Source == "" {
		return renderer.Result{Diagnostics: problems}
	}
	options.Version = cmp.Or(options.Version, operator.AnsibleVersion)
	options.configFolder = folder.Dir
	options.Env = folder.Env()
	options.operator = &operatorRun{folder: folder, Reconcile: run}
	r, err := New(options)
	if err != nil {
		return renderer.Result{Diagnostics: append(problems, render.Diagnose(err, render.Range{}, operator.Code))}
	}
	input.Path = options.Files.Name(run.Source)
	result := r.Playbook(b, input)
	result.Diagnostics = append(problems, result.Diagnostics...)
	return result
}

type operatorRun struct {
	*operator.Reconcile
	folder *operator.Operator
}

// configure makes a walk that of the operator's image. The caller's variables win over the operator's.
func (o *operatorRun) configure(config *walk.Config) {
	var extra templar.Layers
	for _, variables := range o.Variables {
		if variables.Values.Is(manifest.Map) {
			values := py.AsDict(rawData(variables.Values, variables.Unsafe))
			if config.Engine.Trace != nil {
				define(values, variables.Values)
			}
			extra = append(extra, templar.Vars{Dict: values})
		}
	}
	config.Extra = append(extra, config.Extra...)
	config.Reconcile = o.Reconcile
	config.Inventories = append([]string{"localhost,"}, config.Inventories...)
	settings := &config.Settings
	ownRoles := []string{filepath.Join(o.folder.Dir, "roles")}
	settings.RolesPath = slices.Concat(o.folder.SearchPath("ANSIBLE_ROLES_PATH"), ownRoles, settings.RolesPath)
	settings.Collections = append(o.folder.CollectionPaths(), settings.Collections...)
}

// rawData returns a node as Ansible reads it from the operator, which writes JSON with sorted keys.
func rawData(node *manifest.Node, unsafe bool) py.Value {
	switch node.Kind {
	case manifest.List:
		return py.NewList(lists.Map(node.Items, func(item *manifest.Node) py.Value { return rawData(item, unsafe) })...)
	case manifest.Map:
		dict := py.NewDict(len(node.Fields))
		byKey := func(a, b manifest.Field) int { return cmp.Compare(a.Key, b.Key) }
		for _, field := range slices.SortedStableFunc(slices.Values(node.Fields), byKey) {
			dict.Set(field.Key, rawData(field.Value, unsafe))
		}
		return dict
	case manifest.String:
		if !unsafe {
			return templar.RawText(node.Text, node.Range())
		}
	}
	return templar.ScalarOf(node)
}

// define tells the dictionaries in raw data where the node that it was made from sets their entries.
func define(raw py.Value, node *manifest.Node) {
	for i, item := range node.Items {
		define(py.AsList(raw).At(i), item)
	}
	for _, field := range node.Fields {
		definition := &py.Definition{At: field.Value.Range(), Note: "set by the operator"}
		for _, item := range field.Value.Items {
			definition.ItemLines = append(definition.ItemLines, int(item.Line))
		}
		if definition.At.File != "" {
			definition.Note = ""
		}
		dict := py.AsDict(raw)
		dict.Define(field.Key, definition)
		value, _ := dict.Named(field.Key)
		define(value, field.Value)
	}
}
