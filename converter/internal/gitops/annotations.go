// Package gitops writes what Argo CD or Flux needs to apply a converted folder as its source did: an Application or
// Kustomizations for the folder, annotations for the objects, and ExternalSecrets in place of Secrets. It also knows
// the metadata that those tools add to what they apply.
package gitops

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

const (
	syncWave    = "argocd.argoproj.io/sync-wave"
	syncOptions = "argocd.argoproj.io/sync-options"
	// fluxStage is ours: Flux orders only whole Kustomizations, so each of those picks its objects by it.
	fluxStage = "kubeplain/stage"
	fluxPrune = "kustomize.toolkit.fluxcd.io/prune"
	fluxApply = "kustomize.toolkit.fluxcd.io/ssa"
)

// annotations returns those by which a tool applies an object as its policy says. The author's own win.
func annotations(tool project.GitOps, object *manifest.Object) []manifest.Field {
	policy := object.Policy
	if policy == nil {
		return nil
	}
	own := object.Root.Get("metadata", "annotations")
	var fields []manifest.Field
	add := func(wanted bool, key, value string) {
		if wanted && (own.Get(key) == nil || key == syncOptions) {
			fields = append(fields, manifest.Field{Key: key, Value: manifest.NewString(value)})
		}
	}
	if tool == project.Flux {
		add(policy.Wave > 0, fluxStage, strconv.Itoa(policy.Wave))
		add(policy.Keep, fluxPrune, "disabled")
		add(policy.CreateOnly, fluxApply, "IfNotPresent")
		return fields
	}
	add(policy.Wave > 0, syncWave, strconv.Itoa(policy.Wave))
	options := own.Get(syncOptions).Str()
	addOption := func(wanted bool, name, value string) {
		if wanted && !strings.Contains(options, name+"=") {
			options = strings.TrimPrefix(options+","+name+"="+value, ",")
		}
	}
	addOption(policy.ServerSide, "ServerSideApply", "true")
	addOption(policy.Keep, "Prune", "false")
	addOption(policy.Keep, "Delete", "false")
	add(options != own.Get(syncOptions).Str(), syncOptions, options)
	return fields
}

// Annotate gives an object the annotations by which a tool applies it as its source did.
func Annotate(tool project.GitOps, object *manifest.Object) {
	for _, field := range annotations(tool, object) {
		setAnnotation(object, field)
	}
}

// AnnotateLike gives a source's object those of our annotations that its converted form has, so that they are no
// difference between the two.
func AnnotateLike(object, converted *manifest.Object) {
	for _, field := range slices.Concat(annotations(project.ArgoCD, object), annotations(project.Flux, object)) {
		if converted.Root.Get("metadata", "annotations", field.Key).Equal(field.Value) {
			setAnnotation(object, field)
		}
	}
}

func setAnnotation(object *manifest.Object, field manifest.Field) {
	metadata := object.Root.Get("metadata")
	if !metadata.Is(manifest.Map) {
		return
	}
	if !metadata.Get("annotations").Is(manifest.Map) {
		metadata.Set("annotations", manifest.NewMap())
	}
	metadata.Get("annotations").Set(field.Key, field.Value)
}
