package cluster

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// Read returns copies of the objects that a query finds, as the server gives them, by namespace and name. An object
// that is not found is no error. Without a given cluster, the error for what every cluster has is [ErrUnknown].
func (s *State) Read(cluster string, query Query) ([]*manifest.Node, error) {
	search, err := s.cluster(cluster).search(query)
	if err != nil {
		return nil, err
	}
	// A selector that finds the run's own objects is taken to have been written for them.
	isAnswered := search.isComplete || len(search.found) > 0 && len(query.Labels)+len(query.Fields) > 0
	if search.isProvided && !isAnswered && s.given == nil {
		return nil, refuse(ErrUnknown, "only the cluster knows %s", query)
	}
	objects := make([]*manifest.Node, len(search.found))
	for i, found := range search.found {
		objects[i] = found.current.served()
	}
	return objects, nil
}

// QueryFor returns the query that names an object.
func QueryFor(object *manifest.Object) Query {
	query := Query{
		APIVersion: object.APIVersion(),
		Kind:       object.Kind(),
		Namespace:  object.Namespace(),
		Name:       object.Name(),
	}
	for _, key := range []string{"name", "namespace"} {
		if node := object.Root.Get("metadata", key); node != nil {
			query.Marks |= node.Marks
		}
	}
	return query
}

// String describes the query for a message, as in "Deployment shop/web" or "every Pod in shop with app=web".
func (q Query) String() string {
	if q.Marks.Has(rendered.Protected) {
		return q.Kind + " " + manifest.Masked
	}
	text := "every " + q.Kind
	switch {
	case q.Name != "":
		text = manifest.Identity{Kind: q.Kind, Namespace: q.Namespace, Name: q.Name}.String()
	case q.Namespace != "":
		text += " in " + q.Namespace
	}
	if selectors := slices.Concat(q.Labels, q.Fields); len(selectors) > 0 {
		text += " with " + strings.Join(selectors, ",")
	}
	return text
}

// Arguments returns the query as a map, by which two can be compared.
func (q Query) Arguments() *manifest.Node {
	arguments := manifest.NewMap()
	set := func(key, text string, marks rendered.Marks) {
		if text != "" {
			arguments.Set(key, &manifest.Node{Kind: manifest.String, Text: text, Marks: marks})
		}
	}
	set("group", groupOf(q.APIVersion), 0)
	set("kind", q.Kind, 0)
	set("namespace", q.Namespace, q.Marks)
	set("name", q.Name, q.Marks)
	set("labels", strings.Join(q.Labels, ","), q.Marks)
	set("fields", strings.Join(q.Fields, ","), q.Marks)
	return arguments
}

// search is the answer to a query.
type search struct {
	// query has the exact kind, and the namespace that applies.
	query    Query
	resource Resource
	key      objectKey
	found    []*entry
	// isComplete says that the real cluster can have no other such object.
	isComplete bool
	// isProvided says that a real cluster comes with such objects.
	isProvided bool
}

func (s *store) search(query Query) (search, error) {
	matches, err := query.selector()
	if err != nil {
		return search{}, err
	}
	resource, _ := s.resolve(query.APIVersion, query.Kind)
	result := search{resource: resource, key: s.key(resource, query.Namespace, query.Name)}
	query.APIVersion = resource.APIVersion
	query.Kind = resource.Kind
	if !resource.Namespaced || query.Name != "" && !resource.guessed {
		query.Namespace = result.key.namespace
	}
	result.query = query
	result.isProvided = everyClusterHas(resource, query.Namespace, query.Name)
	if query.Name == "" {
		result.found = s.list(result.key.groupKind, query.Namespace)
		result.isComplete = s.knowsAllIn(query.Namespace)
	} else if named := s.get(result.key); named != nil {
		result.found = []*entry{named}
		result.isComplete = true
	} else {
		result.isComplete = s.isKnownAbsent(resource, result.key)
	}
	if len(query.Labels)+len(query.Fields) > 0 {
		result.found = slices.DeleteFunc(result.found, func(found *entry) bool {
			return !matches(found.current.stored())
		})
	}
	return result, nil
}

// selector returns a test for the query's labels and fields. Its error quotes nothing, since they may be protected.
func (q Query) selector() (func(root *manifest.Node) bool, error) {
	byLabel, err := labels.Parse(strings.Join(q.Labels, ","))
	if err != nil {
		return nil, refuse(ErrInvalid, "the label selector is not valid; write it as app=web,tier in (a,b),!old")
	}
	byField, err := fields.ParseSelector(strings.Join(q.Fields, ","))
	if err != nil {
		return nil, refuse(ErrInvalid, "the field selector is not valid; write it as status.phase=Running")
	}
	return func(root *manifest.Node) bool {
		labelValues := labels.Set{}
		for _, label := range root.Get("metadata", "labels").Entries() {
			labelValues[label.Key] = label.Value.Text
		}
		fieldValues := fields.Set{}
		for _, requirement := range byField.Requirements() {
			if value := field.Get(root, requirement.Field); value != nil {
				fieldValues[requirement.Field] = value.Text
			}
		}
		return byLabel.Matches(labelValues) && byField.Matches(fieldValues)
	}, nil
}
