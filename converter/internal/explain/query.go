package explain

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
)

const codeAbsent = "absent"

// Query names objects, or fields of them.
type Query struct {
	rule diff.Ignore
	// objects and field are the two parts as they were typed.
	objects string
	field   string
	// isStep says that objects is a pattern for the names of steps that are not rendered.
	isStep bool
}

// ParseQuery reads KIND[/[NAMESPACE/]NAME][:FIELD], or STEP[:FIELD].
func ParseQuery(text string) (Query, render.Diagnostics) {
	query := Query{objects: text}
	if colon := lastColon(text); colon >= 0 {
		query.objects = text[:colon]
		query.field = text[colon+1:]
	}
	kind, _, _ := strings.Cut(query.objects, "/")
	query.isStep = strings.ContainsAny(kind, ". ")
	var err error
	if query.isStep {
		query.rule, err = diff.ParseField(query.field)
	} else {
		query.rule, err = diff.ParseIgnore(query.objects + ":" + query.field)
	}
	if err != nil {
		problems := project.Usage("cannot read %q as an object or a field", text)
		problems[0].Hint = `write KIND/NAME or KIND/NAME:FIELD, as in Deployment/web:spec.replicas, ` +
			`Deployment/shop/web:spec.template.spec.containers[name=web].image or Service/web:metadata.labels["a.b/c"]`
		return query, problems
	}
	return query, nil
}

// lastColon returns the offset of the last colon outside brackets, or -1. That of "ROLE : NAME" does not count.
func lastColon(text string) int {
	last := -1
	depth := 0
	for i, c := range text {
		switch {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == ':' && depth == 0 && !strings.HasPrefix(text[i:], ": "):
			last = i
		}
	}
	return last
}

func (q Query) matches(o *object) bool {
	if o.isStep {
		return q.isStep && cluster.Matches(q.objects, o.Revisions[0].Step.Name)
	}
	return !q.isStep && q.rule.Matches(o.Object)
}

// asName returns the query in which the field is the end of a name with a colon, such as system:node.
func (q Query) asName() (Query, bool) {
	whole, problems := ParseQuery(q.objects + ":" + q.field + ":")
	return whole, problems == nil && q.field != ""
}

// asStep returns the query in which the objects are steps, since the name of a task may be one word.
func (q Query) asStep() (Query, bool) {
	rule, err := diff.ParseField(q.field)
	return Query{rule: rule, objects: q.objects, field: q.field, isStep: true}, err == nil
}

// Hints returns the messages that help with an object or a field that is absent for no known reason.
func (r *Run) Hints(query Query, answers []Explanation) render.Diagnostics {
	first := answers[0]
	if first.Status != Absent || len(first.Steps)+len(first.Causes) > 0 {
		return nil
	}
	var candidates []string
	sought := query.objects
	for _, o := range slices.Concat(r.objects, r.steps) {
		if first.Path != "" && query.matches(o) {
			sought, candidates = keysBeside(query.rule, o)
			break
		}
		if o.isStep {
			candidates = append(candidates, o.Revisions[0].Step.Name)
			continue
		}
		id := secret.Identity(o.Object)
		candidates = append(candidates, id.Kind+"/"+id.Name, id.Kind+"/"+id.Namespace+"/"+id.Name)
	}
	var hints render.Diagnostics
	if nearest := suggest.Nearest(sought, slices.Values(candidates)); nearest != "" {
		message := "there is no " + sought + "; did you mean " + nearest + "?"
		hints = append(hints, render.Diagnostic{Severity: render.Notice, Code: codeAbsent, Message: message})
	}
	if first.Path == "" {
		hints = append(hints, load.CountNotRendered(render.Notice, r.NotRendered)...)
	}
	return hints
}

// keysBeside returns the first key of a path that an object lacks, and the keys that it has in that place.
func keysBeside(rule diff.Ignore, o *object) (key string, others []string) {
	for rule.HasPath() {
		rule, key = rule.Parent()
		found := rule.Select(secret.Mask(o.Object.Root))
		if len(found) == 0 {
			continue
		}
		for _, entry := range found[0].Node.Entries() {
			others = append(others, entry.Key)
		}
		break
	}
	return key, others
}
