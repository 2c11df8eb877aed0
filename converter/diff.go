package converter

import (
	"cmp"
	"context"
	"io"
	"iter"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/sides"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Side is one side of a comparison.
type Side struct {
	// Path is any input that [Render] takes. If it is empty, the side is the targets of the [ConfigName].
	Path string
	// Ref, unless empty, is the git revision to read the side from. It needs the git program.
	Ref     string
	Options Options
	// Targets and Environments choose among those of the configuration, for a side with no path. Empty means all.
	Targets      []string
	Environments []string
}

// Diff compares all that two sides do to a cluster: objects as the API server would store them, and steps that are
// not rendered by their arguments. Two sides with no path are compared target by target.
func Diff(ctx context.Context, left, right Side, options CompareOptions) (*Comparison, render.Diagnostics) {
	if left.Path == project.StdinPath && right.Path == project.StdinPath {
		return nil, project.Usage("standard input can stand on one side only")
	}
	var both [2]sides.Side
	for i, side := range [2]Side{left, right} {
		search := SearchOptions{Options: side.Options, Targets: side.Targets, Environments: side.Environments}
		both[i] = sides.Side{Path: side.Path, Ref: side.Ref, Label: side.label(), Options: search}
	}
	comparison, diagnostics := sides.Compare(ctx, both[0], both[1], options)
	if comparison == nil {
		return nil, diagnostics
	}
	return &Comparison{comparison}, diagnostics
}

func (s Side) label() string {
	chosen := strings.Trim(strings.Join(s.Targets, ",")+"/"+strings.Join(s.Environments, ","), "/")
	name := cmp.Or(filepath.ToSlash(s.Path), chosen)
	switch {
	case s.Path == project.StdinPath:
		return "<stdin>"
	case s.Ref != "":
		return strings.TrimSuffix(s.Ref+":"+name, ":")
	}
	return cmp.Or(name, "the work tree")
}

// Comparison is what differs between two sides.
type Comparison struct {
	report *report.Comparison
}

// Equal reports whether both sides do the same to a cluster.
func (c *Comparison) Equal() bool { return c.report.Equal() }

// Write prints the differences as [FormatText], [FormatUnified], [FormatJSON] or [FormatMarkdown]. The first two
// print nothing for sides that are rendered whole and equal, and only they take colour.
func (c *Comparison) Write(w io.Writer, format Format, color bool) error {
	switch format {
	case FormatText:
		return c.report.Text(w, color)
	case FormatUnified:
		return c.report.Unified(w, color)
	case FormatJSON:
		return c.report.JSON(w)
	case FormatMarkdown:
		return c.report.Markdown(w)
	}
	return unknownFormat(format)
}

// Difference is an object, or a step that is not rendered, in which two sides differ.
type Difference struct {
	// Status is added, removed, changed, or unknown if it holds a placeholder.
	Status string
	// IsStep says that Kind is the type of a step, and Name its name.
	IsStep    bool
	Kind      string
	Namespace string
	Name      string
	// Changes is empty for what only one side has.
	Changes []Change
}

// Change is one value that differs.
type Change struct {
	// Path is spelled as [CompareOptions].Ignore takes it.
	Path  string
	Left  Value
	Right Value
	// Causes are the variables behind the change.
	Causes []ChangedVariable
}

// ChangedVariable is a variable whose value differs, with where each side sets it. A side that is made of manifests
// has the zero Value.
type ChangedVariable struct {
	Name  string
	Left  Value
	Right Value
}

// Value is one side of a change, masked if it is protected.
type Value struct {
	// JSON is nil where the side has no value.
	JSON  []byte
	Range render.Range
}

// All yields the differences in the order in which they are printed.
func (c *Comparison) All() iter.Seq[Difference] {
	return func(yield func(Difference) bool) {
		for _, object := range c.report.Objects {
			if !yield(differenceOf(object, false)) {
				return
			}
		}
		for _, step := range c.report.Steps {
			if !yield(differenceOf(step, true)) {
				return
			}
		}
	}
}

func differenceOf(object diff.Object, isStep bool) Difference {
	difference := Difference{
		Status:    string(object.Status),
		IsStep:    isStep,
		Kind:      object.Kind,
		Namespace: object.Namespace,
		Name:      object.Name,
	}
	for _, change := range object.Changes {
		difference.Changes = append(difference.Changes, changeOf(change))
	}
	return difference
}

func valueOf(side diff.Side) Value {
	if side.Value == nil {
		return Value{Range: side.Range}
	}
	return Value{manifest.AppendJSON(nil, side.Value), side.Range}
}

func changeOf(change diff.Change) Change {
	converted := Change{Path: change.Path, Left: valueOf(change.Left), Right: valueOf(change.Right)}
	for _, cause := range change.Causes {
		variable := ChangedVariable{Name: cause.Name, Left: settingOf(cause.Left), Right: settingOf(cause.Right)}
		converted.Causes = append(converted.Causes, variable)
	}
	return converted
}

func settingOf(setting *diff.Setting) Value {
	if setting == nil {
		return Value{}
	}
	return valueOf(diff.Side{Value: setting.Value, Range: setting.Range})
}
