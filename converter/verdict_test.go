package converter_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/converter"
	"github.com/kubeplain/kubeplain/internal/seeded"
)

// Each step has NAME for a name of its own, and ARG wherever an argument can change.
var (
	terraformSteps = []string{
		`resource "kubectl_manifest" "NAME" {
		   yaml_body = yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "NAME" }, data = { a = "ARG" } })
		 }`,
		`resource "kubernetes_config_map_v1" "NAME" {
		   metadata {
		     name   = "NAME"
		     labels = { a = "ARG" }
		   }
		   data = { b = "ARG" }
		 }`,
		`resource "helm_release" "NAME" {
		   name    = "NAME"
		   chart   = "ARG"
		   version = "ARG"
		   values  = [yamlencode({ a = "ARG" })]
		   set_sensitive {
		     name  = "password"
		     value = "ARG"
		   }
		 }`,
		`locals { NAME = "ARG" }
		 data "aws_ssm_parameter" "NAME" { name = "ARG" }
		 resource "flux_bootstrap_git" "NAME" { path = "${local.NAME}/${data.aws_ssm_parameter.NAME.arn}/ARG" }`,
		`module "NAME" {
		   source  = "example/ARG/kubernetes"
		   size    = "ARG"
		 }`,
		`resource "terraform_data" "NAME" {
		   provisioner "local-exec" { command = "istioctl install --set profile=ARG" }
		 }`,
	}
	ansibleSteps = []string{
		`{name: NAME, kubernetes.core.k8s: {definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}, data: {a: ARG}}}}`,
		`{name: NAME, kubernetes.core.helm: {name: NAME, chart_ref: ARG, release_namespace: ARG, values: {a: ARG}}}`,
		`{name: NAME, command: "oc adm policy add-scc-to-user {{ item }} -z ARG", loop: [ARG, ARG]}`,
		`{name: NAME, shell: "cilium install --version {{ wanted }} --set a={{ not_given }}", vars: {wanted: ARG}, environment: {A: ARG}}`,
		`{name: NAME, command: {cmd: calicoctl apply -f -, stdin: ARG}}`,
		`{name: NAME, kubernetes.core.k8s: {state: absent, kind: Namespace, name: NAME-ARG}}`,
		`{name: NAME, kubernetes.core.k8s_json_patch: {kind: Node, name: ARG, patch: [{op: add, path: /metadata/labels/a, value: ARG}]}}`,
	}
)

func TestChangingOneArgumentOfOneStepIsNeverTheSame(t *testing.T) {
	dir := t.TempDir()
	ctx := t.Context()
	seeded.Check(t, func(t *rapid.T) {
		name := "main.tf"
		text := drawSteps(t, terraformSteps, "\n")
		if rapid.Bool().Draw(t, "playbook") {
			name = "site.yml"
			text = "- hosts: localhost\n  gather_facts: false\n  tasks:\n  - " + drawSteps(t, ansibleSteps, "\n  - ")
		}
		side := func(folder string, changed int) converter.Side {
			filled := text
			for i := 0; strings.Contains(filled, "ARG"); i++ {
				value := fmt.Sprint("value", i)
				if i == changed {
					value = "other"
				}
				filled = strings.Replace(filled, "ARG", value, 1)
			}
			if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(dir, folder, name), []byte(filled+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(folder, strings.TrimSuffix(name, "main.tf"))
			return converter.Side{Path: path, Options: converter.Options{Dir: dir}}
		}
		// -1 changes nothing, which shows that the sides can be equal at all.
		changed := rapid.IntRange(-1, strings.Count(text, "ARG")-1).Draw(t, "changed argument")
		comparison, diagnostics := converter.Diff(ctx, side("left", -1), side("right", changed), converter.CompareOptions{})
		if comparison == nil {
			t.Fatal(diagnostics)
		}
		if comparison.Equal() != (changed < 0) {
			t.Fatalf("equal is %v with argument %d changed in\n%s", comparison.Equal(), changed, text)
		}
	})
}

func drawSteps(t *rapid.T, kinds []string, separator string) string {
	steps := rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 3).Draw(t, "steps")
	for i := range steps {
		steps[i] = strings.ReplaceAll(steps[i], "NAME", fmt.Sprint("step", i))
	}
	return strings.Join(steps, separator)
}
