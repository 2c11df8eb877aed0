package stored

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

const (
	appArmorPrefix = "container.apparmor.security.beta.kubernetes.io/"
	appArmorPath   = "securityContext.appArmorProfile"
)

// appArmor has a Pod's annotations fill in the fields that replaced them in 1.30. Up to 1.33 the fields also fill in
// the annotations.
func appArmor(r release) rule {
	return r.since(30, when(
		field.IsNot("spec.os.name", "windows"),
		rule{
			fill: func(pod *manifest.Node) { eachAnnotatedProfile(pod, rules.fill) },
			drop: func(pod *manifest.Node) { eachAnnotatedProfile(pod, rules.drop) },
		},
		onlyIf(r < 34, rules{copiesEntriesOf("metadata.annotations", appArmorAnnotations)}),
	))
}

// eachAnnotatedProfile visits the containers whose annotation differs from the Pod's profile, with its default.
func eachAnnotatedProfile(pod *manifest.Node, visit func(rules, *manifest.Node)) {
	annotations := pod.Get("metadata", "annotations")
	if annotations == nil {
		return
	}
	annotation := annotations.Finder()
	for _, container := range containersOf(pod.Get("spec")) {
		profile := appArmorProfile(annotation(appArmorPrefix + container.Get("name").Str()))
		if profile != nil && !profile.Equal(field.Get(pod.Get("spec"), appArmorPath)) {
			visit(rules{computed(appArmorPath, func(*manifest.Node) *manifest.Node { return profile })}, container)
		}
	}
}

func appArmorProfile(annotation *manifest.Node) *manifest.Node {
	var profile *manifest.Node
	name, isLocal := strings.CutPrefix(annotation.Str(), "localhost/")
	switch {
	case annotation.Str() == "unconfined":
		profile = field.FromJSON(`{"type": "Unconfined"}`)
	case annotation.Str() == "runtime/default":
		profile = field.FromJSON(`{"type": "RuntimeDefault"}`)
	case isLocal && name != "" && name == strings.TrimSpace(name) && !field.HasPlaceholder(annotation):
		profile = field.FromJSON(`{"localhostProfile": "", "type": "Localhost"}`)
		profile.Set("localhostProfile", manifest.NewString(name).From(annotation))
	}
	return profile
}

// appArmorAnnotations returns the annotations that say what the fields do.
func appArmorAnnotations(pod *manifest.Node) *manifest.Node {
	annotations := manifest.NewMap()
	for _, container := range containersOf(pod.Get("spec")) {
		profile := field.Get(container, appArmorPath)
		if profile == nil {
			profile = field.Get(pod.Get("spec"), appArmorPath)
		}
		name := container.Get("name")
		if value := appArmorAnnotation(profile); value != nil && name.Is(manifest.String) {
			annotations.Marks |= name.Marks
			entry := manifest.Field{Key: appArmorPrefix + name.Text, Value: value}
			annotations.Fields = append(annotations.Fields, entry)
		}
	}
	return annotations
}

func appArmorAnnotation(profile *manifest.Node) *manifest.Node {
	kind := profile.Get("type")
	name := profile.Get("localhostProfile")
	switch {
	case kind.Str() == "Unconfined":
		return manifest.NewString("unconfined").From(kind)
	case kind.Str() == "RuntimeDefault":
		return manifest.NewString("runtime/default").From(kind)
	case kind.Str() == "Localhost" && name.Str() != "":
		return manifest.NewString("localhost/" + name.Text).From(name)
	}
	return nil
}
