package report

import (
	"io"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

type comparisonJSON struct {
	Left    string       `json:"left"`
	Right   string       `json:"right"`
	Equal   bool         `json:"equal"`
	Summary summaryJSON  `json:"summary"`
	Objects []objectJSON `json:"objects"`
	Steps   []stepJSON   `json:"steps"`
	Verdict string       `json:"verdict"`
}

type summaryJSON struct {
	Changed int `json:"changed"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
	Same    int `json:"same"`
	Unknown int `json:"unknown"`
	// These count steps.
	NotRenderedChanged   int `json:"notRenderedChanged"`
	NotRenderedUnchanged int `json:"notRenderedUnchanged"`
	LeftOut              int `json:"leftOut"`
}

type stepJSON struct {
	Status diff.Status `json:"status"`
	Type   string      `json:"type"`
	Name   string      `json:"name"`
	contentJSON
}

type contentJSON struct {
	Target  string       `json:"target,omitempty"`
	Left    sideJSON     `json:"left,omitzero"`
	Right   sideJSON     `json:"right,omitzero"`
	Changes []changeJSON `json:"changes,omitempty"`
	Causes  []diff.Cause `json:"causes,omitempty"`
}

type objectJSON struct {
	Status     diff.Status `json:"status"`
	APIVersion string      `json:"apiVersion"`
	Kind       string      `json:"kind"`
	Namespace  string      `json:"namespace,omitempty"`
	Name       string      `json:"name"`
	Cluster    string      `json:"cluster,omitempty"`
	contentJSON
}

type changeJSON struct {
	Status diff.Status  `json:"status"`
	Path   string       `json:"path"`
	Left   sideJSON     `json:"left,omitzero"`
	Right  sideJSON     `json:"right,omitzero"`
	Inside []changeJSON `json:"inside,omitempty"`
	Causes []diff.Cause `json:"causes,omitempty"`
}

type sideJSON struct {
	Value *manifest.Node `json:"value,omitempty"`
	Range render.Range   `json:"range,omitzero"`
}

// JSON prints the differences for programs.
func (c *Comparison) JSON(w io.Writer) error { return writeJSON(w, c.asJSON()) }

func (c *Comparison) asJSON() *comparisonJSON {
	out := &comparisonJSON{
		Left:    c.Left,
		Right:   c.Right,
		Equal:   c.Equal(),
		Objects: []objectJSON{},
		Steps:   []stepJSON{},
		Verdict: c.Summary(),
		Summary: summaryJSON{
			Changed:              c.count(diff.Changed),
			Added:                c.count(diff.Added),
			Removed:              c.count(diff.Removed),
			Same:                 c.Same,
			Unknown:              c.count(diff.Unknown),
			NotRenderedChanged:   len(c.Steps),
			NotRenderedUnchanged: len(c.Unchanged),
			LeftOut:              c.LeftOut,
		},
	}
	for _, object := range c.Objects {
		out.Objects = append(out.Objects, objectJSON{
			Status:      object.Status,
			APIVersion:  object.APIVersion,
			Kind:        object.Kind,
			Namespace:   object.Namespace,
			Name:        object.Name,
			Cluster:     object.Cluster,
			contentJSON: contentOf(object),
		})
	}
	for _, step := range c.Steps {
		out.Steps = append(
			out.Steps,
			stepJSON{Status: step.Status, Type: step.Kind, Name: step.Name, contentJSON: contentOf(step)},
		)
	}
	return out
}

// contentOf has the changes of an object, or else the whole of it.
func contentOf(object diff.Object) contentJSON {
	content := contentJSON{Target: object.Target, Left: sideJSON(object.Left), Right: sideJSON(object.Right)}
	content.Causes = object.Causes
	if len(object.Changes) > 0 {
		content.Left.Value = nil
		content.Right.Value = nil
		content.Changes = changesJSON(object.Changes)
	}
	return content
}

func changesJSON(changes []diff.Change) []changeJSON {
	var out []changeJSON
	for _, change := range changes {
		out = append(out, changeJSON{
			Status: change.Status,
			Path:   change.Path,
			Left:   sideJSON(change.Left),
			Right:  sideJSON(change.Right),
			Inside: changesJSON(change.Inside),
			Causes: change.Causes,
		})
	}
	return out
}
