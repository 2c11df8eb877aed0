package kustomize

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"

// build builds the folder app of some files.
func build(t *testing.T, files map[string]string) Result {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	root, err := rootfs.Open(dir, []rootfs.Root{{Path: dir}}, budget.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	return Build(budget.New(t.Context(), budget.DefaultLimits()), Options{Files: root}, "app")
}

func TestNothingIsFetched(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	const builtin = "apiVersion: builtin, metadata: {name: p}, kind: "
	plugins := []string{
		"PatchTransformer, path: URL",
		"PatchTransformer, PATH: URL",
		"PatchJson6902Transformer, target: {name: a}, path: URL",
		"PatchStrategicMergeTransformer, paths: [URL]",
		"ReplacementTransformer, replacements: [{path: URL}]",
		"ValueAddTransformer, targetFilePath: URL",
		"ConfigMapGenerator, files: [URL]",
		"SecretGenerator, envs: [URL]",
	}
	var cases []map[string]string
	for _, settings := range []string{
		"resources: [URL]", "Resources: [URL]", "bases: [URL]", "components: [URL]", "crds: [URL]",
		"configurations: [URL]", "openapi: {path: URL}", "patches: [{path: URL}]", "patchesStrategicMerge: [URL]",
		"patchesJson6902: [{target: {name: a}, path: URL}]", "replacements: [{path: URL}]", "generators: [URL]",
		"transformers: [URL]", "validators: [URL]", "configMapGenerator: [{name: a, files: [key=URL]}]",
		"configMapGenerator: [{name: a, env: URL}]", "secretGenerator: [{name: a, envs: [URL]}]",
	} {
		cases = append(cases, map[string]string{"app/kustomization.yaml": settings},
			map[string]string{"app/kustomization.yaml": "resources: [../base]", "base/kustomization.yaml": settings})
	}
	for _, plugin := range plugins {
		config := "{" + builtin + plugin + "}"
		cases = append(cases,
			map[string]string{"app/kustomization.yaml": "transformers:\n- |\n  " + config},
			map[string]string{"app/kustomization.yaml": "generators: [p.yaml]", "app/p.yaml": config},
			map[string]string{
				"app/kustomization.yaml":   "validators: [p]",
				"app/p/kustomization.yaml": "resources: [p.yaml]",
				"app/p/p.yaml":             config,
			})
	}
	cases = append(cases, map[string]string{
		"app/kustomization.yaml":   "transformers: [p]",
		"app/p/kustomization.yaml": "resources: [p.yaml]\npatches:\n- patch: |\n    {" + builtin + plugins[0] + "}",
		"app/p/p.yaml":             "{" + builtin + "PatchTransformer}",
	})
	for _, files := range cases {
		for name, text := range files {
			files[name] = strings.ReplaceAll(text, "URL", strings.ToUpper(server.URL)+"/team/repo")
			files[name] = strings.ReplaceAll(files[name], "key=HTTP", "key=http")
		}
		if problems := build(t, files).Diagnostics; len(problems) == 0 || problems[0].Code != CodeRefused {
			t.Errorf("%v: got %v, want a refusal", files, problems)
		}
	}
	if requests.Load() > 0 {
		t.Errorf("the server got %d requests", requests.Load())
	}
}

func TestLimits(t *testing.T) {
	bomb := configMap + "a0: &a0 [x, x]\n"
	doubling := map[string]string{"app/kustomization.yaml": "resources: [../d40]",
		"d0/kustomization.yaml": "resources: []"}
	for i := 1; i <= 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
		doubling[fmt.Sprintf("d%d/kustomization.yaml",
			i)] = fmt.Sprintf("namePrefix: a\nresources: [../d%d, ../d%[1]d]", i-1)
	}
	const changing = "namespace: a\nresources: [a.yaml]"
	for name, files := range map[string]map[string]string{
		"aliases":          {"app/kustomization.yaml": changing, "app/a.yaml": bomb},
		"an alias of self": {"app/kustomization.yaml": changing, "app/a.yaml": configMap + "a: &a [*a]\n"},
		"an inline patch":  {"app/kustomization.yaml": fmt.Sprintf("patches: [{patch: %q}]", bomb)},
		"an inline plugin": {"app/kustomization.yaml": fmt.Sprintf("transformers: [%q]", bomb)},
		"nesting":          doubling,
	} {
		if problems := build(t, files).Diagnostics; len(problems) == 0 || problems[0].Code != render.CodeLimit {
			t.Errorf("%s: got %v, want a limit", name, problems)
		}
	}
}

func TestReplacementsThatDoubleAreRefused(t *testing.T) {
	const object = configMap + "spec: {a: x}\n"
	repeated := func(source, target, options string) (list string) {
		for i := range 40 {
			list += fmt.Sprintf("- source: {name: a, fieldPath: %s}\n", source)
			list += fmt.Sprintf("  targets: [{select: {name: a}, fieldPaths: [%s], options: {%s}}]\n",
				strings.ReplaceAll(target, "N", strconv.Itoa(i)), options)
		}
		return list
	}
	const appending = "delimiter: /, index: 99"
	nested := map[string]string{"app/kustomization.yaml": "resources: [../d20]", "d0/a.yaml": object}
	nested["d0/kustomization.yaml"] = "resources: [a.yaml]"
	for i := 1; i <= 20; i++ {
		nested[fmt.Sprintf("d%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../d%d]\nreplacements:\n"+
			"- source: {name: a, fieldPath: spec}\n"+
			"  targets: [{select: {name: a}, fieldPaths: [spec.k%d], options: {create: true}}]", i-1, i)
	}
	inFile := func(list string) map[string]string {
		return map[string]string{
			"app/kustomization.yaml": "resources: [a.yaml]\nreplacements: [{path: r.yaml}]",
			"app/a.yaml":             object,
			"app/r.yaml":             list,
		}
	}
	for name, files := range map[string]map[string]string{
		"into itself":   inFile(repeated("spec", "spec.kN", "create: true")),
		"a delimiter":   inFile(repeated("spec.a", "spec.a", appending)),
		"through bases": nested,
	} {
		if err := build(t, files).Err(); err == nil || !strings.Contains(err.Error(), "copy each other's results") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for _, list := range []string{repeated("metadata.name", "spec.a", appending), repeated("spec.a", "spec.a", "")} {
		if err := build(t, inFile(list)).Err(); err != nil {
			t.Errorf("replacements that do not double: %v", err)
		}
	}
}

func TestCopiesAreBounded(t *testing.T) {
	settings := "resources: [a.yaml]\npatches:\n- target: {name: a}\n  patch: |\n"
	for i := range 40 {
		settings += fmt.Sprintf("    - {op: copy, from: /spec, path: /spec/k%d}\n", i)
	}
	object := configMap + "spec: {a: " + strings.Repeat("x", 1<<16) + "}\n"
	err := build(t, map[string]string{"app/kustomization.yaml": settings, "app/a.yaml": object}).Err()
	if err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v, want a limit", err)
	}
}

// A kustomization that only lists is read without the library, which sortOptions brings in.
func TestListingAgreesWithLibrary(t *testing.T) {
	others := "---\n{apiVersion: v1, kind: Namespace, metadata: {name: z}}\n" +
		"---\n{apiVersion: a.io/v1, kind: Thing, metadata: {name: b, namespace: x}}\n" +
		"---\n{apiVersion: a.io/v1, kind: Thing, metadata: {name: a}}\n" +
		"---\n{apiVersion: v1, kind: Pod, metadata: {name: a}}\n" +
		"---\n{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: a}}\n"
	for _, rest := range []string{
		others, "v: yes\n", "v: [on, true]\n", "on: 1\n", "v: 0644\n", "v: 1_000\n", "v: 1e3\n", "v: 1.0\n",
		"v: 2020-01-01\n",
		"v: \"2020-01-01\"\n", "v: ~\n", "v: [a, null]\n", "v: |\n  no end", "v: 1\nv: 2\n", "v:\n  1: a\n",
		"v: !!binary aGk=\n",
		"a: &a {b: 1}\nv: {<<: *a}\n", "v: 12345678901234567890\n", "v: off # true\n", "v: 1:30\n",
		"v: a\r\nw: |\r\n  b\r\n",
		"  annotations: {}\n", "  annotations:\n", "  annotations: {a: 1, b: true}\n", "  labels: {a: 1}\n",
		"  labels: {}\n",
		"  annotations: {config.kubernetes.io/local-config: 'true'}\n",
		"  annotations: {config.kubernetes.io/index: '1'}\n",
		"---\n" + configMap + "  namespace: default\n", "---\napiVersion: v1\nkind: Pod\n", "v: |+\n  a\n\n---\n",
	} {
		answer := func(settings string) string {
			result := build(t, map[string]string{"app/kustomization.yaml": settings, "app/a.yaml": configMap + rest})
			return fmt.Sprint(result.Err() != nil, YAML(result.Objects...).Text)
		}
		const listing = "resources: [a.yaml]\n"
		if diff := cmp.Diff(answer(listing+"sortOptions: {order: legacy}"), answer(listing)); diff != "" {
			t.Errorf("%q (-library +listing):\n%s", rest, diff)
		}
	}
}

func TestLinesAndMarks(t *testing.T) {
	result := build(t, map[string]string{
		"base/kustomization.yaml": "resources: [pod.yaml]",
		"base/pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  hostname: a\n  subdomain: b\n" +
			"  nodeName: c\n  containers:\n  - name: web\n    image: web:1\n",
		"app/patch.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  subdomain: other\n",
		"app/kustomization.yaml": "resources: [../base]\nnamePrefix: x-\npatches: [{path: patch.yaml}]\n" +
			"images: [{name: web, newTag: v2}]\nsecretGenerator: [{name: login, literals: [key=hunter2]}]\n" +
			"replacements:\n- source: {kind: Secret, fieldPath: data.key}\n" +
			"  targets: [{select: {kind: Pod}, fieldPaths: [spec.nodeName]}]\n",
	})
	if result.Err() != nil {
		t.Fatal(result.Err())
	}
	spec := result.Objects[1].Root.Get("spec")
	for want, node := range map[string]*manifest.Node{
		"base/pod.yaml:6":          spec.Get("hostname"),
		"app/patch.yaml:6":         spec.Get("subdomain"),
		"app/kustomization.yaml:4": spec.Get("containers").Items[0].Get("image"),
	} {
		if got := node.Range().String(); got != want || node.Marks != 0 {
			t.Errorf("%s is at %s with marks %d, want %s and none", node.Text, got, node.Marks, want)
		}
	}
	name := result.Objects[0].Root.Get("metadata", "name")
	if name.Range().String() != "app/kustomization.yaml:5" || !name.Marks.Has(rendered.Protected) {
		t.Errorf("the name with its hash is at %s with marks %d, want line 5 and protected", name.Range(), name.Marks)
	}
	if !spec.Get("nodeName").Marks.Has(rendered.Protected) {
		t.Error("the copy of a secret is not protected")
	}
}

func TestErrorsShowNoSecret(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nstringData: {a: hunter2}\n"
	for _, files := range []map[string]string{
		{"app/kustomization.yaml": "secretGenerator: [{name: a, literals: [hunter2]}]"},
		{"app/kustomization.yaml": "secretGenerator: [{name: a, literals: [a=hunter2, a=hunter2]}]"},
		{"app/kustomization.yaml": "secretGenerator: [{name: a, behavior: merge, literals: [a=hunter2]}]"},
		{"app/kustomization.yaml": "secretGenerator: [{name: a, envs: [e]}]", "app/e": "a=hunter2\xff\n"},
		{"app/kustomization.yaml": "resources: [s.yaml]", "app/s.yaml": secret},
		{"app/kustomization.yaml": fmt.Sprintf("patches: [{patch: %q}]", secret)},
		{"app/kustomization.yaml": fmt.Sprintf("patches: [{patch: %q}]", secret+"metadata: {name: a}")},
		{"app/kustomization.yaml": fmt.Sprintf("patchesStrategicMerge: [%q]", secret)},
		{"app/kustomization.yaml": "resources: ['https://user:hunter2@git.invalid/a/b?token=hunter2']"},
	} {
		if err := build(t, files).Err(); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v: got %v", files, err)
		}
	}
}

func TestAGeneratorWithNothingToMergeIntoIsNamed(t *testing.T) {
	err := build(t, map[string]string{"app/kustomization.yaml": "configMapGenerator: [{name: a, behavior: merge}]"}).Err()
	if err == nil || !strings.Contains(err.Error(), " ConfigMap a does not exist") {
		t.Errorf("got %v", err)
	}
}
