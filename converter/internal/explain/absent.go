package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/trace"
)

// maxSwitchedOff keeps a name that any template could give from listing them all.
const maxSwitchedOff = 8

// explainAbsentObject names the steps that deleted an object, or else those that would make it if they ran.
func (r *Run) explainAbsentObject(query Query) (answers []Explanation) {
	for _, o := range r.objects {
		if query.matches(o) {
			answers = append(answers, r.explainObject(o))
		}
	}
	if answers != nil {
		return answers
	}
	answer := Explanation{Object: query.objects, Status: Absent}
	s := r.newSlicer()
	for _, skipped := range r.switchedOff(query) {
		guards := &Cause{}
		s.guard(guards, skipped.Guard)
		answer.Steps = append(answer.Steps, Step{
			Action: SwitchedOff,
			Name:   skipped.Name,
			Range:  skipped.At,
			Causes: guards.Causes,
		})
	}
	return []Explanation{answer}
}

// switchedOff returns what is switched off and has an object of the kind in its source, with a name that fits best.
func (r *Run) switchedOff(query Query) (best []trace.Skipped) {
	bestFit := 0
	for _, skipped := range r.Recorder.Skipped() {
		isListed := func(other trace.Skipped) bool { return other.At == skipped.At }
		if slices.ContainsFunc(best, isListed) {
			continue
		}
		switch fit := query.fit(skipped); {
		case fit > bestFit:
			best = []trace.Skipped{skipped}
			bestFit = fit
		case fit == bestFit && fit > 0 && len(best) < maxSwitchedOff:
			best = append(best, skipped)
		}
	}
	return best
}

func (q Query) fit(skipped trace.Skipped) int {
	if q.isStep && cluster.Matches(q.objects, skipped.Name) {
		return 1
	}
	kind, name := q.rule.Names()
	if q.isStep || kind == "" {
		return 0
	}
	return fitOf(skipped.Sources(), kind, name)
}

var (
	// declaration finds a kind in YAML or HCL, or a typed resource, with the first name after it.
	declaration = lazy.Regexp(`(?:(?m:^\s*|[{,]\s*)"?kind"?\s*[:=]\s*["']?(\w+)` +
		`|resource\s+"kubernetes_(\w+?)(?:_v\d\w*)?")`)
	// creation finds the kind and the name in a command line.
	creation = lazy.Regexp(`\bcreate\s+(\w+)(?:\s+(?:generic|tls|docker-registry))?` +
		`(?:\s+(?:-n\s+|--namespace[=\s]+)(?:\{\{.*?\}\}|\S)+)?\s+((?:\{\{.*?\}\}|\S)+)`)
	shortKinds = map[string]string{"cm": "configmap", "ns": "namespace", "sa": "serviceaccount"}
	firstName  = lazy.Regexp(`\bname"?\s*[:=]\s*((?:\{\{.*?\}\}|\$\{.*?\}|[^,}\n])+)`)
	computed   = lazy.Regexp(`\{\{.*?\}\}|\$\{.*?\}|^(?:var|local|each|module|data)\..*|^\w+\(.*`)
)

// fitOf scores how surely some sources have an object: 0 not at all, and more for each character of its name that is
// written out.
func fitOf(sources []string, kind, name string) (fit int) {
	for _, source := range sources {
		for _, at := range declaration().FindAllStringSubmatchIndex(source, -1) {
			written := source[max(at[2], at[4]):max(at[3], at[5])]
			if !strings.EqualFold(strings.ReplaceAll(written, "_", ""), kind) || isReference(source, at[0]) {
				continue
			}
			found := firstName().FindStringSubmatch(source[at[1]:])
			if found == nil { // an option of the task may come before the kind
				found = firstName().FindStringSubmatch(source)
			}
			if found == nil {
				fit = max(fit, 1)
			} else {
				fit = max(fit, fitOfName(found[1], name))
			}
		}
		for _, found := range creation().FindAllStringSubmatch(source, -1) {
			if strings.EqualFold(cmp.Or(shortKinds[found[1]], found[1]), kind) {
				fit = max(fit, fitOfName(found[2], name))
			}
		}
	}
	return fit
}

// isReference reports whether the kind at an offset only points to an object, as that of a roleRef does.
func isReference(source string, offset int) bool {
	before := strings.TrimSpace(source[:offset])
	before = before[max(0, len(before)-len("scaleTargetRef:\n  apiVersion: apps/v1     ")):]
	return strings.Contains(before, "Ref:") || strings.HasSuffix(before, "subjects:")
}

func fitOfName(written, name string) int {
	if name == "" || strings.Contains(name, "*") {
		return 1
	}
	literals := computed().Split(strings.Trim(written, "\"' \r,"), -1)
	fit := 1
	for i, literal := range literals {
		fit += len(literal)
		literals[i] = regexp.QuoteMeta(literal)
	}
	if fits, _ := regexp.MatchString("^"+strings.Join(literals, ".*")+"$", name); !fits {
		return 0
	}
	return fit
}

// explainAbsentField names the steps that removed a field, and the conditions that kept it from being written.
func (r *Run) explainAbsentField(o *object, query diff.Ignore, field string) Explanation {
	s := r.newSlicer()
	answer := about(o, field)
	answer.Status = Absent
	answer.Steps = s.stepsOfField(o, field)
	root := &Cause{}
	for query.HasPath() {
		var key string
		query, key = query.Parent()
		if found := query.Select(o.Object.Root); len(found) > 0 {
			s.untaken(root, found[0].Node, key)
			break
		}
	}
	answer.Causes = root.Causes
	return answer
}

// untaken adds the false conditions among the lines of a collection whose branches mention a key.
func (s *slicer) untaken(root *Cause, collection *manifest.Node, key string) {
	var text *trace.Text
	first := 0
	last := 0
	collection.Walk(func(node *manifest.Node) {
		if own := s.Recorder.TextAt(node.Range()); own != nil && (text == nil || own == text) {
			if text == nil {
				first = int(node.Line)
			}
			text = own
			last = max(last, int(node.Line))
		}
	})
	if text == nil {
		return
	}
	start, _ := s.extent(text, first, leaf{})
	_, end := s.extent(text, last, leaf{})
	mention := regexp.MustCompile(`(^|[^\w./-])` + regexp.QuoteMeta(key) + `($|[^\w./-])`)
	for _, piece := range text.Pieces {
		if start <= piece.End && piece.End <= end+1 && mention.MatchString(piece.Untaken) {
			s.guard(root, piece.Guards.Innermost())
		}
	}
}
