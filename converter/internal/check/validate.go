package check

import (
	"maps"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/gitops"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
)

func rules() map[string]string {
	summaries := map[string]string{report.CodeDrift: "The committed output equals what the sources yield."}
	for _, rule := range kube.Rules() {
		summaries[rule.Name] = rule.Summary
	}
	return summaries
}

func unknownRules(names []string) render.Diagnostics {
	var problems render.Diagnostics
	known := rules()
	for _, name := range names {
		if known[name] != "" {
			continue
		}
		problem := render.Errorf(render.Range{}, project.CodeUsage, "there is no rule %q", name).
			WithHint("docs/rules.md lists the rules")
		if nearest := suggest.Nearest(name, maps.Keys(known)); nearest != "" {
			problem = problem.WithHint("did you mean %q?", nearest)
		}
		problems = append(problems, *problem)
	}
	return problems
}

// validate returns the findings about objects, and the other messages. The reader's messages are sorted among them.
func (c *checker) validate(
	session *load.Session,
	objects []*manifest.Object,
	read render.Diagnostics,
) (found, others render.Diagnostics) {
	disabled := session.Job.Disable
	for _, d := range append(read, session.Upgrade(objects)...) {
		if d.Code == manifest.CodeDuplicateKey && !slices.Contains(disabled, d.Code) {
			d.Severity = render.Error
			found = append(found, d)
		} else {
			others = append(others, d)
		}
	}
	catalog := session.Catalog(objects)
	if session.Withholds && !session.Job.Placeholders() {
		// An object that is not written needs no values, and cannot be judged without them.
		objects = slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool {
			return object.Root.Contains(rendered.Placeholder) && secret.Holds(object.Root)
		})
	}
	maps.Copy(c.celRules, catalog.CELRules(objects))
	var findings render.Diagnostics
	if !session.Job.Placeholders() {
		findings = kube.Placeholders(objects) // first, since validation puts its own in place of wrong values
	}
	objects = slices.Clone(objects)
	for i, object := range objects {
		if gitops.IsEncrypted(object) {
			objects[i] = gitops.WithoutCiphertext(object)
		}
	}
	for _, d := range append(findings, catalog.Validate(session.NewBudget(), objects, session.Version)...) {
		if d.Severity == render.Notice || d.Code == render.CodeLimit {
			others = append(others, d)
		} else if !slices.Contains(disabled, d.Code) {
			found = append(found, d)
		}
	}
	return found, others
}
