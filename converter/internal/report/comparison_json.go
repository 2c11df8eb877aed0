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
}

type summaryJSON struct {
	Changed int `json:"changed"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
	Same    int `json:"same"`
}

type objectJSON struct {
	Status     diff.Status  `json:"status"`
	APIVersion string       `json:"apiVersion"`
	Kind       string       `json:"kind"`
	Namespace  string       `json:"namespace,omitempty"`
	Name       string       `json:"name"`
	Left       sideJSON     `json:"left,omitzero"`
	Right      sideJSON     `json:"right,omitzero"`
	Changes    []changeJSON `json:"changes,omitempty"`
}

type changeJSON struct {
	Status diff.Status `json:"status"`
	Path   string      `json:"path"`
	Left   sideJSON    `json:"left,omitzero"`
	Right  sideJSON    `json:"right,omitzero"`
}

type sideJSON struct {
	Value *manifest.Node `json:"value,omitempty"`
	Range render.Range   `json:"range,omitzero"`
}

// JSON prints the differences for programs.
func (c *Comparison) JSON(w io.Writer) error { return writeJSON(w, c.asJSON()) }

func (c *Comparison) asJSON() *comparisonJSON {
	out := &comparisonJSON{
		Left: c.Left, Right: c.Right, Equal: len(c.Objects) == 0, Objects: []objectJSON{},
		Summary: summaryJSON{c.count(diff.Changed), c.count(diff.Added), c.count(diff.Removed), c.Same},
	}
	for _, object := range c.Objects {
		entry := objectJSON{
			Status: object.Status, APIVersion: object.APIVersion, Kind: object.Kind, Namespace: object.Namespace,
			Name: object.Name, Left: sideJSON(object.Left), Right: sideJSON(object.Right),
		}
		if object.Status == diff.Changed {
			entry.Left.Value, entry.Right.Value = nil, nil
		}
		for _, change := range object.Changes {
			entry.Changes = append(entry.Changes, changeJSON{change.Status, change.Path, sideJSON(change.Left), sideJSON(change.Right)})
		}
		out.Objects = append(out.Objects, entry)
	}
	return out
}
