package patch_test

import (
	"context"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster/patch"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, finalizers: [p, q], labels: {a/b: c}},
  spec: {strategy: {type: Recreate}, template: {spec: {containers: [{name: a, ports: [{containerPort: 80}]}, {name: b}]}}}}`

func read(text string) *manifest.Node {
	node, _, problems := manifest.ReadFirstValue(budget.New(context.Background(), budget.DefaultLimits()), rendered.FromFile("f", text))
	if problems.HasErrors() {
		return nil
	}
	return node
}

// FuzzPatches wants an object or an error from every kind of patch, and no change from a second merge.
func FuzzPatches(f *testing.F) {
	f.Add(`[{op: move, from: /metadata/labels/a~1b, path: /metadata/finalizers/-}, {op: test, path: /kind, value: Deployment}]`)
	f.Add(`[{op: copy, from: /spec, path: /spec/a}, {op: remove, path: /metadata/finalizers/0}, {op: add, path: "", value: {}}]`)
	f.Add(`{spec: {strategy: {$retainKeys: [type], type: a}, template: {spec: {containers: [{name: b, $patch: delete}]}}}}`)
	f.Add(`{metadata: {$deleteFromPrimitiveList/finalizers: [p], $setElementOrder/finalizers: [q], labels: null}}`)
	f.Add(`$patch:`)
	objectType := schema.Find("apps/v1", "Deployment").Type()
	f.Fuzz(func(t *testing.T, text string) {
		body := read(text)
		if body == nil {
			return
		}
		wantResult := func(result *manifest.Node, err error) {
			if (result == nil) == (err == nil) {
				t.Errorf("got %v with the error %v", result, err)
			}
		}
		wantResult(patch.JSON(read(deployment), body.Clone()))
		if !body.Is(manifest.Map) {
			return
		}
		wantResult(patch.Strategic(read(deployment), body.Clone(), objectType))
		wantResult(patch.ClientSideApply(read(deployment), read(deployment), body.Clone(), objectType))
		once := patch.Merge(read(deployment), body.Clone())
		if twice := patch.Merge(once.Clone(), body.Clone()); !twice.Equal(once) {
			t.Errorf("a second merge gives %s", manifest.AppendJSON(nil, twice))
		}
	})
}
