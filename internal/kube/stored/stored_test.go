package stored

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func TestTablesNameKnownTypes(t *testing.T) {
	if DefaultsOf(schema.Release).rules[nil] != nil || requiredDefaults()[nil] != nil {
		t.Error("a table of defaults names a type that the schema does not have")
	}
	for name := range unordered() {
		if schema.Named(name) == nil {
			t.Errorf("the schema has no struct %s", name)
		}
	}
}

func TestFillAndReduce(t *testing.T) {
	for _, c := range []struct{ typeName, written, filled, reduced string }{
		{"EnvVar", `{"name": "A", "value": "", "valueFrom": null}`, `{"name": "A"}`, `{"name": "A"}`},
		{
			"SecurityContext", `{"runAsUser": 0, "privileged": false}`, `{"runAsUser": 0, "privileged": false}`,
			`{"runAsUser": 0, "privileged": false}`,
		},
		{
			"ServicePort", `{"port": 80, "targetPort": 0}`, `{"port": 80, "targetPort": 80, "protocol": "TCP"}`,
			`{"port": 80}`,
		},
		{"Volume", `{"name": "a", "emptyDir": {"medium": ""}}`, `{"name": "a", "emptyDir": {}}`, `{"name": "a"}`},
		{
			"ExecAction", `{"command": ["", null], "odd": null}`, `{"command": ["", ""], "odd": null}`,
			`{"command": ["", ""], "odd": null}`,
		},
		{
			"ResourceRequirements", `{"limits": {"cpu": 0.0001}}`, `{"limits": {"cpu": "1m"}}`,
			`{"limits": {"cpu": "1m"}}`,
		},
		{
			"Secret", `{"data": {"a": "eA==", "b": "e\nA=="}, "stringData": {"a": "y"}}`,
			`{"type": "Opaque", "data": {"a": "eQ==", "b": "eA=="}}`, `{"data": {"a": "eQ==", "b": "eA=="}}`,
		},
		{
			"Secret", `{"stringData": {"a": "__MISSING_a__"}}`,
			`{"type": "Opaque", "stringData": {"a": "__MISSING_a__"}}`, `{"stringData": {"a": "__MISSING_a__"}}`,
		},
		{"apps.StatefulSetUpdateStrategy", `{}`, `{"type": "RollingUpdate", "rollingUpdate": {"partition": 0}}`, `{}`},
		{
			"apps.StatefulSetUpdateStrategy", `{"type": "RollingUpdate"}`, `{"type": "RollingUpdate"}`,
			`{"type": "RollingUpdate"}`,
		},
		{
			"LimitRangeItem",
			`{"type": "Container", "min": {"cpu": "1"}, "max": {"cpu": "2"}, "defaultRequest": {"cpu": "1"}}`,
			`{"type": "Container", "min": {"cpu": "1"}, "max": {"cpu": "2"},
			"default": {"cpu": "2"}, "defaultRequest": {"cpu": "1"}}`,
			`{"type": "Container", "min": {"cpu": "1"}, "max": {"cpu": "2"}, "defaultRequest": {"cpu": "1"}}`,
		},
	} {
		node := field.FromJSON(c.written)
		goType := schema.Named(c.typeName)
		Decode(node, goType)
		DefaultsOf(34).Fill(node, goType)
		if !node.Equal(field.FromJSON(c.filled)) {
			t.Errorf("%s is filled to %s, want %s", c.written, manifest.AppendJSON(nil, node), c.filled)
		}
		DefaultsOf(34).Reduce(node, goType)
		if !node.Equal(field.FromJSON(c.reduced)) {
			t.Errorf("%s is reduced to %s, want %s", c.written, manifest.AppendJSON(nil, node), c.reduced)
		}
	}
}

func TestIsLatest(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("0", 64)
	for image, want := range map[string]bool{
		"web": true, "web:latest": true, "Host:5000/web": true, "web:latest" + digest: true,
		"web:1": false, "web" + digest: false, "web:latest-1": false, "web:latest@sha256:0": false, "shop/Web": false,
		"": false,
	} {
		if isLatest(image) != want {
			t.Errorf("%q: got %v", image, !want)
		}
	}
}
