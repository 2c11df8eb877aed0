package cluster_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

const labSetup = "{apiVersion: v1, kind: Namespace, metadata: {name: lab}}\n---" + kiteDefinition

type failer interface {
	Helper()
	Fatal(args ...any)
}

func read(t failer, text string) []*manifest.Object {
	t.Helper()
	limits := budget.New(context.Background(), budget.DefaultLimits())
	objects, problems := manifest.Read(limits, rendered.FromFile("objects.yaml", text))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return objects
}

func value(t *testing.T, text string) *manifest.Node {
	t.Helper()
	limits := budget.New(t.Context(), budget.DefaultLimits())
	node, _, problems := manifest.ReadFirstValue(limits, rendered.FromFile("patch.yaml", text))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return node
}

func asJSON(node *manifest.Node) string { return string(manifest.AppendJSON(nil, node)) }

// newLab returns a state in which the run has made the namespace lab and the CRD of Kite.
func newLab(t failer) *cluster.State {
	state := cluster.New(nil)
	do(t, state, cluster.Step{Action: cluster.Apply{Objects: read(t, labSetup), Method: cluster.Create}})
	return state
}

func do(t failer, state *cluster.State, steps ...cluster.Step) {
	t.Helper()
	for _, step := range steps {
		if _, err := state.Do(step); err != nil {
			t.Fatal(err)
		}
	}
}

// get returns the one object that a query finds, or nil.
func get(t failer, state *cluster.State, query cluster.Query) *manifest.Node {
	t.Helper()
	found, err := state.Read("", query)
	if err != nil {
		t.Fatal(err)
	}
	if len(found) == 0 {
		return nil
	}
	return found[0]
}

func describe(action cluster.Action) string {
	switch action := action.(type) {
	case cluster.Apply:
		return fmt.Sprintf("method %d %s force=%v: %s",
			action.Method, action.Manager, action.Force, asJSON(action.Objects[0].Root))
	case cluster.Patch:
		return fmt.Sprintf("%s patch: %s", action.Type, asJSON(action.Body))
	}
	return "delete"
}
