package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// maxProblems ends the reading of a folder that is listed over and over.
const maxProblems = 20

// readListed builds a kustomization that only lists files. The library's time grows with the square of the objects.
func (s *scan) readListed(top *folder) []*manifest.Object {
	var objects []*manifest.Object
	first := map[resid.ResId]*manifest.Object{}
	s.eachFile(resource{folder: top}, func(path string) {
		if len(s.problems) >= maxProblems {
			return
		}
		for _, object := range s.readFile(path) {
			id := idOf(object)
			id.Namespace = id.EffectiveNamespace()
			if earlier := first[id]; earlier != nil {
				s.fail(object.Range(nil), "kustomize takes no object twice, and %s is also at %s", object,
					earlier.Range(nil))
			}
			first[id] = object
			if !IsLocalConfig(object) {
				objects = append(objects, object)
			}
		}
	})
	if !s.options.Unsorted {
		sortAsKustomize(objects)
	}
	return objects
}

func idOf(object *manifest.Object) resid.ResId {
	group, version := resid.ParseGroupVersion(object.APIVersion())
	schemaLock.Lock()
	defer schemaLock.Unlock()
	return resid.NewResIdWithNamespace(resid.NewGvk(group, version, object.Kind()), object.Name(), object.Namespace())
}

// LocalConfigAnnotation marks an object as input to kustomize.
const LocalConfigAnnotation = "config.kubernetes.io/local-config"

// IsLocalConfig reports whether kustomize leaves an object out of its build, which it does without a message.
func IsLocalConfig(object *manifest.Object) bool {
	value := object.Root.Get("metadata", "annotations", LocalConfigAnnotation)
	return value != nil && value.Text != "false"
}

// readFile returns the objects of a file as kustomize reads them, with their lines.
func (s *scan) readFile(path string) []*manifest.Object {
	document := s.document(path)
	s.at = document.Origin
	objects, problems := manifest.Read(s.budget, document)
	if len(problems) > 0 || s.options.Memory[path] != nil || !readsAlike(document.Text, objects) {
		objects = s.readWithLibrary(path, objects, problems)
	}
	for _, object := range objects {
		if s.options.Describe != nil {
			s.options.Describe(path, object)
		}
	}
	return objects
}

// readWithLibrary takes only lines and the wording of errors from the way in which kubectl reads a file.
func (s *scan) readWithLibrary(
	path string,
	asKubectl []*manifest.Object,
	problems render.Diagnostics,
) []*manifest.Object {
	resources, err := newFactory().SliceFromBytes(s.snapshot.content[path])
	var objects []*manifest.Object
	for i := 0; i < len(resources) && err == nil; i++ {
		var data []byte
		resources[i].RemoveBuildAnnotations()
		if err = resources[i].SetOrigin(nil); err == nil {
			data, err = resources[i].MarshalJSON()
		}
		if err != nil {
			break
		}
		if object := s.fromJSON(data); object != nil {
			if len(asKubectl) == len(resources) {
				new(tracer).follow(object.Root, []*manifest.Node{asKubectl[i].Root}, nil)
			} else {
				object.Root.Mark(s.marksOf(path))
			}
			objects = append(objects, object)
		}
	}
	switch {
	case err != nil && problems.HasErrors():
		s.reportAll(problems)
	case err != nil:
		s.failInLibrary(s.at, err)
	}
	return objects
}

// readsAlike reports whether kustomize surely reads a text as kubectl has. It reads YAML 1.2, where yes is text and a
// date is a time, and it turns annotations into text.
func readsAlike(text string, objects []*manifest.Object) bool {
	if !strings.HasSuffix(text, "\n") || strings.Contains(text, "<<:") || strings.Contains(text, " !") {
		return false
	}
	lines := strings.Split(text, "\n")
	alike := true
	for _, object := range objects {
		alike = alike && object.Name() != "" && hasPlainAnnotations(object)
		object.Root.Walk(func(node *manifest.Node) {
			alike = alike && node.Line > 0 && int(node.Line) <= len(lines) && isPlain(node, lines[node.Line-1])
		})
	}
	return alike
}

func hasPlainAnnotations(object *manifest.Object) bool {
	annotations := object.Root.Get("metadata", "annotations")
	isSpecial := func(field manifest.Field) bool {
		return field.Value.Kind != manifest.String || strings.Contains(field.Key, "config.k")
	}
	return annotations == nil || len(annotations.Fields) > 0 && !slices.ContainsFunc(annotations.Fields, isSpecial)
}

func isPlain(node *manifest.Node, line string) bool {
	switch node.Kind {
	case manifest.Bool, manifest.Number:
		return strings.HasSuffix(line, " "+node.Text) && !strings.Contains(line, "#")
	case manifest.String:
		mayBeDate := len(node.Text) > 7 && node.Text[4] == '-' && startsWithDigit(node.Text)
		return !mayBeDate || strings.HasSuffix(line, `"`) && !strings.Contains(line, "#")
	case manifest.List:
		return !slices.ContainsFunc(node.Items, func(item *manifest.Node) bool { return item.Kind == manifest.Null })
	}
	return !slices.ContainsFunc(node.Fields, func(field manifest.Field) bool {
		return field.Key == "true" || field.Key == "false" || startsWithDigit(field.Key)
	})
}

func startsWithDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }

// The kinds that kustomize prints before and after all others.
var (
	firstKinds = strings.Fields(`Namespace ResourceQuota StorageClass CustomResourceDefinition ServiceAccount
		PodSecurityPolicy Role ClusterRole RoleBinding ClusterRoleBinding ConfigMap Secret Endpoints Service LimitRange
		PriorityClass PersistentVolume PersistentVolumeClaim Deployment StatefulSet CronJob PodDisruptionBudget`)
	lastKinds = []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}
)

func sortAsKustomize(objects []*manifest.Object) {
	type key struct {
		rank     int
		typeName string
		name     string
	}
	keys := make(map[*manifest.Object]key, len(objects))
	for _, object := range objects {
		rank := slices.Index(firstKinds, object.Kind())
		if rank < 0 {
			rank = len(firstKinds) + 1 + slices.Index(lastKinds, object.Kind())
		}
		group, version := resid.ParseGroupVersion(object.APIVersion())
		keys[object] = key{
			rank:     rank,
			typeName: cmp.Or(group, "~G") + "_" + version + "_" + object.Kind(),
			name:     cmp.Or(object.Namespace(), "~X") + "|" + object.Name(),
		}
	}
	slices.SortStableFunc(objects, func(a, b *manifest.Object) int {
		left := keys[a]
		right := keys[b]
		return cmp.Or(left.rank-right.rank, cmp.Compare(left.typeName, right.typeName),
			cmp.Compare(left.name, right.name))
	})
}
