//go:build cluster

package kube_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// minCaught is the share of the server's refusals of variants that must be findings.
const minCaught = 0.9

func TestCluster(t *testing.T) {
	s := startServer(t)
	objects := corpus(t)
	j := judge{s, kube.NewCatalog(objects).For(release), definitionsIn(objects)}
	t.Run("kinds", j.kinds)
	// A definition cannot be tried once it exists, nor a custom resource before.
	refused := 0
	caught := 0
	for _, object := range slices.Concat(j.crds,
		slices.DeleteFunc(objects, func(o *manifest.Object) bool { return slices.Contains(j.crds, o) })) {
		t.Run(object.Kind()+"/"+object.Name(), func(t *testing.T) {
			original, err := j.try(t, variant{object, object.String()})
			if err != nil && len(findings(j.catalog, object)) > 0 {
				t.Skipf("too new for this server, and a finding: %v", err)
			} else if err != nil {
				t.Fatal(err)
			}
			for _, v := range variantsOf(object) {
				switch stored, err := j.try(t, v); {
				case err == nil:
					if differences(object, v.Object, j.crds) == nil &&
						comparableForm(stored) != comparableForm(original) {
						t.Errorf("false same: %s", v.edit)
					}
				case len(findings(j.catalog, v.Object)) > 0:
					refused++
					caught++
				default:
					refused++
					t.Logf("not found: %s: %v", v.edit, err)
				}
			}
		})
		if slices.Contains(j.crds, object) {
			s.define(object)
		}
	}
	t.Logf("%d of %d refusals are findings", caught, refused)
	if float64(caught) < minCaught*float64(refused) {
		t.Errorf("that is less than %v of them", minCaught)
	}
	t.Run("kubectl", j.kubectl)
}

// TestClusterRelease is short enough to run against a server of each release.
func TestClusterRelease(t *testing.T) {
	j := judge{server: startServer(t)}
	j.catalog = kube.NewCatalog(nil).For(release)
	j.kinds(t)
	for _, object := range readFiles(t, "testdata/releases.yaml") {
		if _, err := j.try(t, variant{object, object.String()}); (err == nil) != isAcceptedBy(object, j.minor) {
			t.Errorf("%s: the server says %v", object, err)
		}
	}
	for _, object := range corpus(t) {
		if schema.Find(object.APIVersion(), object.Kind()) == nil {
			continue
		}
		if _, err := j.try(t, variant{object, object.String()}); err != nil && len(findings(j.catalog, object)) == 0 {
			t.Errorf("not found: %s: %v", object, err)
		}
	}
}

// hasGatedField reports whether the server drops a field that another cluster may keep, and that therefore differs.
func (j judge) hasGatedField(object *manifest.Object) bool {
	found := j.catalog.Validate(newBudget(), []*manifest.Object{object}, release)
	return slices.ContainsFunc(found, func(d render.Diagnostic) bool { return d.Code == "gated-field" })
}

var manifests = flag.String("manifests", "", "a pattern of files with more objects to hold against the server")

// TestMoreManifests needs no edits, so it suits large collections. It lists what the server refuses with no finding.
func TestMoreManifests(t *testing.T) {
	if *manifests == "" {
		t.Skip("name some files with -manifests")
	}
	j := judge{server: startServer(t)}
	j.catalog = kube.NewCatalog(nil).For(release)
	taken := 0
	refused := 0
	missed := 0
	for _, object := range readFiles(t, *manifests) {
		if schema.Find(object.APIVersion(), object.Kind()) == nil && len(findings(j.catalog, object)) == 0 {
			continue
		}
		j.catalog.Clean(object)
		if j.catalog.Namespaced(object) && object.Namespace() == "" {
			field.Set(object.Root, "metadata.namespace", manifest.NewString("default"))
		}
		switch _, err := j.try(t, variant{object, object.String()}); {
		case err == nil:
			taken++
		case len(findings(j.catalog, object)) > 0:
			refused++
		default:
			missed++
			t.Logf("not found: %s: %v", object, err)
		}
	}
	t.Logf("the server took %d objects, and refused %d with a finding and %d without", taken, refused, missed)
}

// judge holds kubeplain's answers against a server's.
type judge struct {
	*server
	catalog *kube.Catalog
	crds    []*manifest.Object
}

// try returns the server's answer to an object. If the server takes it, there must be no finding, no difference from
// what is stored, and both normal forms of the source and of that dump must be stored alike.
func (j judge) try(t *testing.T, v variant) (*manifest.Object, error) {
	checkForms(t, j.catalog, j.crds, v)
	stored, err := j.store(v.Object)
	if err != nil {
		return nil, err
	}
	for _, finding := range findings(j.catalog, v.Object, stored) {
		// A dry run allocates no port.
		if finding.Code != "duplicate-object" && v.Name() != "" && !strings.Contains(v.edit, "nodePort =") {
			t.Errorf("false finding: %s: %s", v.edit, finding.Message)
		}
	}
	if paths := differences(v.Object, stored, j.crds); paths != nil && v.Name() != "" &&
		v.Namespace() == stored.Namespace() {
		if !toleratedEdits.MatchString(v.edit) && !j.hasGatedField(v.Object) {
			t.Errorf("false difference: %s: %v", v.edit, paths)
		}
	}
	forms := map[string]*manifest.Object{"canonical form": canonical(j.catalog, v.Object)}
	if v.edit == v.String() {
		forms["clean form"] = clean(v.Object)
		forms["clean dump"] = clean(stored)
		forms["canonical dump"] = canonical(j.catalog, stored)
	}
	for name, form := range forms {
		if again, err := j.store(form); err != nil {
			t.Errorf("the %s is refused: %s: %v", name, v.edit, err)
		} else if comparableForm(again) != comparableForm(stored) && v.Name() != "" {
			t.Errorf("the %s is stored otherwise: %s\n%s\n%s", name, v.edit, comparableForm(stored),
				comparableForm(again))
		}
	}
	return stored, nil
}

// toleratedEdits matches the edits that are reported although this server passes over them: fields behind a feature
// gate that another cluster may have on, and nonsense that it mends in silence.
var toleratedEdits = regexp.MustCompile(strings.Join([]string{
	`\]\.(restartPolicy|restartPolicyRules|image|capacity) =`,
	`\]\.(clusterTrustBundle|podCertificate|distinctAttribute|deprecatedTopology) =`,
	`\.(hostnameOverride|stopSignal|fileKeyRef|tolerance|tolerations|capacity) =`,
	`\.(extendedResourceName|nodeAllocatableUpdatePeriodSeconds) =`,
	`\.(strategy|preferredHolder|configSource|podCIDRs|dataSourceRef\.namespace) =`, `^ResourceSlice`,
	`^CustomResourceDefinition.*unheardOf`,
	`ownerReferences\[0\] repeated|GracePeriodSeconds = -1|healthCheckNodePort = 0|guest\.metadata`,
}, "|"))

var (
	generated  = regexp.MustCompile(`kube-api-access-\w+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	isQuantity = regexp.MustCompile(`^-?[0-9.]+([KMGTPE]i|[numkMGTPE]|e-?[0-9]+)?$`)
)

// comparableForm spells a stored object without what differs between two requests, the order of lists, and the
// spelling of quantities. It uses nothing of the code under test.
func comparableForm(stored *manifest.Object) string {
	root := stored.Root.Clone()
	root.Delete("status")
	for _, key := range []string{"creationTimestamp", "managedFields", "resourceVersion"} {
		root.Get("metadata").Delete(key)
	}
	// A Job with no labels shares its template's, the generated ones too. Its clean dump has labels, and so does not.
	for _, label := range []string{
		"job-name", "controller-uid", "batch.kubernetes.io/job-name", "batch.kubernetes.io/controller-uid",
	} {
		root.Get("metadata", "labels").Delete(label)
	}
	for _, port := range root.Get("spec", "ports").Elements() {
		// These are what a dry run hands out, in the order of the list.
		if number, _ := port.Get("nodePort").Int(); number < 30020 || number > 32767 {
			port.Delete("nodePort")
		}
	}
	var flatten func(*manifest.Node)
	flatten = func(node *manifest.Node) {
		if isQuantity.MatchString(node.Str()) {
			if amount, err := resource.ParseQuantity(node.Text); err == nil {
				node.Text = resource.NewDecimalQuantity(*amount.AsDec(), resource.DecimalSI).String()
			}
		}
		for _, entry := range node.Fields {
			flatten(entry.Value)
		}
		for _, item := range node.Items {
			flatten(item)
		}
		slices.SortFunc(node.Items, func(a, b *manifest.Node) int { return strings.Compare(asJSON(a), asJSON(b)) })
	}
	flatten(root)
	return generated.ReplaceAllString(asJSON(root), "*")
}

// kinds holds the schema against the server's discovery.
func (j judge) kinds(t *testing.T) {
	paths := map[string]string{"v1": "/api/v1"}
	for _, group := range must(j.request("GET", "/apis", nil)).Get("groups").Items {
		for _, version := range group.Get("versions").Items {
			paths[version.Get("groupVersion").Text] = "/apis/" + version.Get("groupVersion").Text
		}
	}
	for apiVersion, path := range paths {
		for _, r := range must(j.request("GET", path, nil)).Get("resources").Items {
			if strings.Contains(r.Get("name").Text, "/") {
				continue
			}
			kind := schema.Find(apiVersion, r.Get("kind").Text)
			if kind == nil || !kind.ServedBy(j.minor) || kind.Namespaced != r.Get("namespaced").IsTrue() {
				t.Errorf("the schema has %+v for %s of %s", kind, asJSON(r), apiVersion)
			}
		}
	}
}

// kubectl applies the canonical forms, and has kubeplain as its program for differences.
func (j judge) kubectl(t *testing.T) {
	dir := t.TempDir()
	binary := filepath.Join(dir, "kubeplain")
	build := exec.Command("go", "build", "-o", binary, "github.com/kubeplain/kubeplain/cmd/kubeplain")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	kubectl := func(verb, text string) (string, int) {
		command := exec.Command("kubectl",
			append(strings.Fields(verb), "--kubeconfig", j.Kubeconfig, "--cache-dir", dir, "-f", "-")...)
		command.Stdin = strings.NewReader(text)
		command.Env = append(os.Environ(), "KUBECTL_EXTERNAL_DIFF="+binary+" diff")
		output, err := command.CombinedOutput()
		if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
			t.Fatal(err)
		}
		return string(output), command.ProcessState.ExitCode()
	}
	var list strings.Builder
	forms := slices.DeleteFunc(corpus(t), func(o *manifest.Object) bool {
		return o.Kind() == "CustomResourceDefinition" || len(findings(j.catalog, o)) > 0
	})
	for _, object := range forms {
		j.catalog.Canonical(object)
	}
	if err := manifest.WriteJSON(&list, forms); err != nil {
		t.Fatal(err)
	}
	if output, status := kubectl("apply --dry-run=server", list.String()); status != 0 {
		t.Errorf("kubectl refuses the canonical forms as a List:\n%s", output)
	}
	const applied = `apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: lab}, stringData: {password: amber-kite-52}}
- {apiVersion: v1, kind: Service, metadata: {name: db, namespace: lab},
  spec: {type: NodePort, ports: [{port: 5432, nodePort: 30432}]}}
`
	if output, status := kubectl("apply", applied); status != 0 {
		t.Fatal(output)
	}
	if output, status := kubectl("diff", applied); status != 0 || output != "" {
		t.Errorf("with no change: status %d\n%s", status, output)
	}
	output, status := kubectl("diff",
		strings.NewReplacer("amber-kite-52", "slate-reed-17", "30432", "30433").Replace(applied))
	if status != 1 || !strings.Contains(output, "data.password") || !strings.Contains(output, "30433") ||
		strings.Contains(output, "amber") || strings.Contains(output, "slate") {
		t.Errorf("with changes: status %d\n%s", status, output)
	}
}
