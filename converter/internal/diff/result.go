package diff

import (
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Result is the outcome of a comparison. Its values are masked already, so a report may print all of it.
type Result struct {
	// Objects has the objects that differ, in a stable order.
	Objects []Object
	// Same counts the pairs of objects with no difference.
	Same int
	// Steps has the deletions, and the steps that are not rendered, that differ. Kind is a step's type, and its
	// arguments stand for the object.
	Steps []Object
	// Unchanged has the steps that are not rendered and that both sides have alike.
	Unchanged []cluster.Step
	// ByKeysOnly counts the Secrets that were compared with an ExternalSecret, and so without their values.
	ByKeysOnly int
	// Deletions counts the deletions that hold on both sides.
	Deletions int
	// LeftOut counts the steps that --skip and --only leave out, on the side that has more.
	LeftOut int
}

// Equal reports whether nothing differs, or may differ.
func (r *Result) Equal() bool { return len(r.Objects)+len(r.Steps) == 0 }

// Status says how an object or a value differs from left to right.
type Status string

// The statuses.
const (
	Added   Status = "added"
	Removed Status = "removed"
	Changed Status = "changed"
	// Unknown is for a value that holds a placeholder on both sides, and for an object with no other difference.
	Unknown Status = "unknown"
)

// Object is one object that differs.
type Object struct {
	Status     Status
	APIVersion string
	Kind       string
	Namespace  string
	Name       string
	// Target names the target and environment, in a comparison of several.
	Target string
	// Cluster is empty unless the sides have several.
	Cluster string
	// Left and Right hold the whole object in the form that was compared. Masked values that differ have
	// different masks, so that a text diff of the two shows them.
	Left, Right Side
	// Changes is empty for an object that only one side has.
	Changes []Change
	// Causes are the variables that bring about an object that only one side has.
	Causes []Cause
}

// Change is one value that differs.
type Change struct {
	Status Status
	// Path is spelled as an ignore rule takes it: spec.containers[name=web].args[0], metadata.labels["a.b/c"].
	Path        string
	Left, Right Side
	// Inside has the changes within a text that is JSON or YAML on both sides. Their paths start from that text.
	Inside []Change
	Causes []Cause
}

// Cause is a variable behind a difference. A side that is made of manifests has no setting.
type Cause struct {
	Name  string   `json:"name"`
	Left  *Setting `json:"left,omitempty"`
	Right *Setting `json:"right,omitempty"`
}

// Setting is the value of a variable on one side, and where it is set. It is empty if the variable is not set.
type Setting struct {
	Value *manifest.Node `json:"value,omitempty"`
	// Summary stands for a map, which is never spelled out.
	Summary string       `json:"summary,omitempty"`
	Range   render.Range `json:"range,omitzero"`
}

// Side is a value and the source line that it came from. Where the value is absent, Value is nil and Range is that
// of the nearest enclosing value, if there is one.
type Side struct {
	Value *manifest.Node
	Range render.Range
}

// MapFiles replaces the name of the file in each position.
func (r *Result) MapFiles(replace func(string) string) {
	rename := func(sides [2]*Side) {
		for _, side := range sides {
			side.Range.File = replace(side.Range.File)
		}
	}
	for _, differences := range [][]Object{r.Objects, r.Steps} {
		for i := range differences {
			rename(differences[i].sides())
			for k := range differences[i].Changes {
				rename(differences[i].Changes[k].sides())
			}
		}
	}
}

// Add takes in the result of another pair of sides, which is for a target.
func (r *Result) Add(other Result, target string) {
	for _, differences := range [][]Object{other.Objects, other.Steps} {
		for i := range differences {
			differences[i].Target = target
		}
	}
	r.Objects = append(r.Objects, other.Objects...)
	r.Steps = append(r.Steps, other.Steps...)
	r.Unchanged = append(r.Unchanged, other.Unchanged...)
	r.Same += other.Same
	r.ByKeysOnly += other.ByKeysOnly
	r.Deletions += other.Deletions
	r.LeftOut += other.LeftOut
}
