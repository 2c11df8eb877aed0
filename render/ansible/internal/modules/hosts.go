package modules

import (
	"errors"
	"slices"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
)

// This file notices a task whose hosts send different content for one object. Each machine has its own kubeconfig, so
// either they are separate clusters, or they race.

var errOtherHost = errors.New("its hosts send different content for one object, and may each have their own cluster")

const otherHostHint = "render one host at a time with --host"

// sending is a task's work on one object.
type sending struct {
	task    render.Range
	cluster string
	target  manifest.Identity
}

// firstSender is the host that began a [sending].
type firstSender struct {
	host     string
	machine  string
	contents []*manifest.Node
}

// contradictsHost reports whether another machine has sent something else in the same task.
func (w *World) contradictsHost(run *task.Run, step cluster.Step) bool {
	if w.Inventory.Len() < 2 {
		return false
	}
	contradicts := func(object *manifest.Object) bool {
		return w.contradicts(run, sending{step.At, step.Cluster, object.Identity()}, object.Root)
	}
	switch action := step.Action.(type) {
	case cluster.Apply:
		return slices.ContainsFunc(action.Objects, contradicts)
	case cluster.Release:
		return slices.ContainsFunc(action.Objects, contradicts)
	case cluster.Patch:
		query := action.Target
		target := manifest.Identity{Kind: query.Kind, Namespace: query.Namespace, Name: query.Name}
		return w.contradicts(run, sending{step.At, step.Cluster, target}, action.Body)
	}
	return false
}

func (w *World) contradicts(run *task.Run, work sending, content *manifest.Node) bool {
	first := w.senders[work]
	switch {
	case work.target.Name == "" || run.LeftOut:
	case first == nil:
		w.senders[work] = &firstSender{host: run.Host, machine: machineOf(run), contents: []*manifest.Node{content}}
	case first.host == run.Host:
		first.contents = append(first.contents, content)
	default:
		return first.machine != machineOf(run) && !slices.ContainsFunc(first.contents, content.Equal)
	}
	return false
}

// notRenderedForHost yields one step for a run, however many of its objects are contradicted.
func (w *World) notRenderedForHost(run *task.Run, step cluster.Step) {
	if w.contradicting != run {
		w.contradicting = run
		w.notRendered(run, step.Type, errOtherHost.Error(), otherHostHint)
	}
}
