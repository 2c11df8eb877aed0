package renderer

import "github.com/kubeplain/kubeplain/render"

// Resource is a Terraform resource block that changes a cluster, whether or not it has an instance.
type Resource struct {
	// Address has no indexes, as in the from of a removed block: module.a.kubectl_manifest.b.
	Address string
	At      render.Range
	// References are the places in other blocks that refer to it, depends_on included. Terraform refuses them once
	// the block is gone.
	References []Reference
}

// Reference is a place that refers to a resource.
type Reference struct {
	// From is the address, without indexes, of the declaration that has the reference: a resource, local.x, output.x.
	From string
	At   render.Range
}
