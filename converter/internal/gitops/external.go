package gitops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
)

const externalGroup = "external-secrets.io"

// External returns the ExternalSecret that makes a Secret from a store, with the same keys. It is nil for any other
// object, for a Secret with no values, and for one whose name, keys or metadata are protected or unknown.
func External(o *manifest.Object, store string) *manifest.Object {
	keys, known := secretKeys(o)
	if !o.IsSecret() || !known || len(keys) == 0 || o.Name() == "" {
		return nil
	}
	secret.MarkSecretValues(o.Root)
	metadata := o.Root.Get("metadata").Clone()
	annotations := metadata.Get("annotations")
	if annotations.Delete(manifest.LastApplied) != nil && len(annotations.Fields) == 0 {
		metadata.Delete("annotations")
	}
	var data []*manifest.Node
	for _, key := range keys {
		reference := object(entry{"key", text(RemoteKey(o))}, entry{"property", text(key)})
		data = append(data, object(entry{"secretKey", text(key)}, entry{"remoteRef", reference}))
	}
	external := *o
	external.Root = object(
		entry{"apiVersion", text(externalGroup + "/v1")},
		entry{"kind", text("ExternalSecret")},
		entry{"metadata", metadata},
		entry{
			"spec",
			object(
				entry{"refreshInterval", text("1h")},
				entry{
					"secretStoreRef",
					object(entry{"kind", text("ClusterSecretStore")}, entry{"name", text(cmp.Or(store, "default"))}),
				},
				entry{"target", externalTarget(o)},
				entry{"data", list(data...)},
			),
		},
	).At(o.Root.Range())
	if o.Policy != nil {
		external.Policy = new(*o.Policy)
		external.Policy.Ignored = nil
	}
	if external.Root.Contains(rendered.Protected | rendered.Placeholder) {
		return nil
	}
	return &external
}

// externalTarget has no labels or annotations: the operator copies those of the ExternalSecret, unless there is a
// template.
func externalTarget(o *manifest.Object) *manifest.Node {
	target := object(entry{"name", o.Root.Get("metadata", "name").Clone()})
	if o.Root.Get("immutable").IsTrue() {
		target.Set("immutable", manifest.NewBool(true))
	}
	if secretType := o.Root.Get("type"); secretType.Str() != "" && secretType.Str() != "Opaque" {
		metadata := object(
			entry{"labels", o.Root.Get("metadata", "labels").Clone()},
			entry{"annotations", o.Root.Get("metadata", "annotations").Clone()},
		)
		template := object(entry{"type", secretType.Clone()})
		if len(metadata.Fields) > 0 {
			template.Set("metadata", metadata)
		}
		target.Set("template", template)
	}
	return target
}

// RemoteKey returns the name under which the store is to have a Secret's values.
func RemoteKey(o *manifest.Object) string { return cmp.Or(o.Namespace(), "default") + "/" + o.Name() }

// secretKeys returns the keys of a Secret in order, and whether they may be shown and are all known.
func secretKeys(o *manifest.Object) (keys []string, known bool) {
	for _, name := range []string{"data", "stringData"} {
		values := o.Root.Get(name)
		if values != nil && (values.Marks != 0 || values.Kind != manifest.Map && values.Kind != manifest.Null) {
			return nil, false
		}
		for _, field := range values.Entries() {
			keys = append(keys, field.Key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), true
}

// StoreEntry words what to put in the store for a Secret: "shop/db: password, user".
func StoreEntry(o *manifest.Object) string {
	keys, _ := secretKeys(o)
	return RemoteKey(o) + ": " + strings.Join(keys, ", ")
}

// Externalize replaces each Secret that the other side has only as an ExternalSecret, so that the two are compared by
// their keys. It returns how many there are.
func Externalize(objects, other []*manifest.Object) int {
	type name struct{ namespace, name string }
	stores := map[name]*manifest.Node{}
	for _, o := range other {
		if o.Kind() == "ExternalSecret" && o.Group() == externalGroup {
			stores[name{o.Namespace(), o.Name()}] = cmp.Or(o.Root.Get("spec", "secretStoreRef"), manifest.NewMap())
		}
	}
	if len(stores) == 0 {
		return 0
	}
	for _, o := range other {
		if o.IsSecret() {
			delete(stores, name{o.Namespace(), o.Name()})
		}
	}
	for _, o := range objects {
		if o.Kind() == "ExternalSecret" {
			delete(stores, name{o.Namespace(), o.Name()})
		}
	}
	replaced := 0
	for i, o := range objects {
		store := stores[name{o.Namespace(), o.Name()}]
		if store == nil {
			continue
		}
		if external := External(o, ""); external != nil {
			external.Root.Get("spec").Set("secretStoreRef", store.Clone())
			objects[i] = external
			replaced++
		}
	}
	return replaced
}
