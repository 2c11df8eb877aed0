package tree

import (
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Fate says what becomes of the files of a source that an earlier run converted, and this one does not.
type Fate int

// The fates.
const (
	// Gone is for a source that no longer exists, or that was rendered whole and yields nothing.
	Gone Fate = iota
	// Stays is for a source of which this run cannot say what it yields.
	Stays
	// MayHaveMoved is for a source that is gone while another gives no answer, and may be the same under a new name.
	MayHaveMoved
)

// verdict is what becomes of an earlier object.
type verdict int

const (
	// dropped objects are written anew, or are gone.
	dropped verdict = iota
	// excused ones stay, because their step or their source gives no answer.
	excused
	// handedOver ones stay for good.
	handedOver
	// unconfirmed ones stay although nothing accounts for them, so a check calls them drift.
	unconfirmed
	// outdated ones stay as they were, because their new form holds a protected value.
	outdated
)

// retention decides about the objects of earlier runs.
type retention struct {
	plan    *Plan
	sources map[string]*Source
	// written and withheld have what each source yields now, and under "" what all do.
	written  map[string]map[objectKey]*manifest.Object
	withheld map[string]map[objectKey]*manifest.Object
	// all has the steps of every source.
	all cluster.EndState
	// carried has, by source, the objects that move from an earlier file into a new one.
	carried map[string][]entry
}

// retain adds to the plan the earlier files that stay. It returns the objects that must go into the new files.
func (p *Plan) retain(sources []Source) map[string][]entry {
	if len(p.planner.Earlier.Files)+len(p.planner.Earlier.Gaps) == 0 {
		return nil
	}
	r := &retention{
		plan:     p,
		sources:  map[string]*Source{},
		written:  map[string]map[objectKey]*manifest.Object{"": {}},
		withheld: map[string]map[objectKey]*manifest.Object{"": {}},
		carried:  map[string][]entry{},
	}
	for i := range sources {
		source := &sources[i]
		r.sources[source.Name] = source
		r.note(r.written, source.Name, source.Objects)
		r.note(r.withheld, source.Name, slices.Concat(source.Withheld, source.Replaced))
		r.all.NotRendered = append(r.all.NotRendered, source.End.NotRendered...)
		r.all.LeftOut = append(r.all.LeftOut, source.End.LeftOut...)
		r.all.HandedOver = append(r.all.HandedOver, source.End.HandedOver...)
	}
	for _, file := range p.planner.Earlier.Files {
		if file.Source != "" {
			r.retainFile(file)
		}
	}
	for _, gap := range p.planner.Earlier.Gaps {
		source := r.sources[gap.Source]
		if source == nil && p.planner.Fate(gap.Source) == Stays ||
			source != nil && covers(source.End.LeftOut, gap.Name) {
			p.Gaps = append(p.Gaps, gap)
		}
	}
	return r.carried
}

func (r *retention) note(
	bySource map[string]map[objectKey]*manifest.Object,
	source string,
	objects []*manifest.Object,
) {
	if bySource[source] == nil {
		bySource[source] = map[objectKey]*manifest.Object{}
	}
	for _, object := range objects {
		id := r.plan.Identity(object)
		for _, name := range []string{source, ""} {
			bySource[name][objectKey{object.Cluster, id}] = object
			bySource[name][objectKey{anyCluster, id}] = object
		}
	}
}

// anyCluster finds an object whatever its cluster is, for an index that was written before clusters were told apart.
const anyCluster = "\x00"

func (r *retention) retainFile(earlier *File) {
	p := r.plan
	source := r.sources[earlier.Source]
	if source == nil && p.planner.Fate(earlier.Source) == Stays {
		p.keep(new(*earlier))
		return
	}
	verdicts := make([]verdict, len(earlier.Objects))
	for i := range verdicts {
		verdicts[i] = r.judge(earlier, i)
	}
	if !slices.ContainsFunc(verdicts, func(v verdict) bool { return v != dropped }) {
		return
	}
	objects, exists := p.planner.Read(earlier)
	if !exists && !slices.ContainsFunc(verdicts, func(v verdict) bool { return v != dropped && v != handedOver }) {
		return // the folder's owners have deleted what is theirs
	}
	if slices.Contains(verdicts, unconfirmed) {
		p.Unconfirmed = append(p.Unconfirmed, earlier.Path)
	}
	sharesFile := len(verdicts) > 1 || p.planner.Layout == project.FilePerSource
	if sharesFile && source != nil && len(source.Objects) > 0 && len(objects) > 0 {
		r.carry(earlier, verdicts, objects)
		return
	}
	file := new(*earlier)
	file.HandedOver = nil
	for i, id := range file.Objects {
		switch verdicts[i] {
		case handedOver:
			file.HandedOver = append(file.HandedOver, id)
		case outdated:
			p.Objects = append(p.Objects, r.withheld[""][r.key(earlier, i)])
		}
	}
	file.compared = !slices.Contains(verdicts, excused) && !slices.Contains(verdicts, handedOver)
	p.keep(file)
}

func (p *Plan) keep(file *File) {
	p.names.reserve(file.Path)
	p.record(file)
}

// carry takes the objects that stay out of a file that is written anew.
func (r *retention) carry(earlier *File, verdicts []verdict, objects []*manifest.Object) {
	for _, object := range objects {
		id := r.plan.Identity(object)
		i := slices.Index(earlier.Objects, id)
		if i < 0 || verdicts[i] == dropped {
			continue
		}
		object.Step = earlier.stepOf(i)
		r.carried[earlier.Source] = append(r.carried[earlier.Source], entry{object, id, verdicts[i] == handedOver})
		switch verdicts[i] {
		case excused, handedOver:
			r.plan.Objects = append(r.plan.Objects, object)
		case outdated:
			r.plan.Objects = append(r.plan.Objects, r.withheld[""][r.key(earlier, i)])
		}
	}
}

func (r *retention) key(file *File, index int) objectKey {
	if file.Cluster == "" && len(file.Steps) == 0 {
		return objectKey{anyCluster, file.Objects[index]}
	}
	return objectKey{file.Cluster, file.Objects[index]}
}

// judge decides about one object of an earlier file. If its source is gone, any other may now stand for it.
func (r *retention) judge(file *File, index int) verdict {
	key := r.key(file, index)
	step := file.stepOf(index)
	source := r.sources[file.Source]
	owner := ""
	steps := r.all
	if source != nil {
		owner = source.Name
		steps = source.End
	}
	wasHandedOver := slices.Contains(file.HandedOver, key.id)
	switch {
	case r.written[owner][key] != nil && (source != nil || !wasHandedOver):
		return dropped
	case r.withheld[owner][key] != nil && file.Private:
		return dropped // the caller has asked for no secrets in the folder
	case r.withheld[owner][key] != nil:
		return outdated
	case wasHandedOver:
		return handedOver
	case source == nil && step == "":
	case covers(steps.HandedOver, step):
		return handedOver
	case covers(steps.LeftOut, step):
		return excused
	case step != "" && covers(steps.NotRendered, step):
		return excused
	}
	switch {
	case source == nil && r.plan.planner.Fate(file.Source) == MayHaveMoved:
		return excused
	case source != nil && !source.Whole:
		return unconfirmed
	}
	return dropped
}

// covers reports whether one of the steps is, or holds, the step of this name. Any may hold one whose name is not
// known.
func covers(steps []cluster.Step, name string) bool {
	return slices.ContainsFunc(
		steps,
		func(step cluster.Step) bool { return name == "" || cluster.Matches(step.Name, name) },
	)
}
