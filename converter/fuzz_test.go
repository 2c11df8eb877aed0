package converter

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/render"
)

var fuzzKinds = []Kind{Jinja, Terraform, Ansible, Manifests}

const fuzzDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - {name: web, image: web, ports: [{containerPort: 80}], resources: {limits: {cpu: 0.5}}}
`

func failOnInternalError(t *testing.T, diagnostics render.Diagnostics) {
	for _, d := range diagnostics {
		if d.Code == load.CodeInternal {
			t.Fatal(d.Message)
		}
	}
}

// FuzzRender checks that any text gives objects or an error, and that rendering the output changes nothing.
func FuzzRender(f *testing.F) {
	f.Add(uint8(0), "{% for n in ['a', 'b'] | map('upper') %}\n---\n{{ {'apiVersion': 'v1', 'kind': n, 'x': y | default(1.5)} | to_nice_yaml }}{% endfor %}")
	f.Add(uint8(1), "locals { n = [for i in range(2) : \"a${i}\"] }\nresource \"kubectl_manifest\" \"a\" {\n  for_each = toset(local.n)\n"+
		"  yaml_body = yamlencode({ apiVersion = \"v1\", kind = upper(each.key), x = try(var.x, 1) })\n}\n")
	f.Add(uint8(2), "- hosts: localhost\n  vars: {n: [a, b]}\n  tasks:\n  - set_fact: {k: Pod}\n  - k8s: {definition: {apiVersion: v1, kind: '{{ k }}', "+
		"metadata: {name: '{{ item }}'}}}\n    loop: '{{ n }}'\n    when: item != 'b'\n")
	f.Add(uint8(3), fuzzDeployment)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		printed := func(from Kind, text string) (string, render.Diagnostics) {
			options := Options{Dir: dir, Root: dir, From: from, Stdin: strings.NewReader(text), Normalize: Canonical}
			if kind&4 != 0 {
				options.Missing = MissingPlaceholder
			}
			objects, diagnostics := Render(t.Context(), []string{"-"}, options)
			if failOnInternalError(t, diagnostics); (objects == nil) != diagnostics.HasErrors() {
				t.Fatalf("objects %v with %v", objects, diagnostics)
			}
			var out bytes.Buffer
			if objects != nil && objects.Write(&out, FormatYAML) != nil {
				t.Fatal("cannot write")
			}
			return out.String(), diagnostics
		}
		first, _ := printed(fuzzKinds[kind%4], text)
		// A list inside yaml_body is sent as it is, and is flattened only when it is read as a manifest.
		if second, diagnostics := printed(Manifests, first); first != second && !strings.Contains(first, "List") {
			t.Fatalf("%q became %q: %v", first, second, diagnostics)
		}
	})
}

// FuzzDiff checks that a side equals itself, that the order of the sides does not matter, and that check ends well.
func FuzzDiff(f *testing.F) {
	f.Add(fuzzDeployment, strings.Replace(fuzzDeployment, "0.5", "500m", 1))
	f.Add("{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: b}}", "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: Yg==}}")
	f.Add("{apiVersion: v1, kind: Service, metadata: {name: a, uid: u}, spec: {clusterIP: 10.0.0.1, ports: [{port: 80}]}}",
		"{apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: a}, spec: {backend: {serviceName: a, servicePort: 80}}}")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, left, right string) {
		options := func(text string) Options {
			return Options{Dir: dir, Root: dir, From: Manifests, Stdin: strings.NewReader(text)}
		}
		if findings, _ := Check(t.Context(), []string{"-"}, CheckOptions{SearchOptions: SearchOptions{Options: options(left)}}); findings.Write(io.Discard, FormatSARIF, false) != nil {
			t.Fatal("cannot write the findings")
		}
		equal := func(a, b string) (same, compared bool) {
			if err := os.WriteFile(filepath.Join(dir, "right"), []byte(b), 0o600); err != nil {
				t.Fatal(err)
			}
			comparison, diagnostics := Diff(t.Context(), Side{Path: "-", Options: options(a)}, Side{Path: "right", Options: options("")}, CompareOptions{})
			if failOnInternalError(t, diagnostics); comparison == nil {
				return false, false
			}
			for _, format := range []Format{FormatText, FormatUnified, FormatJSON, FormatMarkdown} {
				if err := comparison.Write(io.Discard, format, false); err != nil {
					t.Fatal(err)
				}
			}
			return comparison.Equal(), true
		}
		if same, compared := equal(left, left); compared && !same {
			t.Fatal("a side differs from itself")
		}
		forth, _ := equal(left, right)
		if back, _ := equal(right, left); forth != back {
			t.Fatal("the order of the sides matters")
		}
	})
}
