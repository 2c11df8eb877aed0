// Package cluster knows what a source does to a cluster: the [Step] that every renderer yields, and the [State] that
// steps fold into. It answers the reads of a playbook during its walk, and gives the end state to every command.
package cluster

import (
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
)

// Step is a Terraform resource instance or module call, or one run of an Ansible task, that changes a cluster.
type Step struct {
	// Name is the address (module.a.helm_release.db["x"]), or the task's name as ansible-playbook prints it
	// (ROLE : NAME). It is empty for plain manifests and lone templates, which no selection leaves out.
	Name string
	// Type groups steps in counts: helm_release, module, kubernetes.core.k8s, oc adm.
	Type string
	At   render.Range
	// Cluster tells the clusters of one source apart: a provider's alias, a context or a kubeconfig. It is empty for
	// the default one, and never holds a credential.
	Cluster string
	Action  Action
	// Policy says how the step's objects are applied. DependsOn has the addresses, without indexes, that come before.
	Policy    manifest.Policy
	DependsOn []string
	// MayFail says that the renderer has dealt with the step's error, as with ignore_errors, so [Fold] passes over it.
	MayFail bool
	// Guessed says that a missing value decides whether the step runs, and that placeholders let it be taken to.
	Guessed bool
	// Trace is what went into the step. It is nil unless the run is traced.
	Trace *trace.Step
}

// Action is what a step does. Each kind is a type of this package.
type Action interface {
	// fold changes the state as the cluster would, or returns the error with which the real tool would fail.
	fold(state *State, step *Step) (Outcome, error)
}

// NotRendered changes the cluster in a way that is not followed. It still counts in every verdict.
type NotRendered struct {
	// Reason is a clause: "its source is remote, and it is not installed".
	Reason string
	// Hint says how to get the step rendered, if there is a way.
	Hint string
	// Arguments is a map by which two such steps are compared. It has each evaluated argument. In place of a value
	// that cannot be known offline it has the source text, with the text and the known values that this refers to.
	// Steps may share parts of it, so it must not be changed.
	Arguments *manifest.Node
}

// LeftOut stands for a step that a [Selection] leaves out, so that it can be counted and its files kept.
type LeftOut struct{}

// HandedOver is a removed block with destroy = false: the source no longer manages the objects of the step's name,
// and they stay in the cluster.
type HandedOver struct{}
