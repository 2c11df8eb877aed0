package k8s

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Cluster has the objects that tasks can read. A nil cluster is empty, and stays so whatever it is sent.
type Cluster struct {
	// kinds has, by group and kind, the objects by namespace and name. They are replaced, never changed.
	kinds map[[2]string]map[[2]string]py.Value
}

// ParseObjects reads the objects of a cluster from JSON texts.
func ParseObjects(texts []string) ([]py.Value, error) {
	objects := make([]py.Value, len(texts))
	for i, text := range texts {
		node, err := pyyaml.ReadJSON(text)
		if err != nil {
			return nil, err
		}
		objects[i] = node.Data(nil)
	}
	return objects, nil
}

// NewCluster returns a cluster with the objects, which it never changes.
func NewCluster(objects []py.Value) *Cluster {
	c := &Cluster{kinds: map[[2]string]map[[2]string]py.Value{}}
	for _, object := range objects {
		c.put(object)
	}
	return c
}

func kindKey(apiVersion, kind string) [2]string {
	return [2]string{apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)], strings.ToLower(kind)}
}

func keys(object py.Value) (kind, name [2]string) {
	return kindKey(Text(object, "apiVersion"), Text(object, "kind")),
		[2]string{Text(object, "metadata", "namespace"), Text(object, "metadata", "name")}
}

func (c *Cluster) put(object py.Value) {
	kind, name := keys(object)
	if c.kinds[kind] == nil {
		c.kinds[kind] = map[[2]string]py.Value{}
	}
	c.kinds[kind][name] = object
}

// Has reports whether there is an object of the same kind and name.
func (c *Cluster) Has(object py.Value) bool {
	kind, name := keys(object)
	return c != nil && c.kinds[kind][name] != nil
}

// Delete removes the object of the same kind and name, and reports whether there was one.
func (c *Cluster) Delete(object py.Value) bool {
	found := c.Has(object)
	if kind, name := keys(object); found {
		delete(c.kinds[kind], name)
	}
	return found
}

// Merge lays an object over the one of its name, as a merge patch does, and returns the result.
func (c *Cluster) Merge(r *py.Runtime, object py.Value) py.Value {
	if c == nil {
		return object
	}
	kind, name := keys(object)
	merged := mergePatch(r, c.kinds[kind][name], object)
	c.put(merged)
	return served(r, merged)
}

func mergePatch(r *py.Runtime, target, patch py.Value) py.Value {
	changes, ok := patch.(*py.Dict)
	if !ok {
		return patch
	}
	merged := &py.Dict{}
	if before, ok := target.(*py.Dict); ok {
		merged = before.Clone()
	}
	r.AllocItems(merged.Len() + changes.Len())
	for key, change := range changes.All() {
		if before, _ := merged.Get(key); change != nil {
			merged.Set(key, mergePatch(r, before, change))
		} else if merged.Has(key) {
			r.Step(merged.Len())
			merged.Delete(key)
		}
	}
	return merged
}

// served returns a copy of an object as the server gives it back: a Secret has its stringData in data.
func served(r *py.Runtime, object py.Value) py.Value {
	copied := py.AsDict(Copy(r, object))
	if Text(object, "kind") != "Secret" || Text(object, "apiVersion") != "v1" {
		return copied
	}
	if plain, ok := py.Field(copied, "stringData").(*py.Dict); ok {
		for key, v := range plain.All() {
			if text, ok := v.(string); ok {
				plain.Set(key, base64.StdEncoding.EncodeToString([]byte(text)))
			}
		}
		copied.Set("data", mergePatch(r, py.Field(copied, "data"), plain))
		copied.Delete("stringData")
	}
	if !copied.Has("type") {
		copied.Set("type", "Opaque")
	}
	return copied
}

// Query is what k8s_info or the k8s lookup asks for.
type Query struct {
	Identity
	Labels, Fields []string
}

// Find returns the objects that a query asks for, by namespace and name. One that names no namespace is in all.
func (c *Cluster) Find(r *py.Runtime, q Query) (found []py.Value) {
	if c == nil {
		return nil
	}
	objects, labels, fields := c.kinds[kindKey(q.APIVersion, q.Kind)], terms(q.Labels), terms(q.Fields)
	r.Step(len(objects) * (1 + 8*len(labels) + 8*len(fields)))
	var names [][2]string
	for name := range objects {
		if (q.Name == "" || q.Name == name[1]) && (q.Namespace == "" || name[0] == "" || q.Namespace == name[0]) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b [2]string) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	for _, name := range names {
		if object := served(r, objects[name]); hasLabels(object, labels) && hasFields(r, object, fields) {
			found = append(found, object)
		}
	}
	return found
}
