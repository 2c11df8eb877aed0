package kustomize

import (
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// AnyItem stands for the items of a list in the path of [MergeKeys].
const AnyItem = openapi.Elements

// MergeKeys returns the fields by which kustomize merges the items of a list in an object. There are none for a list
// that a patch replaces.
func MergeKeys(object *manifest.Object, path []string) []string {
	schemaLock.Lock()
	defer schemaLock.Unlock()
	schema := openapi.SchemaForResourceType(yaml.TypeMeta{APIVersion: object.APIVersion(), Kind: object.Kind()})
	schema = schema.Lookup(path...)
	if schema == nil {
		return nil
	}
	_, keys := schema.PatchStrategyAndKeyList()
	return keys
}
