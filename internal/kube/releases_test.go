package kube_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// isAcceptedBy reads the annotation of an object of testdata/releases.yaml.
func isAcceptedBy(object *manifest.Object, minor int) bool {
	for span := range strings.FieldsSeq(object.Root.Get("metadata", "annotations", "accepted").Text) {
		from, to, isSpan := strings.Cut(span, "-")
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if isSpan && first <= minor && (to == "" || minor <= last) {
			return true
		}
	}
	return false
}

func TestEachReleaseHasItsOwnRules(t *testing.T) {
	for _, object := range readFiles(t, "testdata/releases.yaml") {
		for minor := schema.Oldest; minor <= schema.Release; minor++ {
			target := version(t, fmt.Sprint("1.", minor))
			found := kube.NewCatalog(nil).Validate(newBudget(), []*manifest.Object{object}, target)
			if found.HasErrors() == isAcceptedBy(object, minor) {
				t.Errorf("%s in 1.%d: got %v", object, minor, found)
			}
		}
	}
}

func TestEachReleaseHasItsOwnDefaults(t *testing.T) {
	const set = "{apiVersion: apps/v1, kind: StatefulSet}"
	const pod = `{apiVersion: v1, kind: Pod, spec: {resources: {requests: {memory: 3Gi}},
		initContainers: [{resources: {limits: {cpu: 2, memory: 1Gi}}}],
		containers: [{resources: {limits: {cpu: 1, memory: 1Gi}}}, {resources: {limits: {cpu: 500m, memory: 1Gi}}}]}}`
	const dump = `{apiVersion: v1, kind: Pod, metadata: {uid: a, labels: {topology.kubernetes.io/zone: a}},
		spec: {nodeName: a}}`
	for _, c := range []struct{ text, target, path, want string }{
		{set, "1.36", "spec.updateStrategy.rollingUpdate", `{"partition": 0}`},
		{set, "1.37", "spec.updateStrategy.rollingUpdate", `{"partition": 0, "maxUnavailable": 1}`},
		{"{apiVersion: batch/v1, kind: Job, spec: {backoffLimit: 1}}", "1.28", "spec.podReplacementPolicy", ""},
		{pod, "1.36", "spec.resources", `{"requests": {"memory": "3Gi"}}`},
		{
			pod, "1.37", "spec.resources",
			`{"requests": {"cpu": "2", "memory": "3Gi"}, "limits": {"cpu": "2", "memory": "3Gi"}}`,
		},
		{dump, "1.34", "metadata.labels", `{"topology.kubernetes.io/zone": "a"}`},
		{dump, "1.35", "metadata.labels", ""},
	} {
		catalog := kube.NewCatalog(nil).For(version(t, c.target))
		object := read(t, c.text)[0]
		catalog.Canonical(object)
		catalog.Complete(object)
		if got := field.Get(object.Root, c.path); !got.Equal(field.FromJSON(c.want)) {
			t.Errorf("%s in %s: got %s", c.path, c.target, asJSON(object.Root))
		}
	}
}

// A misspelt gate would be off for ever.
func TestEveryGateIsInTheTable(t *testing.T) {
	table, err := os.ReadFile("schema/schema.txt")
	if err != nil {
		t.Fatal(err)
	}
	use := regexp.MustCompile(`(?:\bgated\(|byGate\(|Without\(|relaxedBy\(|oneOfGated\("[^"]*",|schema.Gate =)\s*"(\w+)"`)
	own, _ := filepath.Glob("*.go") // the patterns are well-formed
	below, _ := filepath.Glob("*/*.go")
	count := 0
	for _, name := range append(own, below...) {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range use.FindAllSubmatch(source, -1) {
			count++
			if !strings.Contains(string(table), fmt.Sprintf("\ngate %s ", match[1])) {
				t.Errorf("%s: no release has the gate %s", name, match[1])
			}
		}
	}
	if count == 0 {
		t.Error("found no use of a gate")
	}
}

func TestNamesOfOtherReleases(t *testing.T) {
	pod := func(spec string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}], " + spec + "}}"
	}
	for _, c := range []struct{ target, text, severity, says string }{
		{"1.31", pod("resources: {}"), "error", "spec.resources is a field only from Kubernetes 1.32 on"},
		{"1.36", pod("workloadRef: {}"), "error", "spec.workloadRef was removed in Kubernetes 1.36"},
		{"1.33", pod("resources: {}"), "warning", "on by default from Kubernetes 1.34"},
		{"1.35", "{apiVersion: v1, kind: Service, metadata: {name: 2fa}, spec: {clusterIP: None}}", "error", "1.36"},
		{"1.99", pod("nodeSelectr: {}"), "error", "did you mean nodeSelector?"},
		{"1.99", pod("workloadRef: {}"), "error", "was removed"},
		{"1.99", "{apiVersion: apps/v1, kind: Deploymnet}", "error", "did you mean Deployment?"},
		{"1.99", "{apiVersion: app/v1, kind: Deployment}", "error", "use apps/v1"},
		{"1.99", "{apiVersion: v1, kind: Deployment}", "error", "use apps/v1"},
		{"1.99", "{apiVersion: apps/1, kind: Deployment}", "error", "use apps/v1"},
		{"1.99", "{apiVersion: apps/v2, kind: Deployment}", "warning", "unless it is newer"},
		{"1.99", "{apiVersion: apps/v1, kind: Flotilla}", "warning", "unless it is newer"},
	} {
		found := kube.NewCatalog(nil).Validate(newBudget(), read(t, c.text), version(t, c.target))
		if len(found) != 1 || string(found[0].Severity) != c.severity ||
			!strings.Contains(found[0].Message+found[0].Hint, c.says) {
			t.Errorf("%+v: got %v", c, found)
		}
	}
}
