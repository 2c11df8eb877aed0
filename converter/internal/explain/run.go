package explain

import (
	"context"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/internal/trace"
)

// Run is a traced pass that can be asked about its objects. It belongs to one goroutine.
type Run struct {
	*load.Traced
	// ShowSecrets turns masking off.
	ShowSecrets bool

	ctx     context.Context
	limits  budget.Limits
	objects []*object
	byName  map[kindAndName][]*object
	// byMaker is nil until it is needed.
	byMaker map[maker][]*object
	// steps are those that are not rendered, with their arguments in place of an object.
	steps []*object
	// skipping is nil until it is needed.
	skipping variables
	catalog  *kube.Catalog
	// secretValues are those of the run's Secrets.
	secretValues []string
	// protected tells for the values of variables whether they hold a protected one.
	protected map[*manifest.Node]bool
	// secretInputs has the masked causes that each part of a variable is made from.
	secretInputs map[visit][]*Cause
	decoded      map[string]*manifest.Node
	lines        map[*trace.Text][]int
	// flows has the values in brackets of each text, by their lines.
	flows map[*trace.Text]map[int][]*flowValue
}

// object is an object with its history.
type object struct {
	*cluster.History
	// stored is the object as the API server would store it. It is nil until it is needed.
	stored *manifest.Object
	// variables is nil until it is needed.
	variables variables
	isStep    bool
	// position is its index in [Run.byMaker].
	position int
}

type kindAndName struct{ kind, name string }

// Trace renders the inputs of outcomes again, and records the origins of their values. Close the run after use.
func Trace(ctx context.Context, outcomes []*load.Outcome) *Run {
	r := &Run{
		Traced:       load.Retrace(ctx, outcomes),
		ctx:          ctx,
		limits:       budget.DefaultLimits(),
		protected:    map[*manifest.Node]bool{},
		secretInputs: map[visit][]*Cause{},
		decoded:      map[string]*manifest.Node{},
		byName:       map[kindAndName][]*object{},
		lines:        map[*trace.Text][]int{},
		flows:        map[*trace.Text]map[int][]*flowValue{},
	}
	known := slices.Clone(r.CRDs)
	for _, history := range r.Histories {
		o := &object{History: history}
		name := kindAndName{o.Object.Kind(), o.Object.Name()}
		r.objects = append(r.objects, o)
		r.byName[name] = append(r.byName[name], o)
		known = append(known, history.Object)
		for _, revision := range history.Revisions {
			r.secretValues = append(r.secretValues, protectedTexts(revision.Root)...)
		}
	}
	for i := range r.NotRendered {
		step := &r.NotRendered[i]
		arguments := &manifest.Object{Root: diff.Arguments(*step), Cluster: step.Cluster}
		revisions := []cluster.Revision{{Step: step, Root: arguments.Root}}
		history := &cluster.History{Object: arguments, Revisions: revisions}
		r.steps = append(r.steps, &object{History: history, stored: arguments, isStep: true})
		r.secretValues = append(r.secretValues, protectedTexts(arguments.Root)...)
	}
	r.catalog = kube.NewCatalog(known)
	return r
}

// storedRoot returns an object in the form that diff compares, with its defaults.
func (r *Run) storedRoot(o *object) *manifest.Node {
	if o.stored == nil {
		o.stored = o.Object.Clone()
		kube.Lift(o.stored)
		r.catalog.Complete(o.stored)
		secret.MarkSecretValues(o.stored.Root)
	}
	return o.stored.Root
}

// asWritten returns the leaf of the written object behind one of the stored form, which may sort, rename and respell.
func (o *object) asWritten(l leaf) leaf {
	if written := valueAt(o.Object.Root, l.path); written != nil && written.Range() == l.node.Range() {
		return leaf{path: l.path, node: written}
	}
	for _, other := range leaves(nil, o.Object.Root) {
		if other.node.Range() == l.node.Range() && commonEnd(other.path, l.path) > 0 {
			return other
		}
	}
	return l
}

// writer returns the step since which the object has had a leaf from its line.
func (o *object) writer(l leaf) *cluster.Step {
	var step *cluster.Step
	for i, revision := range slices.Backward(o.Revisions) {
		has := i == len(o.Revisions)-1
		if !has {
			revision.Root.Walk(func(node *manifest.Node) {
				has = has || node.Range() == l.node.Range() && isSame(node, l.node)
			})
		}
		if !has {
			break
		}
		step = revision.Step
	}
	return step
}

// Explain answers a query for each object that it matches. There is at least one answer.
func (r *Run) Explain(query Query) []Explanation {
	isMatched := func(query Query) bool {
		return slices.ContainsFunc(r.objects, query.matches)
	}
	if whole, isName := query.asName(); isName && !isMatched(query) && isMatched(whole) {
		query = whole
	}
	if step, isValid := query.asStep(); isValid && !isMatched(query) && slices.ContainsFunc(r.steps, step.matches) {
		query = step
	}
	var answers []Explanation
	for _, o := range slices.Concat(r.objects, r.steps) {
		switch {
		case !query.matches(o) || o.DeletedBy != nil:
		case query.rule.HasPath():
			answers = append(answers, r.explainFields(o, query.rule, query.field)...)
		default:
			answers = append(answers, r.explainObject(o))
		}
	}
	// A pattern for objects is not asking about those that lack the field.
	isAbsent := func(answer Explanation) bool { return answer.Status == Absent }
	present := slices.DeleteFunc(slices.Clone(answers), isAbsent)
	switch {
	case len(present) > 0:
		answers = present
	case len(answers) == 0:
		answers = r.explainAbsentObject(query)
	}
	for i := range answers {
		r.finish(&answers[i])
	}
	return answers
}

func about(o *object, path string) Explanation {
	answer := Explanation{Object: o.Object.String(), Cluster: o.Object.Cluster, Path: path, Status: Present}
	if o.isStep {
		answer.Object = o.Revisions[0].Step.Name
	}
	return answer
}

func (r *Run) explainObject(o *object) Explanation {
	s := r.newSlicer()
	answer := about(o, "")
	answer.Range = r.Recorder.Source(o.Revisions[0].Root.Range())
	answer.Causes = s.guardsOfObject(o).Causes
	for i, revision := range o.Revisions {
		switch {
		case i == 0:
			answer.Steps = append(answer.Steps, s.step(Made, revision.Step))
		case !revision.Root.Equal(o.Revisions[i-1].Root):
			answer.Steps = append(answer.Steps, s.step(Changed, revision.Step))
		}
	}
	if o.DeletedBy != nil {
		answer.Status = Absent
		answer.Steps = append(answer.Steps, s.step(Removed, o.DeletedBy))
	}
	return answer
}

// guardsOfObject returns the conditions and loops of the template that wrote an object.
func (s *slicer) guardsOfObject(o *object) *Cause {
	root := &Cause{}
	kind := o.Revisions[0].Root.Get("kind")
	if text := s.Recorder.TextAt(kind.Range()); text != nil {
		s.line(root, text, int(kind.Line), leaf{path: []string{"kind"}, node: kind})
	}
	return root
}

// guardDepth is how far the conditions of a step that ran are followed. They did not decide on the value.
const guardDepth = 3

func prune(cause *Cause, depth int) {
	if depth == 0 {
		cause.Causes = nil
	}
	for _, inner := range cause.Causes {
		prune(inner, depth-1)
	}
}

func (s *slicer) step(action Action, step *cluster.Step) Step {
	guards := &Cause{}
	if step.Trace != nil {
		s.guards(guards, step.Trace.Guards)
	}
	prune(guards, guardDepth)
	return Step{Action: action, Name: step.Name, Range: step.At, Causes: guards.Causes}
}

func (r *Run) explainFields(o *object, query diff.Ignore, field string) (answers []Explanation) {
	found := query.Select(o.Object.Root)
	if len(found) == 0 {
		found = query.Select(r.storedRoot(o))
	}
	if len(found) == 0 {
		return []Explanation{r.explainAbsentField(o, query, field)}
	}
	for _, selected := range found {
		if isUnderProtectedKey(o.Object.Root, selected.Keys) {
			selected.Path = field // a pattern must not spell the key out
		}
		s := r.newSlicer()
		answer := about(o, selected.Path)
		answer.Value = selected.Node
		if isDefault(selected.Node) && !o.isStep {
			answer.Status = Defaulted
		} else {
			root := s.field(o, selected)
			answer.Range = root.Range
			answer.Causes = root.Causes
			answer.Overrides = root.Overrides
			answer.Steps = s.stepsOfField(o, selected.Path)
		}
		if answer.Steps == nil && answer.Status == Present { // it is written under another name
			first := o.asWritten(leaves(selected.Keys, selected.Node)[0])
			answer.Steps = []Step{s.step(Made, o.writer(first))}
		}
		answer.Truncated = s.isExhausted()
		answers = append(answers, answer)
	}
	return answers
}

// stepsOfField returns the steps that set, changed or removed a field.
func (s *slicer) stepsOfField(o *object, path string) (steps []Step) {
	query, _ := diff.ParseField(path) // it was spelled by the same rules
	var before *manifest.Node
	for _, revision := range o.Revisions {
		var after *manifest.Node
		if found := query.Select(revision.Root); len(found) > 0 {
			after = found[0].Node
		}
		isSameLine := s.Recorder.Source(after.Range()) == s.Recorder.Source(before.Range())
		if after.Equal(before) && (isCollection(after) || isSameLine) {
			continue
		}
		step := s.step(Changed, revision.Step)
		switch {
		case before == nil:
			step.Action = Made
		case after == nil:
			step.Action = Removed
		}
		step.Value = after
		step.Written = s.Recorder.Source(after.Range())
		steps = append(steps, step)
		before = after
	}
	return steps
}
