package cluster

import (
	"cmp"
	"slices"
	"strings"
)

// Endpoint is what a source says of where a cluster is. A field is empty if it is not set, not known or protected.
type Endpoint struct {
	Context string `json:"context,omitempty"`
	// Entry is the name of the cluster in the kubeconfig.
	Entry      string `json:"entry,omitempty"`
	Host       string `json:"host,omitempty"`
	Kubeconfig string `json:"kubeconfig,omitempty"`
}

// Differs reports whether the two give different values for a setting that both have.
func (e Endpoint) Differs(other Endpoint) bool {
	differs := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differs(e.Context, other.Context) ||
		differs(e.Entry, other.Entry) ||
		differs(e.Host, other.Host) ||
		differs(e.Kubeconfig, other.Kubeconfig)
}

// With fills in the settings that only the other has.
func (e Endpoint) With(other Endpoint) Endpoint {
	return Endpoint{
		Context:    cmp.Or(e.Context, other.Context),
		Entry:      cmp.Or(e.Entry, other.Entry),
		Host:       cmp.Or(e.Host, other.Host),
		Kubeconfig: cmp.Or(e.Kubeconfig, other.Kubeconfig),
	}
}

// PlainHost gives the usual spellings of a server's address one form, without a login.
func PlainHost(host string) string {
	host = strings.TrimPrefix(host[strings.LastIndex(host, "@")+1:], "https://")
	return strings.TrimSuffix(strings.TrimSuffix(host, "/"), ":443")
}

// DefaultKubeconfig is the file that tools read if they are told of no other.
const DefaultKubeconfig = "~/.kube/config"

var nodeKubeconfigs = []string{
	DefaultKubeconfig,
	"/root/.kube/config",
	"/etc/kubernetes/admin.conf",
	"/etc/kubernetes/super-admin.conf",
	"/etc/rancher/k3s/k3s.yaml",
	"/etc/rancher/rke2/rke2.yaml",
}

// IsNodeKubeconfig reports whether a path is the default one, or one in which an installer puts the credentials for a
// node's own cluster. Sources use them in turn for one cluster.
func IsNodeKubeconfig(path string) bool { return slices.Contains(nodeKubeconfigs, path) }
