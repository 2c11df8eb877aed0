package modules

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
)

// This file keeps what later tasks need to know of the releases that the run has installed.

type installedRelease struct {
	cluster string
	id      cluster.ReleaseID
}

// reuseValues adds the values that Helm keeps from an earlier task. It reports false if they are not known.
func (w *World) reuseValues(run *task.Run, release *helm.Release, key installedRelease) bool {
	earlier, isInstalled := w.releases[key]
	if !isInstalled || optionSwitch(run, true, "reset_values").IsTrue() {
		return true
	}
	reuses := optionSwitch(run, false, "reuse_values").IsTrue() ||
		optionSwitch(run, false, "reset_then_reuse_values").IsTrue()
	switch {
	case !reuses && len(release.Values.Root.Fields) > 0:
	case earlier == nil:
		return false
	default:
		release.Reuse(earlier)
	}
	return true
}

// noteUnseenReleases remembers those that a step installs which is left out or not rendered.
func (w *World) noteUnseenReleases(run *task.Run, clusterName string) {
	for _, command := range w.allCommandsOf(run) {
		if namespace, installs := command.InstallsRelease(); installs {
			w.installUnseen(clusterName, namespace)
		}
	}
	if run.Action != helmModule || sketch(run, "release_state", "state") == "absent" {
		return
	}
	id := cluster.ReleaseID{
		Namespace: sketch(run, "release_namespace", "namespace"),
		Name:      sketch(run, "release_name", "name"),
	}
	w.releases[installedRelease{clusterName, id}] = nil
	w.installUnseen(clusterName, id.Namespace)
}

func (w *World) installUnseen(clusterName, namespace string) {
	if strings.Contains(namespace, "$") || strings.Contains(namespace, render.PlaceholderPrefix) {
		namespace = ""
	}
	w.Steps.state.InstallUnseen(clusterName, namespace)
}
