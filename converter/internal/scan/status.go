package scan

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/gitops"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// Status says what became of a source.
type Status string

// The statuses.
const (
	Converted Status = "converted"
	// Partial is for a source with a step that is not rendered, or with an object that is withheld unasked.
	Partial     Status = "partial"
	NeedsValues Status = "needs-values"
	Failed      Status = "failed"
	// Outside is for what belongs to a tool that is not rendered.
	Outside Status = "outside"
	// Unused is for what yields no object with the values at hand.
	Unused Status = "unused"
)

const noHostsReason = "no host matches its plays; give an inventory with -i"

// judge gives a rendered candidate its status, and reports whether it is a source at all.
func (s *Scan) judge(source *Source) bool {
	outcome := source.Outcome
	explanation := source.Reason
	source.Reason = ""
	if outcome.Input.Kind != "" {
		source.Kind = outcome.Input.Kind
	}
	end := outcome.End
	noHosts := outcome.FirstWithCode(render.CodeNoHosts)
	switch {
	case outcome.Diagnostics.HasErrors() && explanation != "" && !outcome.HitLimit():
		source.Status = Outside
		source.Reason = explanation
	case len(outcome.Unknowns) > 0 && !s.Job.Placeholders():
		source.Status = NeedsValues
	case outcome.Diagnostics.HasErrors():
		source.Status = Failed
	case len(end.Objects)+len(end.Deletions) > 0:
		source.Status = s.wholeOrPartial(source)
		return true
	case noHosts != nil && source.earlier && s.Index.HasFilesOf(source.Name):
		// An inventory that was forgotten must not pass for a playbook that yields nothing any more.
		source.Status = Failed
		noHosts.Severity = render.Error
	case len(end.NotRendered) > 0:
		source.Status = Partial
		source.idle = noHosts != nil
		return source.Sure || source.Kind.Language() == sniff.Ansible ||
			slices.ContainsFunc(outcome.Used, s.search.Relevant)
	case noHosts != nil:
		source.Status = Unused
		source.Reason = noHostsReason
		source.idle = true
		return source.Sure
	case len(end.LeftOut)+len(end.HandedOver) > 0 && (source.Sure || len(end.LeftOut) > 0):
		source.Status = Converted
		return source.Sure || slices.ContainsFunc(outcome.Used, s.search.Relevant)
	default:
		source.Status = Unused
		source.Reason = "it yields no object with these values"
		source.idle = source.Kind == load.Role
		return source.Sure
	}
	return source.Sure || slices.ContainsFunc(outcome.Used, s.search.Relevant)
}

// hasUnreachedSteps reports whether a playbook or role that has yielded nothing could change a cluster all the same:
// after the place where it stops, or with other values.
func (s *Scan) hasUnreachedSteps(source *Source) bool {
	if source.Kind != load.Playbook && source.Kind != load.Role {
		return false
	}
	isChange := func(step cluster.Step) bool {
		_, isPremise := step.Action.(cluster.Premise)
		return !isPremise
	}
	source.Sure = slices.ContainsFunc(source.Outcome.Steps, isChange) ||
		s.Session.MayChangeCluster(source.Path) ||
		source.Status == Failed && slices.ContainsFunc(source.Calls, s.Session.MayChangeCluster)
	return source.Sure
}

func (s *Scan) wholeOrPartial(source *Source) Status {
	end := source.Outcome.End
	withholdsUnasked := s.Session.Withholds && s.Job.Secrets != project.OmitSecrets
	if len(end.NotRendered) > 0 || withholdsUnasked && slices.ContainsFunc(end.Objects, s.Withholds) {
		return Partial
	}
	return Converted
}

// Withholds reports whether the job's folder gets neither an object nor an ExternalSecret in its place.
func (s *Scan) Withholds(object *manifest.Object) bool {
	if s.Job.Secrets == project.WriteSecrets || !secret.Holds(object.Root) {
		return false
	}
	return s.Job.Secrets != project.ExternalSecrets || gitops.External(object, "") == nil
}

// IsWhole reports whether a rendered source's objects are all that it makes, apart from the steps that are left out.
func (source *Source) IsWhole() bool {
	outcome := source.Outcome
	decidesUnknown := slices.ContainsFunc(outcome.Unknowns, func(use render.Unknown) bool { return !use.Printed })
	return len(outcome.End.NotRendered) == 0 && outcome.FirstWithCode(render.CodeNoHosts) == nil && !decidesUnknown
}

func (s *Scan) count(source *Source) {
	s.Sources = append(s.Sources, source)
	if source.Status == NeedsValues || source.Status == Failed {
		s.unanswered[source.Name] = true
	}
	for _, path := range source.Calls {
		if source.idle {
			s.calledByIdle[path] = true
		} else if s.calledBy[path] == nil {
			s.calledBy[path] = source
		}
	}
	if source.idle && source.Kind == load.Playbook {
		for _, path := range source.Outcome.Used {
			s.readByIdle[path] = true
		}
	}
	for part := range source.parts() {
		s.takenBy[part] = append(s.takenBy[part], source)
	}
}

// parts returns the files that a source has read, with the roles and modules that they belong to. An idle source
// has none, so that its parts are tried on their own.
func (source *Source) parts() map[string]bool {
	if source.idle {
		return nil
	}
	isModule := source.Kind.Language() == sniff.Terraform
	parts := map[string]bool{source.Path: true}
	for _, path := range source.Outcome.Used {
		parts[path] = true
		if isModule && sniff.ByName(path) == sniff.Terraform {
			parts[filepath.Dir(path)] = true
		}
		if at := strings.LastIndex(filepath.ToSlash(path), "/tasks/"); at >= 0 && !isModule {
			parts[path[:at]] = true
		}
	}
	return parts
}
