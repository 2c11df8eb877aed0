package clustertool

import (
	"slices"
	"strings"
)

var (
	// kubeletFolders end the paths from which kubeadm, k3s, RKE2, OpenShift and others have the kubelet run static
	// pods.
	kubeletFolders = []string{"/kubernetes/manifests", "/pod-manifests", "/kubelet.d", "/kubelet/manifests"}
	// watchedFolders adds those whose manifests k3s, RKE2 and k0s apply by themselves. It spells out kubeadm's, since
	// a repository or a backup may well have kubernetes/manifests.
	watchedFolders = []string{
		"/etc/kubernetes/manifests", "/pod-manifests", "/kubelet.d", "/kubelet/manifests",
		"/server/manifests", "/k0s/manifests",
	}
)

// IsKubeletFolder reports whether the Pods in a folder of a node are static pods.
func IsKubeletFolder(folder string) bool {
	return slices.ContainsFunc(kubeletFolders, func(end string) bool { return strings.HasSuffix(folder, end) })
}

// IsWatched reports whether a path on a node is, or lies in, a folder whose manifests take effect by being there.
func IsWatched(path string) bool {
	if !strings.HasPrefix(path, "/") && !isVariable(path) {
		return false
	}
	return slices.ContainsFunc(watchedFolders, func(end string) bool { return strings.Contains(path+"/", end+"/") })
}

// WatchedWrite is the use of a command or module that changes a file in such a folder.
const WatchedWrite = "a write to a node's manifests folder"

// MentionsWatchedFolder is a cheap test of whether a text may name such a folder.
func MentionsWatchedFolder(text string) bool {
	return slices.ContainsFunc(watchedFolders, func(end string) bool { return strings.Contains(text, end) })
}
