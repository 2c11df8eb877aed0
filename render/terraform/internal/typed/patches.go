package typed

import (
	"cmp"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// patches has the types that change a part of an object. Each adds that part to the object's identity.
var patches = map[string]func(t *Block, root, arguments *manifest.Node){
	"annotations":        patchAnnotations,
	"config_map_v1_data": patchData,
	"env":                patchEnv,
	"labels":             patchLabels,
	"secret_v1_data":     patchSecretData,
}

// patch returns a server-side apply, which never creates the object.
func (t *Type) patch(arguments *manifest.Node) cluster.Apply {
	at := arguments.Range()
	root := manifest.NewMap().At(at)
	root.Set("apiVersion", cmp.Or(arguments.Get("api_version").Clone(), manifest.NewString(t.APIVersion).At(at)))
	root.Set("kind", cmp.Or(arguments.Get("kind").Clone(), manifest.NewString(t.Kind).At(at)))
	object := &manifest.Object{Root: root, Origin: at}
	metadata := t.Argument("metadata").Block
	root.Set("metadata", metadata.structOf(cmp.Or(first(arguments.Get("metadata")), manifest.NewMap())))
	if kind := schema.Find(object.APIVersion(), object.Kind()); kind != nil && !kind.Namespaced {
		root.Get("metadata").Delete("namespace")
	}
	patches[t.name](t.Block, root, arguments)
	return cluster.Apply{
		Objects:      []*manifest.Object{object},
		Method:       cluster.ServerSideApply,
		Manager:      cmp.Or(arguments.Get("field_manager").Str(), t.Argument("field_manager").fallback.text),
		Force:        arguments.Get("force").IsTrue(),
		OnlyExisting: true,
	}
}

// setMap puts the entries of a map at a path, unless it has none.
func setMap(root, entries *manifest.Node, path ...string) {
	switch {
	case isPlaceholder(entries):
		setAt(root, entries.Clone(), path)
	case !isAbsent(entries) && sendMap(entries) != nil:
		setAt(root, sendMap(entries), path)
	}
}

func setAt(node, value *manifest.Node, path []string) {
	for _, key := range path[:len(path)-1] {
		if node.Get(key) == nil {
			node.Set(key, manifest.NewMap().At(value.Range()))
		}
		node = node.Get(key)
	}
	node.Set(path[len(path)-1], value)
}

// inTemplate returns a path in the pod template of a workload.
func inTemplate(root *manifest.Node, path ...string) []string {
	if root.Get("kind").Str() == "CronJob" {
		return append([]string{"spec", "jobTemplate", "spec", "template"}, path...)
	}
	return append([]string{"spec", "template"}, path...)
}

func patchLabels(_ *Block, root, arguments *manifest.Node) {
	setMap(root, arguments.Get("labels"), "metadata", "labels")
}

func patchAnnotations(_ *Block, root, arguments *manifest.Node) {
	setMap(root, arguments.Get("annotations"), "metadata", "annotations")
	setMap(root, arguments.Get("template_annotations"), inTemplate(root, "metadata", "annotations")...)
}

func patchData(_ *Block, root, arguments *manifest.Node) {
	setMap(root, arguments.Get("data"), "data")
}

func patchSecretData(b *Block, root, arguments *manifest.Node) {
	patchData(b, root, arguments)
	entries := root.Get("data").Entries()
	for i := range entries {
		entries[i].Value = encoded(entries[i].Value)
	}
}

func patchEnv(b *Block, root, arguments *manifest.Node) {
	list := "containers"
	name := arguments.Get("container")
	if init := arguments.Get("init_container"); init.Str() != "" {
		list = "initContainers"
		name = init
	}
	if isAbsent(name) {
		return
	}
	container := manifest.NewMap(manifest.Field{Key: "name", Value: name.Clone()}).At(name.Range())
	if env := b.Argument("env").send(arguments.Get("env"), arguments); env != nil {
		container.Set("env", env)
	}
	setAt(root, manifest.NewList(container).At(name.Range()), inTemplate(root, "spec", list))
}
