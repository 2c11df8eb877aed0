package cluster

import (
	"cmp"
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

const defaultNamespace = "default"

// store is one cluster.
type store struct {
	objects map[groupKind]map[objectName]*entry
	// definitions has the kinds of the CRDs among the objects.
	definitions map[groupKind]*definition
	// deleted has the objects that the run has deleted by name, whether or not it knew them.
	deleted  map[objectKey]bool
	builtIns *kube.Catalog
	// releases has the objects of the Helm releases that the run has installed.
	releases map[ReleaseID][]*manifest.Object
	// unseenReleases has the namespaces of those whose objects are not known. An empty one stands for any.
	unseenReleases []string
	journal        *journal
}

type groupKind struct{ group, kind string }

type objectName struct{ namespace, name string }

type objectKey struct {
	groupKind
	objectName
}

// entry is an object through all its changes.
type entry struct {
	key     objectKey
	current *version
	// shadowed is an earlier object of the same name, which was stored as written.
	shadowed *entry

	// given says that the cluster had the object before the run.
	given   bool
	touched bool
	deleted bool

	step      string
	cluster   string
	changedBy []string
	staticPod bool
}

func (e *entry) object() *manifest.Object {
	return &manifest.Object{
		Root:      e.current.written(),
		Origin:    e.current.origin,
		Step:      e.step,
		Cluster:   e.cluster,
		ChangedBy: e.changedBy,
		StaticPod: e.staticPod,
	}
}

func newStore(given []*manifest.Object, release kube.Version) *store {
	s := &store{
		objects:     map[groupKind]map[objectName]*entry{},
		definitions: map[groupKind]*definition{},
		deleted:     map[objectKey]bool{},
		releases:    map[ReleaseID][]*manifest.Object{},
		builtIns:    kube.NewCatalog(nil).For(release),
		journal:     &journal{},
	}
	for _, object := range given {
		s.define(object.Root)
	}
	for _, object := range given {
		s.add(&entry{key: s.keyOf(object), current: s.newVersion(object), given: true})
	}
	return s
}

func (s *store) keyOf(object *manifest.Object) objectKey {
	return s.key(s.resourceOf(object.APIVersion(), object.Kind()), object.Namespace(), object.Name())
}

func (s *store) key(resource Resource, namespace, name string) objectKey {
	key := objectKey{groupKind: resource.groupKind(), objectName: objectName{name: name}}
	if resource.Namespaced {
		key.namespace = cmp.Or(namespace, defaultNamespace)
	}
	return key
}

func (s *store) get(key objectKey) *entry { return s.objects[key.groupKind][key.objectName] }

// add stores a new object. One with no name, such as one with generateName, can never be found.
func (s *store) add(added *entry) {
	if added.key.name == "" {
		return
	}
	if s.objects[added.key.groupKind] == nil {
		saveKey(s.journal, s.objects, added.key.groupKind)
		s.objects[added.key.groupKind] = map[objectName]*entry{}
	}
	added.shadowed = s.get(added.key)
	saveKey(s.journal, s.objects[added.key.groupKind], added.key.objectName)
	s.objects[added.key.groupKind][added.key.objectName] = added
}

// remove deletes an object, with all that a Namespace or a CRD holds.
func (s *store) remove(key objectKey) {
	saveKey(s.journal, s.deleted, key)
	saveKey(s.journal, s.objects[key.groupKind], key.objectName)
	s.deleted[key] = true
	for removed := s.get(key); removed != nil; removed = removed.shadowed {
		s.journal.saveEntry(removed)
		removed.deleted = true
	}
	delete(s.objects[key.groupKind], key.objectName)
	switch key.groupKind {
	case namespaceKind:
		for kind := range s.objects {
			s.removeAll(kind, key.name)
		}
	case definitionKind:
		for kind, definition := range s.definitions {
			if definition.name == key.name {
				s.removeAll(kind, "")
				saveKey(s.journal, s.definitions, kind)
				delete(s.definitions, kind)
			}
		}
	}
}

func (s *store) removeAll(kind groupKind, namespace string) {
	for _, found := range s.list(kind, namespace) {
		if namespace == "" || found.key.namespace == namespace {
			s.remove(found.key)
		}
	}
}

// list returns the objects of a kind by namespace and name. The empty namespace stands for all.
func (s *store) list(kind groupKind, namespace string) []*entry {
	var found []*entry
	for name, candidate := range s.objects[kind] {
		if namespace == "" || name.namespace == namespace {
			found = append(found, candidate)
		}
	}
	slices.SortFunc(found, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.key.namespace, b.key.namespace), cmp.Compare(a.key.name, b.key.name))
	})
	return found
}
