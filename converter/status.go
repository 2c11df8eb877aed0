package converter

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/discover"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/render"
)

const codeAlone = "rendered-alone"

// settleUnrendered reports whether a candidate is no source of its own, and accounts for it if so. What its owner
// has switched off, or has not got to, must not be rendered with values that the owner would not give it.
func (v *survey) settleUnrendered(s *source) bool {
	whole, owner := v.firstTaker(s.Path), cmp.Or(v.namedBy[s.Path], v.firstTaker(s.Owner), v.namedBy[s.Owner])
	switch {
	case s.named:
		return false
	case whole != nil && whole.Path != s.Path:
		v.settleRead(s)
		return true
	case s.Kind == discover.Foreign:
		s.status = report.Outside
	case s.OwnerKind == discover.Module:
		s.status, s.Reason = report.Unused, v.describe(discover.Module, s.Owner)+" names it, but makes no object of it with these values"
	case owner == nil || owner.outcome.wentPastFailure():
		return false
	case owner.status == report.NeedsValues || owner.status == report.Failed:
		s.status, s.Reason = report.Unused, "not reached so far, because "+v.describe(owner.Kind, owner.Path)+" stops early"
		v.passedOver[s.name] = true
	default:
		s.status, s.Reason = report.Unused, v.describe(owner.Kind, owner.Path)+" does not reach it with these values"
	}
	if s.outcome = nil; s.Sure {
		v.sources = append(v.sources, s)
	}
	return true
}

func (v *survey) firstTaker(path string) *source {
	if takers := v.takenBy[path]; takers != nil {
		return takers[0]
	}
	return nil
}

// judge gives a rendered candidate its status, and reports whether it is a source at all.
func (v *survey) judge(s *source) bool {
	out, explanation := s.outcome, s.Reason
	s.Kind, s.Reason = sourceKind(out.input), ""
	notRendered, noHosts := out.firstWithCode(render.CodeNotRendered), out.firstWithCode(render.CodeNoHosts)
	switch {
	case out.diagnostics.HasErrors() && explanation != "" && !out.hitLimit():
		s.status, s.Reason = report.Outside, explanation
	case len(out.unknowns) > 0 && !v.options.placeholders():
		s.status = report.NeedsValues
	case out.diagnostics.HasErrors():
		s.status = report.Failed
	case len(out.objects) > 0:
		s.status = report.Converted
		return true
	case noHosts != nil && s.earlier:
		// An inventory that was forgotten must not pass for a playbook that yields nothing any more.
		s.status, noHosts.Severity = report.Failed, render.Error
	case noHosts != nil:
		s.status, s.Reason, s.idle = report.Unused, "no host matches its plays; give an inventory with -i", true
		return s.Sure
	case notRendered != nil:
		s.status, s.Reason = report.Outside, notRendered.Message
	default:
		s.status, s.Reason, s.idle = report.Unused, "it yields no object with these values", s.Kind == discover.Role
		return s.Sure
	}
	return s.Sure || slices.ContainsFunc(out.used, v.search.Relevant)
}

func (v *survey) count(s *source) {
	v.sources = append(v.sources, s)
	if s.status == report.NeedsValues || s.status == report.Failed {
		v.passedOver[s.name] = true
	}
	for _, path := range s.Calls {
		if s.idle {
			v.namedInVain[path] = true
		} else {
			v.namedBy[path] = cmp.Or(v.namedBy[path], s)
		}
	}
	for part := range s.parts() {
		v.takenBy[part] = append(v.takenBy[part], s)
	}
}

// parts returns the files that a source has read, with the roles and modules that they belong to. An idle source
// has none, so that its parts are tried on their own.
func (s *source) parts() map[string]bool {
	if s.idle {
		return nil
	}
	parts := map[string]bool{s.Path: true}
	for _, path := range s.outcome.used {
		parts[path] = true
		if s.Kind == discover.Module && sniff.ByName(path) == sniff.Terraform {
			parts[filepath.Dir(path)] = true
		}
		if at := strings.LastIndex(filepath.ToSlash(path), "/tasks/"); at >= 0 && s.Kind != discover.Module {
			parts[path[:at]] = true
		}
	}
	return parts
}

// warnOfLoners names the roles and templates that were rendered without what would run them.
func (v *survey) warnOfLoners() render.Diagnostics {
	var loners []string
	for _, s := range v.having(report.Converted) {
		if !s.named && (v.namedInVain[s.Path] || s.Owner != "") {
			loners = append(loners, v.job.spell(s.Path))
		}
	}
	if loners == nil {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Warning, Code: codeAlone,
		Message: "rendered on their own, without the conditions and variables of the playbook or role that has them: " + some(loners),
		Hint:    "for what a real run yields, give its inventory with -i, and the values that switch those roles on",
	}}
}
