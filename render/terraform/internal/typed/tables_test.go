package typed

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// eachArgument visits the arguments of all types. Those of a block that is not sent are passed over.
func eachArgument(visit func(*Type, *Argument)) {
	var walk func(*Type, *Block)
	walk = func(t *Type, b *Block) {
		for _, a := range b.Arguments() {
			visit(t, a)
			if a.Block != nil && (a.field != nil || t.IsPatch() || byPath(wrappers, a.path)) {
				walk(t, a.Block)
			}
		}
	}
	for name := range TypeNames() {
		walk(Find(name), Find(name).Block)
	}
}

func TestEachTypeHasAKind(t *testing.T) {
	var others []string
	for name := range TypeNames() {
		if found := Find(name); !found.IsPatch() && found.target == nil {
			others = append(others, found.name)
		}
	}
	slices.Sort(others)
	want := []string{"node_taint", "token_request_v1"}
	if difference := cmp.Diff(want, others); difference != "" {
		t.Error(difference)
	}
}

func TestEachArgumentHasAFieldOrIsKnownToHaveNone(t *testing.T) {
	unsent := map[string]bool{}
	eachArgument(func(of *Type, a *Argument) {
		isForTerraform := a.Name == "id" || a.Name == "timeouts" || strings.HasPrefix(a.Name, "wait_")
		if of.MakesObject() && a.field == nil && !a.ReadOnly && !isForTerraform && !byPath(wrappers, a.path) {
			steps := strings.Split(a.path, ".")
			unsent[strings.Join(steps[len(steps)-2:], ".")] = true
		}
	})
	want := []string{
		"azure_file.secret_namespace",
		"certificate_signing_request.auto_approve",
		"pod.target_state",
		"port.protocol",
		"secret.binary_data_wo_revision",
		"secret.data_wo_revision",
		"secret_ref.namespace",
		"spec.behavior", // with these two, the autoscaler is of another version
		"spec.metric",
		"spec.target_cpu_utilization_percentage",
		"validations.reason",
		"volume.ceph_fs",
		"volume.local",
	}
	if difference := cmp.Diff(want, slices.Sorted(maps.Keys(unsent))); difference != "" {
		t.Error(difference)
	}
}

func TestEachRuleMatchesAnArgument(t *testing.T) {
	ends := map[string]bool{}
	eachArgument(func(_ *Type, a *Argument) {
		for path, more := a.path, true; more; _, path, more = strings.Cut(path, ".") {
			ends[path] = true
		}
	})
	for _, keys := range []iter.Seq[string]{
		maps.Keys(adjustments), maps.Keys(checks()), maps.Keys(defaults), maps.Keys(hashedAsField), maps.Keys(keyChecks),
		maps.Keys(neverEmpty), maps.Keys(renamed), maps.Keys(sendsZero), maps.Keys(wrappers),
	} {
		for key := range keys {
			if !ends[key] {
				t.Errorf("no argument's path ends in %s", key)
			}
		}
	}
}

func TestEachDefaultPassesItsCheck(t *testing.T) {
	eachArgument(func(_ *Type, a *Argument) {
		// The provider refuses a written 0 for a StatefulSet's history, and yet sends that by itself.
		if a.hasDefault() && a.check != nil && a.Name != "revision_history_limit" && a.check(a.fallback.text) != "" {
			t.Errorf("the default of %s must be %s", a.path, a.check(a.fallback.text))
		}
	})
}
