package explain

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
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
}

// ParseQuery reads KIND[/[NAMESPACE/]NAME][:FIELD].
func ParseQuery(text string) (Query, render.Diagnostics) {
	query := Query{objects: text}
	head, _, _ := strings.Cut(text, "[")
	if colon := strings.LastIndexByte(head, ':'); colon >= 0 {
		query.objects = text[:colon]
		query.field = text[colon+1:]
	}
	var err error
	if query.rule, err = diff.ParseIgnore(query.objects + ":" + query.field); err != nil {
		problems := project.Usage("%q names no object", text)
		problems[0].Hint = `write KIND/NAME or KIND/NAME:FIELD, as in Deployment/web:spec.replicas, ` +
			`Deployment/shop/web:spec.template.spec.containers[name=web].image or Service/web:metadata.labels["a.b/c"]`
		return query, problems
	}
	return query, nil
}

// asName returns the query in which the field is the end of a name with a colon, such as system:node.
func (q Query) asName() (Query, bool) {
	whole, problems := ParseQuery(q.objects + ":" + q.field + ":")
	return whole, problems == nil && q.field != ""
}

// Hints returns the messages that help with an object or a field that is absent for no known reason.
func (r *Run) Hints(query Query, answers []Explanation) render.Diagnostics {
	first := answers[0]
	if first.Status != Absent || len(first.Steps)+len(first.Causes) > 0 {
		return nil
	}
	var candidates []string
	sought := query.objects
	for _, o := range r.objects {
		if first.Path != "" && query.rule.Matches(o.Object) {
			sought, candidates = keysBeside(query.rule, o)
			break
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
