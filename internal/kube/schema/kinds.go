package schema

import (
	_ "embed"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/version"
)

//go:generate go run -C generate . ..

//go:embed schema.txt
var table string

// legacyKinds are the kinds whose types no release of the table has, in the table's format.
const legacyKinds = `kind extensions/v1beta1 PodSecurityPolicy any cluster 2 16
kind extensions/v1beta1 ThirdPartyResource any cluster 2 8
kind extensions/v1beta1 HorizontalPodAutoscaler any namespaced 1 6
kind extensions/v1beta1 Job batch.Job namespaced 1 6
kind batch/v2alpha1 CronJob batch/v1beta1.CronJob namespaced 5 21
kind settings.k8s.io/v1alpha1 PodPreset any namespaced 6 20
kind auditregistration.k8s.io/v1alpha1 AuditSink any cluster 13 19
kind admissionregistration.k8s.io/v1alpha1 InitializerConfiguration any cluster 7 14
kind discovery.k8s.io/v1alpha1 EndpointSlice discovery/v1beta1.EndpointSlice namespaced 16 21
`

// Kind is a built-in kind in one version.
type Kind struct {
	APIVersion string
	Name       string
	Namespaced bool
	// Introduced and Removed are minor releases. Removed is 0 for a version that is not removed.
	Introduced, Removed int

	typeName string
}

// Type returns the type that the server decodes an object of the kind into.
func (k *Kind) Type() *Type { return Named(k.typeName) }

// Group returns the API group, which is "" for the core group.
func (k *Kind) Group() string { return k.APIVersion[:max(strings.IndexByte(k.APIVersion, '/'), 0)] }

// RemovedBy reports whether a release is too new to serve the kind in this version.
func (k *Kind) RemovedBy(release int) bool { return k.Removed != 0 && k.Removed <= release }

// ServedBy reports whether a release has the kind in this version.
func (k *Kind) ServedBy(release int) bool { return k.Introduced <= release && !k.RemovedBy(release) }

// CurrentGroup returns the group that the kind has today. The group extensions was split up.
func (k *Kind) CurrentGroup() string {
	if k.Group() == "extensions" {
		for _, other := range versionsOf(k.Name) {
			if other.Group() != "extensions" {
				return other.Group()
			}
		}
	}
	return k.Group()
}

// Newest returns the latest version of the kind that a release serves, or nil.
func (k *Kind) Newest(release int) (newest *Kind) {
	group := k.CurrentGroup()
	for _, other := range versionsOf(k.Name) {
		if other.Group() == group && other.ServedBy(release) && (newest == nil || other.isNewerThan(newest)) {
			newest = other
		}
	}
	return newest
}

func (k *Kind) isNewerThan(other *Kind) bool {
	if k.Introduced != other.Introduced {
		return k.Introduced > other.Introduced
	}
	return version.CompareKubeAwareVersionStrings(path.Base(k.APIVersion), path.Base(other.APIVersion)) > 0
}

type catalog struct {
	kinds  []*Kind
	byName map[string][]*Kind
}

// rows yields what follows the first word in those lines of the table that start with it.
func rows(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, text := range [...]string{table, legacyKinds} {
			for line := range strings.Lines(text) {
				first, rest, _ := strings.Cut(line, " ")
				if first == word && !yield(strings.TrimSpace(rest)) {
					return
				}
			}
		}
	}
}

// The kinds are read apart from the types, which are most of the table, and which many runs never need.
var (
	loadKinds = sync.OnceValue(func() *catalog {
		c := &catalog{byName: map[string][]*Kind{}}
		for row := range rows("kind") {
			c.add(strings.Fields(row))
		}
		return c
	})
	loadTypes = sync.OnceValue(func() types {
		all := make(types, 1024)
		for shape, name := range scalarNames {
			all[name] = &Type{Shape: Shape(shape)}
		}
		for row := range rows("type") {
			all.define(row)
		}
		for _, t := range all {
			if t.otherwise != nil {
				t.Fields = all[t.Name].Fields
			}
		}
		return all
	})
)

func (c *catalog) add(columns []string) {
	kind := &Kind{
		APIVersion: columns[0],
		Name:       columns[1],
		Namespaced: columns[3] == "namespaced",
		typeName:   columns[2],
	}
	kind.Introduced, _ = strconv.Atoi(columns[4]) // the table is ours
	kind.Removed, _ = strconv.Atoi(columns[5])
	c.kinds = append(c.kinds, kind)
	c.byName[kind.Name] = append(c.byName[kind.Name], kind)
}

// Kinds returns every built-in kind in every version.
func Kinds() []*Kind { return loadKinds().kinds }

// versionsOf returns the kinds of that name, in any group and version.
func versionsOf(name string) []*Kind { return loadKinds().byName[name] }

// Find returns a built-in kind, or nil.
func Find(apiVersion, name string) *Kind {
	versions := versionsOf(name)
	if i := slices.IndexFunc(versions, func(k *Kind) bool { return k.APIVersion == apiVersion }); i >= 0 {
		return versions[i]
	}
	return nil
}

// Named returns the struct of that name, or nil.
func Named(name string) *Type { return loadTypes()[name] }

// Metadata returns the type of every object's metadata.
func Metadata() *Type { return Named("meta.ObjectMeta") }
