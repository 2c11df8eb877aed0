package kube_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/render"
)

func TestFindings(t *testing.T) {
	pod := func(container string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, " +
			container + "}]}}"
	}
	kite := func(spec string) string {
		return "{apiVersion: example.com/v1, kind: Kite, metadata: {name: a}, spec: {colour: red, " + spec + "}}"
	}
	catalog := kube.NewCatalog(corpus(t))
	seen := map[string]bool{"duplicate-key": true, "placeholder": true}
	for _, c := range []struct{ target, text, want string }{
		{
			"",
			pod("imagePullPolcy: Never"),
			"error unknown-field: Pod a: spec.containers[0].imagePullPolcy is not a known field; did you mean " +
				"imagePullPolicy?",
		},
		{
			"",
			pod("nodeSelector: {}"),
			"error unknown-field: Pod a: spec.containers[0].nodeSelector is not a known field; check its indentation",
		},
		{
			"1.99",
			pod("novel: 1"),
			"warning unknown-field: Pod a: spec.containers[0].novel is not a known field, unless it is newer",
		},
		{
			"",
			pod("args: [1234]"),
			"error wrong-type: Pod a: spec.containers[0].args[0] is a number, but must be a string; put it in quotes",
		},
		{
			"",
			pod("ports: [{name: a}]"),
			"error required-field: Pod a: spec.containers[0].ports[0].containerPort is required",
		},
		{
			"",
			pod("ports: [{containerPort: 70000}]"),
			"error invalid-port: Pod a: spec.containers[0].ports[0].containerPort is 70000",
		},
		{
			"",
			pod("ports: [{containerPort: 1, name: a}, {containerPort: 2, name: a}]"),
			"error duplicate-item: Pod a: spec.containers[0].ports[1].name",
		},
		{
			"",
			pod("imagePullPolicy: always"),
			"error unsupported-value: Pod a: spec.containers[0].imagePullPolicy is \"always\", but must be Always, " +
				"IfNotPresent or Never; did you mean Always?",
		},
		{
			"",
			pod("resources: {requests: {cpu: 2}, limits: {cpu: 1500m}}"),
			"error invalid-quantity: Pod a: spec.containers[0].resources.requests.cpu",
		},
		{
			"",
			pod("volumeMounts: [{name: b, mountPath: /b}]"),
			"error unknown-reference: Pod a: spec.containers[0].volumeMounts[0].name is \"b\"",
		},
		{
			"",
			pod("env: [{name: A, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"),
			"error conflicting-fields",
		},
		{"1.34", pod("lifecycle: {stopSignal: SIGINT}"), "warning gated-field: Pod a: spec.containers[0].lifecycle"},
		{"", pod("args: ['" + strings.Repeat("<", 44000) + "']"), "warning too-large-to-apply: Pod a: the object is"},
		{"", pod("args: ['" + strings.Repeat("a", 260000) + "']"), ""},
		{"", pod("env: [{name: 1st}]"), ""},
		{"1.30", pod("env: [{name: 1st}]"), "error invalid-name"},
		{
			"",
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {v: 1+2}}}",
			"error invalid-label: ConfigMap a: metadata.labels.v is \"1+2\"",
		},
		{"", "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}", ""},
		{
			"",
			"{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {key: amber-kite}}",
			"error invalid-value: Secret a: data.key is not base64;",
		},
		{
			"",
			"{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: a}, spec: {selector: {matchLabels: {a: b}}, " +
				"template: {spec: {containers: [{name: a, image: a}]}}}}",
			"error invalid-selector",
		},
		{
			"",
			"{apiVersion: v1, kind: Deployment}",
			"error unknown-kind: Deployment (no name): v1 has no kind Deployment; use apps/v1",
		},
		{
			"1.20",
			"{apiVersion: batch/v1, kind: CronJob}",
			"error unknown-kind: CronJob (no name): batch/v1 has CronJob only from Kubernetes 1.21 on; 1.20 serves " +
				"it in batch/v1beta1",
		},
		{
			"",
			"{apiVersion: extensions/v1beta1, kind: Ingress}",
			"error removed-api: Ingress (no name): Ingress of extensions/v1beta1 was removed in Kubernetes 1.22; " +
				"use networking.k8s.io/v1",
		},
		{"", pod("") + "\n---\n" + pod(""), "error duplicate-object: Pod a is given twice"},
		{"", kite("count: 10"), "error out-of-range: Kite a: spec.count is 10, but must be at most 9"},
		{"", kite("onwer: ada"), "error unknown-field: Kite a: spec.onwer is not a known field; did you mean owner?"},
		{"", kite("lines: [{name: a}]"), "error conflicting-fields: Kite a: spec.lines[0] fits 0 of the forms"},
		{
			"",
			"{apiVersion: example.com/v2, kind: Kite}",
			"error unknown-kind: Kite (no name): its CRD does not serve example.com/v2",
		},
		{
			"",
			"{apiVersion: example.com/v1, kind: Sail, metadata: {region: a}, spec: 1}",
			"notice no-crd: custom resources with no CRD, checked only in their metadata: 1 (Sail.example.com)",
		},
	} {
		var got []string
		for _, d := range catalog.Validate(newBudget(), read(t, c.text), version(t, c.target)) {
			got = append(got, fmt.Sprintf("%s %s: %s; %s", d.Severity, d.Code, d.Message, d.Hint))
			seen[d.Code] = true
		}
		if len(got) != min(len(c.want), 1) || !strings.HasPrefix(strings.Join(got, ""), c.want) {
			t.Errorf("%s\n got %q\nwant %q", c.text, got, c.want)
		}
	}
	for _, rule := range kube.Rules() {
		if !seen[rule.Name] {
			t.Errorf("no case has the rule %s", rule.Name)
		}
	}
}

func BenchmarkValidate(b *testing.B) {
	objects := corpus(b)
	catalog := kube.NewCatalog(objects)
	target := version(b, "")
	for b.Loop() {
		catalog.Validate(newBudget(), objects, target)
	}
}

func newBudget() *budget.Budget { return budget.New(context.Background(), budget.DefaultLimits()) }

func TestALargeSchemaTimesALargeResourceEndsAtTheWorkLimit(t *testing.T) {
	objects := read(t, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kites.example.com}
spec:
  group: example.com
  names: {kind: Kite, plural: kites}
  versions:
  - name: v1
    served: true
    schema: {openAPIV3Schema: {properties: {spec: {items: {anyOf: [`+strings.Repeat("{minimum: 0}, ", 500)+`]}}}}}
---
{apiVersion: example.com/v1, kind: Kite, metadata: {name: a}, spec: [`+strings.Repeat("1, ", 500)+`]}`)
	limits := budget.DefaultLimits()
	limits.Work = 100_000
	found := kube.NewCatalog(objects).Validate(budget.New(t.Context(), limits), objects[1:], version(t, ""))
	if len(found) != 1 || found[0].Code != render.CodeLimit {
		t.Errorf("got %v", found)
	}
}
