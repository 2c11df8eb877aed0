//go:build record

package recorded

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/internal/apiserver"
)

// cluster asks a real API server. Only CRDs and default service accounts are created; the rest is a dry run.
type cluster struct {
	kubectl, convert, kubeconfig string
}

func TestKubernetes(t *testing.T) {
	record(t, "kubernetes", startCluster(t).ask)
}

func TestReported(t *testing.T) {
	k := startCluster(t)
	record(t, "reported", func(t *testing.T, c *Case) Answer {
		if c.By != "kube-apiserver" {
			t.Skip("the answer is not that of kube-apiserver")
		}
		return k.ask(t, c)
	})
}

func startCluster(t *testing.T) cluster {
	k := cluster{kubectl: find(t, "kubectl"), convert: find(t, "kubectl-convert")}
	// These two would refuse an object whose namespace does not exist.
	k.kubeconfig = apiserver.Start(t, "--disable-admission-plugins=NamespaceLifecycle,PodSecurity").Kubeconfig
	return k
}

func (k cluster) ask(t *testing.T, c *Case) Answer {
	if c.By == "kube-controller-manager" {
		t.Skip("the dump has fields that a controller filled in")
	}
	line, w := parseArgs(t, c.Args), newWorkplace(t, c.Files, c.Links, nil)
	if line.command == "check" {
		objects := objectsIn(t, c, line.paths[0])
		for _, path := range line.crds {
			objects = append(objects, objectsIn(t, c, path)...)
		}
		if slices.ContainsFunc(objects, isDump) {
			t.Skip("a dump has been accepted once, and cannot be created again")
		}
		if _, ok := k.create(w, line, line.paths[0], objects); !ok {
			return Answer{Exit: exitFindings}
		}
		return Answer{}
	}
	if line.command != "diff" {
		t.Fatalf("a server has no answer for %s: mark the case with by: rule", line.command)
	}

	var sides [2][]json.RawMessage
	var written string
	for i, path := range line.paths {
		sides[i] = objectsIn(t, c, path)
		if slices.ContainsFunc(sides[i], isDump) {
			written += authorship(t, sides[i])
			continue // a dump is what the server stored
		}
		written += toJSON(t, sides[i])
		if i == 0 && c.By == "kubectl-convert" {
			path = k.converted(w, sides[0], objectsIn(t, c, line.paths[1]))
		}
		var ok bool
		if sides[i], ok = k.create(w, line, path, sides[i]); !ok {
			t.Fatalf("the server refuses %s", path)
		}
	}
	if difference := gocmp.Diff(content(t, sides[0], written), content(t, sides[1], written)); difference != "" {
		t.Log(difference)
		return Answer{Exit: exitFindings}
	}
	return Answer{}
}

// converted writes objects in the API versions that their kinds have among the targets, and returns the file.
func (k cluster) converted(w *workplace, objects, targets []json.RawMessage) string {
	versions := map[string]string{}
	for _, target := range targets {
		id, _ := identify(target)
		versions[id.Kind] = id.APIVersion
	}
	var text string
	for _, value := range objects {
		id, _ := identify(value)
		text += w.mustRun(k.convert, "--kubeconfig="+k.kubeconfig, "--local", "--validate=false", "-o=json",
			"--output-version="+versions[id.Kind], "-f", w.write("../old.json", string(value)))
	}
	return w.write("../converted.json", text)
}

func isDump(value json.RawMessage) bool {
	id, _ := identify(value)
	return id.Metadata.UID != ""
}

// authorship returns the server's notes on which fields of dumps their authors wrote.
func authorship(t *testing.T, dumps []json.RawMessage) (notes string) {
	for _, dump := range dumps {
		var parts struct {
			Metadata struct{ Annotations, ManagedFields json.RawMessage }
		}
		check(t, json.Unmarshal(dump, &parts))
		notes += string(parts.Metadata.Annotations) + string(parts.Metadata.ManagedFields)
	}
	return notes
}

// objectsIn returns the objects of a case's file or folder. It leaves it to kubectl to refuse bad YAML.
func objectsIn(t *testing.T, c *Case, path string) (objects []json.RawMessage) {
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		if name == path || strings.HasPrefix(name, path+"/") {
			values, _ := readYAML(c.Files[name])
			objects = append(objects, flatten(t, values)...)
		}
	}
	return objects
}

func flatten(t *testing.T, values []json.RawMessage) (objects []json.RawMessage) {
	for _, value := range values {
		list := struct{ Items []json.RawMessage }{}
		if id, _ := identify(value); id.Kind == "List" {
			check(t, json.Unmarshal(value, &list))
			objects = append(objects, list.Items...)
		} else {
			objects = append(objects, value)
		}
	}
	return objects
}

func (k cluster) run(w *workplace, args ...string) (string, bool) {
	return w.run(k.kubectl, append([]string{"--kubeconfig=" + k.kubeconfig}, args...)...)
}

// create returns what the server would store for the objects at a path, and whether it accepts them all.
func (k cluster) create(w *workplace, line commandLine, path string, objects []json.RawMessage) ([]json.RawMessage, bool) {
	definitions, others := withDefinitions(objects)
	var stored []json.RawMessage
	send := func(path string, flags ...string) bool {
		output, ok := k.run(w, append([]string{"create", "--validate=strict", "-o=json", "-f", path}, flags...)...)
		decoder := json.NewDecoder(strings.NewReader(output))
		for decoder.More() {
			var value json.RawMessage
			check(w.t, decoder.Decode(&value))
			stored = append(stored, flatten(w.t, []json.RawMessage{value})...)
		}
		return ok
	}
	// Not a List, which kubectl would validate itself and by other rules.
	stream := func(name string, items []json.RawMessage) string {
		return w.write("../"+name, string(slices.Concat(items...)))
	}

	if len(definitions) > 0 {
		defer k.run(w, "delete", "customresourcedefinitions", "--all")
		if !send(stream("definitions.json", definitions)) {
			return nil, false
		}
		// The wait fails while a definition has no status yet.
		for tries, ready := 0, false; !ready; tries++ {
			if _, ready = k.run(w, "wait", "--for=condition=Established", "customresourcedefinitions", "--all"); tries > 5 {
				w.t.FailNow()
			}
		}
		if len(others) == 0 {
			return stored, true
		}
		if len(others) < len(objects) {
			path = stream("others.json", others)
		}
	}
	namespace := "--namespace=" + line.namespace
	for _, value := range others {
		id, _ := identify(value)
		if id.Metadata.Namespace != "" {
			namespace = "--namespace=" // kubectl refuses an object whose namespace is not that of the flag
		}
		if id.Kind == "Pod" {
			k.run(w, "create", "serviceaccount", "default", "--namespace="+cmp.Or(id.Metadata.Namespace, line.namespace)) // it may exist
		}
	}
	ok := send(path, "--dry-run=server", namespace)
	return stored, ok
}

const openDefinition = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
"metadata": {"name": "%[1]ss.%[2]s", "labels": {"stand-in": "yes"}},
"spec": {"group": %[2]q, "scope": "Namespaced", "names": {"plural": "%[1]ss", "kind": %[3]q},
"versions": [{"name": %[4]q, "served": true, "storage": true, "subresources": {"status": {}},
"schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}}`

// withDefinitions parts CRDs from the other objects. Where there are none, each custom kind gets one that allows
// anything.
func withDefinitions(objects []json.RawMessage) (definitions, others []json.RawMessage) {
	open := map[string]json.RawMessage{}
	for _, value := range objects {
		id, _ := identify(value)
		if id.Kind == "CustomResourceDefinition" {
			definitions = append(definitions, value)
			continue
		}
		others = append(others, value)
		if group, version, _ := strings.Cut(id.APIVersion, "/"); strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") {
			open[group+id.Kind] = fmt.Appendf(nil, openDefinition, strings.ToLower(id.Kind), group, id.Kind, version)
		}
	}
	if definitions == nil {
		definitions = slices.Collect(maps.Values(open))
	}
	return definitions, others
}

// content returns stored objects without what differs from one creation to the next.
// An address or port stays if what authors wrote shows that they chose it.
func content(t *testing.T, objects []json.RawMessage, written string) string {
	var kept []json.RawMessage
	for _, value := range objects {
		text := string(value)
		id, _ := identify(value)
		if id.Metadata.UID != "" {
			text = strings.ReplaceAll(text, id.Metadata.UID, "uid")
		}
		if name := id.Metadata.Name; id.Metadata.GenerateName != "" && !strings.Contains(written, name) {
			text = strings.ReplaceAll(text, name, id.Metadata.GenerateName)
		}
		var stored object
		decoder := json.NewDecoder(strings.NewReader(regexp.MustCompile(`kube-api-access-\w{5}`).ReplaceAllString(text, "token")))
		decoder.UseNumber()
		check(t, decoder.Decode(&stored))
		metadata, _ := stored["metadata"].(object)
		if labels, _ := metadata["labels"].(object); labels["stand-in"] != nil {
			continue
		}
		delete(stored, "status")
		drop(metadata, "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields")
		annotations, _ := metadata["annotations"].(object)
		drop(annotations, "kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision",
			"deprecated.daemonset.template.generation")
		if len(annotations) == 0 {
			delete(metadata, "annotations")
		}
		if spec, _ := stored["spec"].(object); stored["apiVersion"] == "v1" && stored["kind"] == "Service" {
			dropAllocated(spec, written)
		}
		kept = append(kept, json.RawMessage(toJSON(t, stored)))
	}
	return canonical(t, kept)
}

func dropAllocated(service object, written string) {
	if !strings.Contains(written, "clusterIP") && service["clusterIP"] != "None" {
		drop(service, "clusterIP", "clusterIPs")
	}
	if !strings.Contains(written, "healthCheckNodePort") {
		drop(service, "healthCheckNodePort")
	}
	ports, _ := service["ports"].([]any)
	for _, port := range ports {
		port, _ := port.(object)
		// In a manifest or the last-applied annotation, or else in managedFields.
		chosen := fmt.Sprintf(`nodePort\\?":%v\b|port\\":%v,[^}]*}":{("[^"]*":{},)*"f:nodePort"`, port["nodePort"], port["port"])
		if !regexp.MustCompile(chosen).MatchString(written) {
			delete(port, "nodePort")
		}
	}
}

func drop(from object, keys ...string) {
	for _, key := range keys {
		delete(from, key)
	}
}
