package scan

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/operator"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// samples returns the sample resources of the operators that the search has found. It takes out of the scan what
// belongs to those operators, since their targets stand for it.
func (s *Scan) samples() ([]project.Sample, render.Diagnostics) {
	var samples []project.Sample
	var problems render.Diagnostics
	for _, dir := range s.search.Operators {
		folder, unread := operator.Open(s.Session.Files, s.Session.NewBudget(), s.Job.SourceEnv(), dir)
		for _, problem := range unread {
			problem.Severity = render.Warning
			problems = append(problems, problem)
		}
		if folder == nil {
			continue
		}
		paths := folder.Samples()
		if len(paths) == 0 {
			problems = append(problems, render.Diagnostic{
				Severity: render.Warning,
				Code:     operator.Code,
				Range:    render.Range{File: s.Session.Files.Name(filepath.Join(dir, operator.WatchesName))},
				Message:  "this operator has no sample resource, so it gets no target",
				Hint:     "put one in config/samples, and run init again with --force",
			})
			continue
		}
		for _, path := range paths {
			samples = append(samples, s.trySample(dir, path))
		}
		problems = append(problems, s.dropParts(folder, paths)...)
	}
	return samples, problems
}

// dropParts takes out an operator's roles, playbooks and resources, and names what else in its folder does not render:
// that is mostly the tooling of its developers, which would keep every check from passing.
func (s *Scan) dropParts(folder *operator.Operator, samples []string) render.Diagnostics {
	parts := append(folder.Parts(), samples...)
	var leftOut []string
	s.Sources = slices.DeleteFunc(s.Sources, func(source *Source) bool {
		if !project.Under(source.Path, folder.Dir) || source.Outcome == nil {
			return false
		}
		if project.Under(source.Path, parts...) || slices.ContainsFunc(source.Outcome.End.Objects, folder.Watches) {
			return true
		}
		isUnfit := source.Status == NeedsValues || source.Status == Failed || source.Status == Partial
		if isUnfit {
			leftOut = append(leftOut, source.Name)
		}
		return isUnfit
	})
	if len(leftOut) == 0 {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Notice,
		Code:     operator.Code,
		Message:  "no target has these sources beside the operator, which do not render whole: " + phrase.Some(leftOut),
		Hint:     "add a target for any that is to be checked",
	}}
}

// trySample reconciles a sample, to find the settings that its target needs.
func (s *Scan) trySample(dir, path string) project.Sample {
	sample := project.Sample{Operator: s.nameOf(dir), Resource: s.nameOf(path)}
	job := *s.Job
	job.OperatorResource = path
	job.Missing = project.MissingPlaceholder
	outcome := s.reconcile(job, dir)
	isPassword := func(use render.Unknown) bool { return strings.HasSuffix(use.Plugin, ":password") }
	sample.GeneratesPassword = slices.ContainsFunc(outcome.Unknowns, isPassword)
	if sample.GeneratesPassword {
		job.StandIns = []project.StandIn{project.PasswordStandIn()}
		outcome = s.reconcile(job, dir)
	}
	if outcome.Diagnostics.HasErrors() || outcome.WentPastFailure() {
		sample.Fails = true
		sample.Remark = `This resource fails on an empty cluster; "kubeplain render --operator-resource" says why.`
		return sample
	}
	end := outcome.End
	sample.Remark = "A reconcile with " + phrase.Count(len(end.Objects), "object") + "."
	if len(end.NotRendered) > 0 {
		sample.Remark += " Not rendered: " + load.CountByType(end.NotRendered) + "."
	}
	sample.Missing = s.Names(outcome.Unknowns)
	for _, use := range outcome.Unknowns {
		if use.Plugin != "" && !slices.Contains(sample.Plugins, use.Plugin) {
			sample.Plugins = append(sample.Plugins, use.Plugin)
		}
	}
	sample.Secrets = s.secretPolicy(outcome)
	for _, object := range end.Objects {
		if sample.Secrets != project.OmitSecrets || !secret.Holds(object.Root) {
			sample.Ignore = append(sample.Ignore, placeholderRules(object)...)
		}
	}
	if len(sample.Missing) == 0 && (len(sample.Ignore) > 0 || outcome.FirstWithCode(render.CodeFile) != nil) {
		sample.Missing = []string{"some of its values"}
	}
	return sample
}

func (s *Scan) reconcile(job project.Job, dir string) *load.Outcome {
	session, problems := load.Open(s.Session.Context(), &job)
	if session == nil {
		return &load.Outcome{Result: renderer.Result{Diagnostics: problems}}
	}
	defer session.Close()
	return session.Load(load.Input{Path: session.Files.Name(dir), Kind: load.Operator, Folder: true})
}

// secretPolicy leaves Secrets out, unless that would take other objects along, as a checksum in a Deployment does.
// What a vault has given is never written unasked.
func (s *Scan) secretPolicy(outcome *load.Outcome) project.SecretPolicy {
	withheld := slices.DeleteFunc(slices.Clone(outcome.End.Objects), func(object *manifest.Object) bool {
		return !secret.Holds(object.Root)
	})
	hasVault := func(path string) bool {
		text, _ := s.Session.Files.ReadText(path) // one that is not text is no vault
		return strings.Contains(text, "$ANSIBLE_VAULT")
	}
	switch {
	case len(withheld) == 0:
		return ""
	case !slices.ContainsFunc(withheld, func(object *manifest.Object) bool { return !object.IsSecret() }):
		return project.OmitSecrets
	case slices.ContainsFunc(outcome.Used, hasVault):
		return project.OmitSecrets
	}
	return project.WriteSecrets
}

// placeholderRules returns a rule of --ignore for each field of an object that holds a placeholder.
func placeholderRules(object *manifest.Object) []string {
	prefix := object.Kind() + "/" + object.Name() + ":"
	if name := object.Root.Get("metadata", "name"); name == nil || name.Marks.Has(rendered.Protected) {
		prefix = object.Kind() + ":"
	}
	var rules []string
	var visit func(node *manifest.Node, path string)
	visit = func(node *manifest.Node, path string) {
		switch {
		case !node.Contains(rendered.Placeholder):
		case node.Marks != 0 && path != "": // below a protected map, the keys must not show
			rules = append(rules, prefix+path)
		default:
			for i, item := range node.Items {
				visit(item, field.Index(path, i))
			}
			for _, entry := range node.Fields {
				visit(entry.Value, field.Join(path, entry.Key))
			}
		}
	}
	visit(object.Root, "")
	return rules
}
