package cluster_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

const kiteDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kites.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Kite, plural: kites, shortNames: [kt]}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer, default: 1}
              tags: {type: array, items: {type: string}}
              tail: {type: object, additionalProperties: {type: string}}
              lines:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, required: [name], properties: {name: {type: string}, length: {type: integer}}}
`

// sequence is a series of actions on one object, which is named "it" in the namespace "lab".
type sequence struct {
	target  cluster.Query
	actions []cluster.Action
}

// generator draws JSON from few values, so that one action often meets what another has set.
type generator struct {
	t *rapid.T
	// isPatch allows nulls and directives.
	isPatch bool
}

func (g generator) oneOf(choices ...string) string { return rapid.SampledFrom(choices).Draw(g.t, "") }

// maybe returns a field, or nothing.
func (g generator) maybe(key string, values ...string) string {
	switch draw := rapid.IntRange(0, 5).Draw(g.t, ""); {
	case draw == 5 && g.isPatch:
		return fmt.Sprintf(`%q: null`, key)
	case draw >= 3:
		return ""
	}
	return fmt.Sprintf(`%q: %s`, key, g.oneOf(values...))
}

func braces(fields ...string) string {
	var present []string
	for _, text := range fields {
		if text != "" {
			present = append(present, text)
		}
	}
	return "{" + strings.Join(present, ", ") + "}"
}

// list returns items for some of the keys, in any order.
func (g generator) list(least int, keys string, item func(key string) string) string {
	order := rapid.Permutation(strings.Fields(keys)).Draw(g.t, "")
	var items []string
	for _, key := range order[:rapid.IntRange(least, len(order)).Draw(g.t, "")] {
		items = append(items, item(key))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (g generator) texts() string {
	return braces(g.maybe("a", `"YQ=="`, `"Yg=="`), g.maybe("b", `"YQ=="`, `"Yg=="`), g.maybe("c", `"YQ=="`))
}

func (g generator) container(name string) string {
	variable := func(key string) string { return braces(`"name": "`+key+`"`, g.maybe("value", `"1"`, `"2"`)) }
	port := func(key string) string { return braces(`"containerPort": `+key, g.maybe("name", `"p`+key+`"`)) }
	limits := braces(g.maybe("cpu", `"500m"`), g.maybe("memory", `"1Gi"`))
	return braces(
		`"name": "`+name+`"`,
		`"image": `+g.oneOf(`"app:1"`, `"app:2"`, `"app:latest"`),
		g.maybe("args", `["a"]`, `["b", "c"]`, `[]`),
		g.maybe("env", g.list(0, "A B C D", variable)),
		g.maybe("ports", g.list(0, "80 81", port)),
		g.maybe("resources", braces(g.maybe("limits", limits))),
	)
}

func (g generator) deployment() string {
	volume := func(key string) string {
		return braces(`"name": "`+key+`"`, g.oneOf(`"emptyDir": {}`, `"configMap": {"name": "c"}`))
	}
	pod := braces(`"containers": `+g.list(1, "x y z", g.container), g.maybe("volumes", g.list(0, "v w", volume)),
		g.maybe("nodeSelector", `{"a": "1"}`, `{"b": "2"}`))
	return `"spec": ` + braces(
		`"selector": {"matchLabels": {"app": "it"}}`,
		`"template": {"metadata": {"labels": {"app": "it"}}, "spec": `+pod+`}`,
		g.maybe("replicas", "0", "1", "3"),
		g.maybe("strategy", `{"type": "Recreate"}`, `{"type": "RollingUpdate"}`, `{"rollingUpdate": {"maxSurge": 2}}`),
	)
}

func (g generator) service() string {
	port := func(key string) string {
		return braces(`"name": "p`+key+`"`, `"port": `+key, g.maybe("targetPort", "8080", `"web"`))
	}
	return `"spec": ` + braces(
		`"ports": `+g.list(1, "80 81 82", port),
		g.maybe("type", `"ClusterIP"`, `"NodePort"`, `"LoadBalancer"`),
		g.maybe("sessionAffinity", `"None"`, `"ClientIP"`),
		g.maybe("selector", `{"a": "1"}`, `{"b": "2"}`),
	)
}

func (g generator) kite() string {
	line := func(key string) string { return braces(`"name": "`+key+`"`, g.maybe("length", "1", "2")) }
	return `"spec": ` + braces(
		g.maybe("size", "1", "2"),
		`"tags": `+g.oneOf(`["a"]`, `["b", "c"]`),
		g.maybe("tail", `{"a": "1"}`, `{"a": "2", "b": "1"}`, `{"b": "2"}`),
		g.maybe("lines", g.list(1, "a b c", line)),
	)
}

func (g generator) object(target cluster.Query) *manifest.Node {
	var body []string
	switch target.Kind {
	case "ConfigMap":
		body = append(body, g.maybe("data", g.texts()))
	case "Secret":
		body = append(body, g.maybe("data", g.texts()), g.maybe("stringData", g.texts()))
	case "Service":
		body = append(body, g.service())
	case "Deployment":
		body = append(body, g.deployment())
	case "Kite":
		body = append(body, g.kite())
	}
	metadata := braces(`"name": "it", "namespace": "lab"`,
		g.maybe("labels", braces(g.maybe("a", `"1"`, `"2"`), g.maybe("b", `"1"`))), g.maybe("annotations", g.texts()))
	head := fmt.Sprintf(`"apiVersion": %q, "kind": %q, "metadata": %s`, target.APIVersion, target.Kind, metadata)
	return field.FromJSON(braces(append(body, head)...))
}

func (g generator) operation(kind string) string {
	paths := map[string]string{
		"ConfigMap":  "/data/a",
		"Secret":     "/data/a",
		"Service":    "/spec/selector/a",
		"Deployment": "/spec/template/spec/containers/0/args/" + g.oneOf("0", "1", "-1"),
		"Kite":       "/spec/tags/" + g.oneOf("0", "1", "-"),
	}
	return fmt.Sprintf(`{"op": %q, "path": %q, "from": "/metadata/annotations/b", "value": "YQ=="}`,
		g.oneOf("add", "remove", "replace", "test", "copy", "move"), g.oneOf(paths[kind], "/metadata/annotations/a"))
}

func (g generator) action(target cluster.Query) cluster.Action {
	apply := cluster.Apply{Objects: []*manifest.Object{{Root: g.object(target)}}}
	patch := generator{t: g.t, isPatch: true}
	switch g.oneOf("server", "client", "strategic", "merge", "server", "json", "create", "replace", "delete") {
	case "create":
		apply.Method = cluster.Create
	case "replace":
		apply.Method = cluster.Replace
	case "client":
		apply.Method = cluster.ClientSideApply
	case "server":
		apply.Method = cluster.ServerSideApply
		apply.Manager = g.oneOf("one", "two", "kubectl")
		apply.Force = rapid.Bool().Draw(g.t, "")
	case "strategic":
		return cluster.Patch{Target: target, Type: cluster.StrategicPatch, Body: patch.object(target)}
	case "merge":
		return cluster.Patch{Target: target, Type: cluster.MergePatch, Body: patch.object(target)}
	case "json":
		body := field.FromJSON("[" + g.operation(target.Kind) + "]")
		return cluster.Patch{Target: target, Type: cluster.JSONPatch, Body: body}
	case "delete":
		return cluster.Delete{Target: target}
	}
	return apply
}

var sequences = rapid.Custom(func(t *rapid.T) sequence {
	g := generator{t: t}
	apiVersion, kind, _ := strings.Cut(g.oneOf(
		"apps/v1 Deployment", "v1 Service", "example.com/v1 Kite", "v1 Secret", "v1 ConfigMap"), " ")
	drawn := sequence{target: cluster.Query{APIVersion: apiVersion, Kind: kind, Namespace: "lab", Name: "it"}}
	for range 8 {
		drawn.actions = append(drawn.actions, g.action(drawn.target))
	}
	return drawn
})
