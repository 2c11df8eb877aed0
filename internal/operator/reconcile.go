package operator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Reconcile is one run of an operator.
type Reconcile struct {
	// Resource is as the server stores it.
	Resource *manifest.Object
	// Definitions are the CRDs that the cluster is known to have.
	Definitions []*manifest.Object
	// Source is the absolute path of the playbook or role. It is empty if nothing runs.
	Source string
	// Variables are the extra variables, lower precedence first.
	Variables []Variables
	Release   kube.Version
}

// Variables is a map of extra variables.
type Variables struct {
	Values *manifest.Node
	// Unsafe says that the strings are plain text, and no templates.
	Unsafe bool
}

// Reconcile prepares the run for the resource in a file. The given CRDs win over the operator's own.
func (o *Operator) Reconcile(file render.VarFile, given []*manifest.Object, release kube.Version) (
	*Reconcile, render.Diagnostics,
) {
	resource, problems := o.readResource(file)
	if problems.HasErrors() {
		return nil, problems
	}
	watch := o.watchOf(resource)
	if problem := o.hiddenIn(watch.node); problem != nil {
		return nil, append(problems, *problem)
	}
	own, unread := o.definitions(resource)
	run := &Reconcile{Resource: resource, Definitions: append(own, definitionsAmong(given)...), Release: release}
	problems = slices.Concat(problems, unread, o.admit(run))
	if problems.HasErrors() {
		return nil, problems
	}
	isSelected, err := watch.selects(resource)
	if err != nil {
		return nil, append(problems, render.Diagnose(err, render.Range{}, Code))
	}
	metadata := resource.Root.Get("metadata")
	finalizer := watch.node.Get("finalizer")
	isDeleted := metadata.Get("deletionTimestamp").Str() != ""
	isFinalized := slices.ContainsFunc(metadata.Get("finalizers").Elements(), finalizer.Get("name").Equal)
	switch {
	case !isSelected:
		return run, append(problems, idle(resource, "the selector of its watch does not match its labels"))
	case isDeleted && !isFinalized:
		return run, append(problems, idle(resource, "it is being deleted, and lacks the finalizer of its watch"))
	}
	run.Source = watch.source
	run.Variables = watch.variables(resource, o.hasEarlyImage())
	if isDeleted {
		run.Source = cmp.Or(watch.finalizerSource, watch.source)
		run.Variables = append(run.Variables, Variables{Values: finalizer.Get("vars")})
	}
	return run, problems
}

func idle(resource *manifest.Object, reason string) render.Diagnostic {
	return render.Diagnostic{
		Severity: render.Warning,
		Code:     Code,
		Range:    resource.Root.Range(),
		Message:  "the operator runs nothing for " + resource.String() + ": " + reason,
	}
}

// readResource returns the one object of a file that has a watch.
func (o *Operator) readResource(file render.VarFile) (*manifest.Object, render.Diagnostics) {
	objects, problems := o.readObjects(file.Name, file.Text)
	if problems.HasErrors() {
		return nil, problems
	}
	refuse := func(problem *render.Diagnostic) (*manifest.Object, render.Diagnostics) {
		return nil, append(problems, *problem)
	}
	watched := o.watchedAmong(objects)
	switch {
	case len(objects) == 0:
		return refuse(render.Errorf(render.Range{File: file.Name}, Code, "the file has no custom resource"))
	case len(watched) == 0:
		first := objects[0]
		const message = "%s has no watch for the kind %s of %s"
		at := first.Root.Get("kind").Range()
		return refuse(render.Errorf(at, Code, message, o.watchesAt().File, first.Kind(), first.APIVersion()).
			WithHint("it watches %s", o.watchedKinds()))
	case len(watched) > 1:
		return refuse(
			render.Errorf(watched[1].Root.Range(), Code, "this is a second resource, and a reconcile has one").
				WithHint("give each a file of its own"),
		)
	case watched[0].Name() == "":
		return refuse(render.Errorf(watched[0].Root.Range(), Code, "the resource has no metadata.name"))
	case len(objects) > 1:
		problems = append(problems, render.Diagnostic{
			Severity: render.Notice,
			Code:     Code,
			Range:    render.Range{File: file.Name},
			Message:  "only " + watched[0].String() + " is read from this file",
			Hint:     "for the tasks to find the other objects, also name the file with --cluster",
		})
	}
	return watched[0], problems
}

func (o *Operator) watchedAmong(objects []*manifest.Object) []*manifest.Object {
	return slices.DeleteFunc(
		slices.Clone(objects),
		func(object *manifest.Object) bool { return o.watchOf(object) == nil },
	)
}

func (o *Operator) watchedKinds() string {
	var kinds []string
	for _, watch := range o.watches {
		kinds = append(kinds, watch.kind+" of "+watch.apiVersion)
	}
	return cmp.Or(strings.Join(kinds, ", "), "nothing")
}

// variables returns those that the operator makes of a resource and its watch.
func (w *watch) variables(resource *manifest.Object, earlyImage bool) []Variables {
	unsafe := w.node.Get("markUnsafe").IsTrue()
	spec := resource.Root.Get("spec")
	if !spec.Is(manifest.Map) {
		spec = manifest.NewMap()
	}
	parameters := spec.Clone()
	if option := w.node.Get("snakeCaseParameters"); !option.Is(manifest.Bool) || option.IsTrue() {
		convertKeys(parameters)
	}
	meta := manifest.NewMap().At(resource.Root.Get("metadata").Range())
	for _, key := range []string{"name", "namespace"} {
		written := resource.Root.Get("metadata", key)
		meta.Set(key, manifest.NewString(written.Str()).At(written.Range()))
	}
	named := manifest.NewMap(manifest.Field{Key: "ansible_operator_meta", Value: meta})
	if earlyImage {
		named.Set("meta", meta.Clone())
	}
	name := strings.NewReplacer(".", "_", "-", "_").Replace("_" + resource.Group() + "_" + strings.ToLower(w.kind))
	whole := manifest.NewMap(
		manifest.Field{Key: name, Value: resource.Root.Clone()},
		manifest.Field{Key: name + "_spec", Value: spec.Clone()},
	)
	return []Variables{
		{Values: parameters, Unsafe: unsafe},
		{Values: named},
		{Values: whole, Unsafe: unsafe},
		{Values: w.node.Get("vars")},
	}
}

// Annotate adds what the operator's proxy adds to an object that the resource cannot own, because the resource is
// namespaced and the object is cluster-scoped or in another namespace.
func (r *Reconcile) Annotate(object *manifest.Object, namespaced bool) {
	owner := r.Resource
	namespace := object.Root.Get("metadata", "namespace")
	staysNear := namespace.Str() == "" || namespace.Str() == owner.Namespace() || field.IsPlaceholder(namespace)
	if owner.Namespace() == "" || namespaced && staysNear {
		return
	}
	metadata := object.Root.Get("metadata")
	if !metadata.Get("annotations").Is(manifest.Map) {
		metadata.Set("annotations", manifest.NewMap().From(metadata))
	}
	annotations := metadata.Get("annotations")
	annotations.Set(OwnerAnnotation, manifest.NewString(owner.Namespace()+"/"+owner.Name()).From(metadata))
	annotations.Set(OwnerAnnotation+"-type", manifest.NewString(owner.Kind()+"."+owner.Group()).From(metadata))
}

// OwnerAnnotation names the resource that an object was created for, where an owner reference cannot.
const OwnerAnnotation = "operator-sdk/primary-resource"
