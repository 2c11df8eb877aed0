package cluster

import (
	"slices"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Resource is a kind as the server's discovery describes it.
type Resource struct {
	APIVersion string
	Kind       string
	Namespaced bool

	builtIn bool
	// guessed says that the kind has no definition, so that it may not be namespaced after all.
	guessed bool
}

func (r Resource) groupKind() groupKind {
	if kind := schema.Find(r.APIVersion, r.Kind); kind != nil {
		return groupKind{kind.CurrentGroup(), r.Kind}
	}
	return groupKind{groupOf(r.APIVersion), r.Kind}
}

func groupOf(apiVersion string) string {
	return apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)]
}

// definition is what a CRD says of its kind.
type definition struct {
	name     string
	resource Resource
	// spellings are its plural, singular and short names.
	spellings []string
	catalog   func() *kube.Catalog
}

// define takes note of an object if it is a CRD.
func (s *store) define(root *manifest.Node) {
	object := &manifest.Object{Root: root}
	if (groupKind{object.Group(), object.Kind()}) != definitionKind {
		return
	}
	spec := root.Get("spec")
	names := spec.Get("names")
	version := spec.Get("version").Str()
	for _, candidate := range spec.Get("versions").Elements() {
		if version == "" || candidate.Get("storage").IsTrue() {
			version = candidate.Get("name").Str()
		}
	}
	defined := &definition{
		name: object.Name(),
		resource: Resource{
			APIVersion: spec.Get("group").Str() + "/" + version,
			Kind:       names.Get("kind").Str(),
			Namespaced: spec.Get("scope").Str() != "Cluster",
		},
		spellings: []string{names.Get("plural").Str(), names.Get("singular").Str()},
		catalog:   sync.OnceValue(func() *kube.Catalog { return kube.NewCatalog([]*manifest.Object{object}) }),
	}
	for _, short := range names.Get("shortNames").Elements() {
		defined.spellings = append(defined.spellings, short.Text)
	}
	saveKey(s.journal, s.definitions, defined.resource.groupKind())
	s.definitions[defined.resource.groupKind()] = defined
}

// resourceOf describes the kind of an object, which is spelled exactly.
func (s *store) resourceOf(apiVersion, kind string) Resource {
	if builtIn := schema.Find(apiVersion, kind); builtIn != nil {
		return builtInResource(builtIn)
	}
	defined := s.definitions[groupKind{groupOf(apiVersion), kind}]
	return Resource{
		APIVersion: apiVersion,
		Kind:       kind,
		Namespaced: defined == nil || defined.resource.Namespaced,
		guessed:    defined == nil,
	}
}

func builtInResource(kind *schema.Kind) Resource {
	return Resource{APIVersion: kind.APIVersion, Kind: kind.Name, Namespaced: kind.Namespaced, builtIn: true}
}

// Resolve finds a kind by its name in any case, or by its plural, singular or short name, each with an optional
// group (deploy.apps). It knows the built-in kinds, those of the cluster's CRDs, and those of its objects. The API
// version may be empty. As in the k8s module, "v1" also finds the kinds of other groups.
//
// For a kind that it does not know, it returns the arguments as a namespaced resource, and false.
func (s *State) Resolve(cluster, apiVersion, kind string) (Resource, bool) {
	return s.cluster(cluster).resolve(apiVersion, kind)
}

// ResourceName returns the name by which the server's messages call the kind of a query: deployments.apps.
func (s *State) ResourceName(cluster string, query Query) string {
	kind := groupKind{groupOf(query.APIVersion), query.Kind}
	if defined := s.cluster(cluster).definitions[kind]; defined != nil {
		return defined.name
	}
	return strings.TrimSuffix(schema.Spellings(kind.kind)[1]+"."+kind.group, ".")
}

func (s *store) resolve(apiVersion, kind string) (Resource, bool) {
	exact := s.resourceOf(apiVersion, kind)
	if apiVersion != "" && (!exact.guessed || s.objects[exact.groupKind()] != nil) {
		return exact, true
	}
	name, qualifier, _ := strings.Cut(strings.ToLower(kind), ".")
	for _, candidate := range s.resourcesNamed(name) {
		group := groupOf(candidate.APIVersion)
		version := strings.TrimPrefix(candidate.APIVersion, group+"/")
		switch {
		case !strings.HasPrefix(group+".", qualifier+".") && qualifier != version+"."+group && qualifier != "":
		case apiVersion == "" || apiVersion == version:
			return candidate, true
		case groupOf(apiVersion) == group:
			return s.resourceOf(apiVersion, candidate.Kind), true
		}
	}
	return exact, false
}

// resourcesNamed returns the kinds that a name in lower case can mean, the built-in ones first.
func (s *store) resourcesNamed(name string) []Resource {
	var custom []Resource
	for kind, defined := range s.definitions {
		if name == strings.ToLower(kind.kind) || slices.Contains(defined.spellings, name) {
			custom = append(custom, defined.resource)
		}
	}
	for kind, objects := range s.objects {
		if s.definitions[kind] != nil || !slices.Contains(schema.Spellings(kind.kind), name) {
			continue
		}
		if len(objects) > 0 {
			first := s.list(kind, "")[0]
			custom = append(custom, s.resourceOf(first.current.apiVersion(), kind.kind))
		}
	}
	slices.SortFunc(custom, func(a, b Resource) int { return strings.Compare(a.APIVersion, b.APIVersion) })
	var found []Resource
	for _, kind := range schema.Spelled(name) {
		found = append(found, builtInResource(kind))
	}
	return append(found, custom...)
}
