package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/parallel"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/internal/trace"
)

const (
	// maxChangeCauses is the most causes that one change lists.
	maxChangeCauses = 5
	// maxTracedBytes is the size of a source's objects past which a report goes without causes, since a traced pass
	// takes several times the memory of a plain one.
	maxTracedBytes = 32 << 20
	// maxReportWork bounds the work for all the changes of a report.
	maxReportWork = 5 * maxWork
	// keysPerWork is how many keys are compared in the time that following one origin takes.
	keysPerWork = 8
)

// AddCauses gives the differences of a result their causes. It traces only the sources that have one, and must come
// before the result's paths are respelled. A side that is made of manifests has no variables to name.
func AddCauses(ctx context.Context, result *diff.Result, sides [2][]*load.Outcome, showSecrets bool) {
	chosen := sourcesOf(result, sides)
	if len(chosen[0])+len(chosen[1]) == 0 {
		return
	}
	var c comparer
	parallel.Each(len(chosen), func(i int) bool {
		c.runs[i] = Trace(ctx, chosen[i])
		c.runs[i].ShowSecrets = showSecrets
		return true
	})
	for i, run := range c.runs {
		defer run.Close()
		run.Secrets.Merge(c.runs[1-i].Secrets)
		c.hasVariables[i] = slices.ContainsFunc(sides[i], (*load.Outcome).HasVariables)
	}
	c.runs[0].secretValues = slices.Concat(c.runs[0].secretValues, c.runs[1].secretValues)
	c.runs[1].secretValues = c.runs[0].secretValues
	for i := range result.Objects {
		c.explain(&result.Objects[i], (*Run).objectOf)
	}
	for i := range result.Steps {
		c.explain(&result.Steps[i], (*Run).stepOf)
	}
}

// sourcesOf returns the outcomes that have a difference, and their counterparts on the other side.
func sourcesOf(result *diff.Result, sides [2][]*load.Outcome) (chosen [2][]*load.Outcome) {
	differs := map[kindAndName]bool{}
	for _, difference := range slices.Concat(result.Objects, result.Steps) {
		differs[kindAndName{difference.Kind, difference.Name}] = true
	}
	if len(differs) == 0 {
		return chosen
	}
	has := func(outcome *load.Outcome) bool {
		for _, object := range outcome.End.Objects {
			if differs[kindAndName{object.Kind(), object.Name()}] {
				return true
			}
		}
		for _, step := range outcome.End.NotRendered {
			if differs[kindAndName{step.Type, step.Name}] {
				return true
			}
		}
		return false
	}
	paths := map[string]bool{}
	for _, outcome := range slices.Concat(sides[:]...) {
		paths[outcome.Input.Path] = paths[outcome.Input.Path] || outcome.HasVariables() && has(outcome)
	}
	for i, outcomes := range sides {
		for _, outcome := range outcomes {
			isOnePair := len(outcomes) == 1 && len(sides[1-i]) == 1
			isNeeded := paths[outcome.Input.Path] || isOnePair && paths[sides[1-i][0].Input.Path]
			if isNeeded && outcome.HasVariables() && outcome.Size() <= maxTracedBytes {
				chosen[i] = append(chosen[i], outcome)
			}
		}
	}
	return chosen
}

// comparer finds the variables in which two runs differ.
type comparer struct {
	runs         [2]*Run
	hasVariables [2]bool
	work         int
}

// side is one side of a change.
type side struct {
	*slicer
	// object is nil if the side lacks the object, and root if it lacks the value.
	object *object
	root   *Cause
	// renamed, unless nil, is what the same step makes on this side in place of the object that it lacks.
	renamed *object
}

func (c *comparer) explain(difference *diff.Object, find func(*Run, *diff.Object) *object) {
	objects := [2]*object{find(c.runs[0], difference), find(c.runs[1], difference)}
	shown := difference.Namespace + "/" + difference.Name
	if len(difference.Changes) == 0 && c.hasVariables[0] && c.hasVariables[1] {
		sides := c.sides(objects, func(s side, _ int) *Cause { return s.guardsOfObjectAndStep(s.object) })
		for i := range sides {
			if objects[i] == nil && objects[1-i] != nil {
				sides[i].renamed = c.runs[i].madeInPlaceOf(objects[1-i], c.runs[1-i])
			}
		}
		difference.Causes = c.causes(sides, shown)
	}
	for i := range difference.Changes {
		change := &difference.Changes[i]
		if change.Status == diff.Unknown || c.work > maxReportWork {
			continue
		}
		values := [2]diff.Side{change.Left, change.Right}
		sides := c.sides(objects, func(s side, i int) *Cause { return s.changed(s.object, change.Path, values[i]) })
		change.Causes = c.causes(sides, shown+"\n"+textsOf(change.Left.Value)+textsOf(change.Right.Value))
	}
}

func (c *comparer) sides(objects [2]*object, rootOf func(side, int) *Cause) (sides [2]side) {
	for i, run := range c.runs {
		sides[i] = side{slicer: run.newSlicer(), object: objects[i]}
		if objects[i] != nil {
			sides[i].root = rootOf(sides[i], i)
		}
	}
	return sides
}

func (s *slicer) guardsOfObjectAndStep(o *object) *Cause {
	root := s.guardsOfObject(o)
	if step := o.Revisions[0].Step; step.Trace != nil {
		s.guards(root, step.Trace.Guards)
		name := leaf{path: []string{"metadata", "name"}, node: o.Object.Root.Get("metadata", "name")}
		if name.node != nil {
			s.leaf(root, step, name)
		}
		if namespace := o.Object.Root.Get("metadata", "namespace"); !isDefault(namespace) {
			s.leaf(root, step, leaf{path: []string{"metadata", "namespace"}, node: namespace})
		}
	}
	return root
}

// changed returns the causes of one side of a change, or nil if no source line wrote it.
func (s *slicer) changed(o *object, path string, value diff.Side) *Cause {
	query, err := diff.ParseField(path)
	if err != nil || value.Value == nil {
		return nil
	}
	for _, selected := range query.Select(s.storedRoot(o)) {
		s.work += widthAlong(s.storedRoot(o), selected.Keys) / keysPerWork
		// A list's index may be that of the other side. A traced run knows the line of more values than a plain one.
		isIt := s.Recorder.Source(selected.Node.Range()) == value.Range || selected.Node.Equal(value.Value)
		if o.isStep || isIt && !isDefault(selected.Node) {
			root := s.field(o, selected)
			root.protected = root.protected || strings.Contains(textsOf(value.Value), secret.Masked)
			if step := o.writer(o.asWritten(leaves(selected.Keys, selected.Node)[0])); step.Trace != nil {
				s.guards(root, step.Trace.Guards)
			}
			return root
		}
	}
	return nil
}

// widthAlong counts the entries and items that are searched on the way down a path.
func widthAlong(node *manifest.Node, path []string) (width int) {
	for _, key := range path {
		width += len(node.Entries()) + len(node.Elements())
		node = trace.Part(node, key)
	}
	return width
}

// causes returns the variables that differ. Where only one side has variables, it returns those of that side.
func (c *comparer) causes(sides [2]side, shown string) (causes []diff.Cause) {
	var pairs [][2]*Cause
	protected := false
	for i, s := range sides {
		if s.root == nil {
			continue
		}
		protected = protected || s.root.protected
		add := func(own, other *Cause) {
			pair := [2]*Cause{other, other}
			pair[i] = own
			isListed := func(listed [2]*Cause) bool { return cmp.Or(listed[:]...).Name == own.Name }
			if !slices.ContainsFunc(pairs, isListed) && len(pairs) < maxChangeCauses {
				pairs = append(pairs, pair)
			}
		}
		other := sides[1-i]
		switch {
		case !c.hasVariables[1-i]:
			innermost(s.root.Causes, func(cause *Cause) { add(cause, nil) })
		case !differing(s.root.Causes, other, add) && other.root == nil:
			// A loop's collection differs whenever any item does, so it counts only for an item that is new or gone.
			walk(s.root.Causes, func(cause *Cause) {
				if cause.Kind == Item {
					differing(cause.Causes, other, add)
				}
			})
		}
	}
	c.work += sides[0].work + sides[1].work
	for _, pair := range pairs {
		causes = append(causes, c.describe(pair, protected, shown))
	}
	return causes
}

// differing yields the innermost variables that have another value on the other side, and reports whether there is one.
func differing(causes []*Cause, other side, yield func(own, other *Cause)) (found bool) {
	for _, cause := range causes {
		if cause.Kind == Item {
			continue
		}
		twin, isUsed := other.twinOf(cause)
		isEqual := twin != nil && cause.unmasked.Equal(twin.unmasked)
		switch {
		case isEqual && isUsed:
		case differing(cause.Causes, other, yield):
			found = true
			if twin != nil && !isEqual && cause.Kind == Variable && isRewritten(cause, twin) {
				yield(cause, twin)
			}
		case twin != nil && !isEqual && cause.Kind == Variable && !cause.repeats:
			yield(cause, twin)
			found = true
		case twin != nil && !isEqual && cause.repeats:
			found = true
		}
	}
	return found
}

// isRewritten reports whether the text around the expressions of a variable's template differs from its twin's.
func isRewritten(cause, twin *Cause) bool {
	return literalText(cause.origin) != literalText(twin.origin)
}

// literalText leaves out what conditions and loops print, since that follows from other variables.
func literalText(origin *trace.Origin) string {
	for origin != nil && origin.Text == nil && len(origin.Inputs) == 1 {
		origin = origin.Inputs[0]
	}
	if origin == nil || origin.Text == nil {
		return ""
	}
	var text strings.Builder
	for i, piece := range origin.Text.Pieces {
		if piece.Origin == nil && piece.Guards == nil {
			text.WriteString(origin.Text.Whole(i))
		}
	}
	return text.String()
}

// innermost yields the variables that are set to a literal. It passes over conditions and loops.
func innermost(causes []*Cause, yield func(*Cause)) (found bool) {
	for _, cause := range causes {
		switch {
		case cause.Kind == Condition || cause.Kind == Item || cause.unmasked == nil && cause.Kind == Variable:
		case innermost(cause.Causes, yield) || cause.repeats:
			found = true
		case cause.Kind == Variable && cause.Range.File != "":
			yield(cause)
			found = true
		}
	}
	return found
}

// describe masks a variable on both sides if it is protected on one.
func (c *comparer) describe(pair [2]*Cause, protected bool, shown string) diff.Cause {
	for i, cause := range pair {
		if cause != nil {
			m := masker{Run: c.runs[i], shown: shown}
			protected = protected || m.isProtected(cause) || m.isMadeFromSecret(cause)
		}
	}
	var name string
	var settings [2]*diff.Setting
	for i, cause := range pair {
		if cause == nil {
			continue
		}
		own := *cause
		own.Causes = nil
		own.Overrides = nil
		masker{Run: c.runs[i], shown: shown}.cause(&own, protected)
		name = own.Name
		settings[i] = &diff.Setting{Value: own.Value, Summary: own.Summary, Range: own.Range}
	}
	return diff.Cause{Name: name, Left: settings[0], Right: settings[1]}
}
