package tree

import (
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

func TestIsPatch(t *testing.T) {
	read := func(fields string) *manifest.Node {
		objects, problems := manifest.Read(budget.New(t.Context(), budget.DefaultLimits()), &rendered.Document{Text: "{apiVersion: v1, kind: A, " + fields + "}"})
		if len(objects) != 1 {
			t.Fatal(problems)
		}
		return objects[0].Root
	}
	const deployment = "spec: {replicas: 1, selector: a, template: a}"
	for _, c := range []struct {
		earlier, later string
		want           bool
	}{
		{deployment, "metadata: {annotations: {a: b}}", true},
		{deployment, "spec: {replicas: 2, template: b}", true},
		{"spec: {schedule: a, jobTemplate: a}", "spec: {suspend: true}", true},
		{deployment, "spec: {selector: a, template: b}", false},
		{"spec: {replicas: 2}", deployment, false},
		{"data: {a: b}, status: {}", "data: {a: c}", false},
	} {
		if got := isPatch(read(c.later), read(c.earlier)); got != c.want {
			t.Errorf("%s after %s: got %v", c.later, c.earlier, got)
		}
	}
}
