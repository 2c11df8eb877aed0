package explain

import (
	"path/filepath"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
)

// objectOf returns the run's object that a difference is about, or nil.
func (r *Run) objectOf(difference *diff.Object) *object {
	for _, o := range r.byName[kindAndName{difference.Kind, difference.Name}] {
		namespace := o.Object.Namespace()
		inCluster := difference.Cluster == "" || difference.Cluster == o.Object.Cluster
		inNamespace := namespace == difference.Namespace || namespace == "" || difference.Namespace == ""
		if o.DeletedBy == nil && inCluster && inNamespace {
			return o
		}
	}
	return nil
}

// stepOf returns the run's step that is not rendered and that a difference is about. It is nil if the name repeats.
func (r *Run) stepOf(difference *diff.Object) (found *object) {
	for _, o := range r.steps {
		if o.Revisions[0].Step.Name != difference.Name {
			continue
		}
		if found != nil {
			return nil
		}
		found = o
	}
	return found
}

// maker tells objects by their kind and by the line of the step that made them.
type maker struct {
	kind string
	file string
	line int
}

func makerOf(o *object) maker {
	at := o.Revisions[0].Step.At
	return maker{kind: o.Object.Kind(), file: filepath.Base(at.File), line: at.Line}
}

// siblings returns the objects of a kind that a step has made, in order.
func (r *Run) siblings(of maker) []*object {
	if r.byMaker == nil {
		r.byMaker = map[maker][]*object{}
		for _, o := range r.objects {
			o.position = len(r.byMaker[makerOf(o)])
			r.byMaker[makerOf(o)] = append(r.byMaker[makerOf(o)], o)
		}
	}
	return r.byMaker[of]
}

// madeInPlaceOf returns the object that stands for one of another run under a different name, or nil.
func (r *Run) madeInPlaceOf(o *object, other *Run) *object {
	own := r.siblings(makerOf(o))
	if o.isStep || len(own) != len(other.siblings(makerOf(o))) {
		return nil
	}
	return own[o.position]
}
