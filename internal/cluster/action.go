package cluster

import (
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// Method is the way in which [Apply] deals with an object that is already there.
type Method uint8

// The methods. All but [Replace] create an object that is absent.
const (
	// AsWritten never merges, so that two objects of one name both stay visible. It serves plain manifests, lone
	// templates and Terraform.
	AsWritten Method = iota
	// WriteFile is [AsWritten], except that an equal repeat counts once. It serves the manifests that a playbook
	// writes, often the same for each host.
	WriteFile
	// CreateOrPatch is the default of the k8s module: it sends the object as a patch.
	CreateOrPatch
	// CreateOrReplace is the k8s module's force, and kubectl replace --force.
	CreateOrReplace
	// Create is kubectl create.
	Create
	// Replace is kubectl replace.
	Replace
	// ModuleApply is the k8s module's apply.
	ModuleApply
	// ClientSideApply is kubectl apply.
	ClientSideApply
	// ServerSideApply is kubectl apply --server-side, and the k8s module's server_side_apply.
	ServerSideApply
)

// PatchType is the format of a patch.
type PatchType uint8

// The patch types. A server-side patch is an [Apply].
const (
	StrategicPatch PatchType = iota
	MergePatch
	JSONPatch
)

// Apply sends whole objects. One that is refused does not keep the others from being sent, as with kubectl.
type Apply struct {
	Objects []*manifest.Object
	Method  Method
	// MergeTypes are tried in turn by [CreateOrPatch]. The default is strategic, then merge.
	MergeTypes []PatchType
	// Manager is the field manager of [ServerSideApply].
	Manager string
	// Force takes over conflicting fields under [ServerSideApply]. Under [ClientSideApply] and [CreateOrReplace] it
	// deletes and creates an object whose change is refused, as kubectl's --force does.
	Force bool
	// SaveConfig records the last-applied form although the method is no apply, as kubectl's flag does.
	SaveConfig bool
	// OnlyExisting creates nothing, as the k8s module's state: patched.
	OnlyExisting bool
	DryRun       bool
}

// Patch changes the objects that a query finds.
type Patch struct {
	Target Query
	Type   PatchType
	// Body is a map, or the list of operations of a JSON patch.
	Body   *manifest.Node
	DryRun bool
}

// Delete removes the objects that a query finds. A Namespace or a CRD takes its objects along.
type Delete struct {
	Target         Query
	IgnoreNotFound bool
	DryRun         bool
}

// Query names an object or selects several. With no name and no selector, it finds all of the kind.
type Query struct {
	// APIVersion may be empty, as on a command line.
	APIVersion string
	// Kind is spelled in any way that [State.Resolve] takes.
	Kind string
	// Namespace, if empty, is "default" for a query with a name, and every namespace for one without.
	Namespace string
	Name      string
	// Labels and Fields are selectors, all of which must hold.
	Labels []string
	Fields []string
	// Marks are those of the texts above.
	Marks rendered.Marks
}

// Outcome is what a step did.
type Outcome struct {
	// Results has an entry for each object that the step reached and that was not refused.
	Results []Result
	// NotRendered says that the step was not wholly carried out, so its results are unknown. That holds for a patch of
	// an object of which nothing is known.
	NotRendered bool
}

// Changed reports whether any object was created, changed or deleted.
func (o Outcome) Changed() bool {
	for _, result := range o.Results {
		if result.Changed {
			return true
		}
	}
	return false
}

// Result is what a step did to one object.
type Result struct {
	Changed bool
	Created bool

	version *version
}

// Exists is false if [Apply.OnlyExisting] found no object.
func (r Result) Exists() bool { return r.version != nil }

// Object returns a copy of an object that exists, as the server gives it back.
func (r Result) Object() *manifest.Node { return r.version.served() }
