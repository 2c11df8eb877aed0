package cluster

import "cmp"

// Endpoint is what a source says of where a cluster is. A field is empty if it is not set, not known or protected.
type Endpoint struct {
	Context    string `json:"context,omitempty"`
	Host       string `json:"host,omitempty"`
	Kubeconfig string `json:"kubeconfig,omitempty"`
}

// Differs reports whether the two give different values for a setting that both have.
func (e Endpoint) Differs(other Endpoint) bool {
	differs := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differs(e.Context, other.Context) || differs(e.Host, other.Host) || differs(e.Kubeconfig, other.Kubeconfig)
}

// With fills in the settings that only the other has.
func (e Endpoint) With(other Endpoint) Endpoint {
	return Endpoint{
		Context:    cmp.Or(e.Context, other.Context),
		Host:       cmp.Or(e.Host, other.Host),
		Kubeconfig: cmp.Or(e.Kubeconfig, other.Kubeconfig),
	}
}
