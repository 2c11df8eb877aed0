package converter

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/converter/internal/discover"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/render"
)

// survey is a job's sources, each rendered and counted once.
type survey struct {
	*session
	job    *job
	index  *tree.Index
	search *discover.Search
	// sources are in order of name.
	sources []*source
	// passedOver has the names of the sources that were filtered out, or that gave no whole answer.
	passedOver map[string]bool
	// takenBy has the source that each file, role or module is a part of, or is.
	takenBy map[string]*source

	progress    sync.Mutex
	done, total int
	size        int64
}

// survey renders the job's sources. Unless the result is nil, close it after use.
func (j *job) survey(ctx context.Context) (*survey, render.Diagnostics) {
	index, problems := j.readIndex()
	if problems != nil {
		return nil, problems
	}
	s, problems := j.open(ctx)
	if s == nil {
		return nil, problems
	}
	v := &survey{session: s, job: j, index: index, passedOver: map[string]bool{}, takenBy: map[string]*source{}}
	candidates, problems := v.candidates()
	v.total = len(candidates)
	// A source can only be a part of one of its own round, or of an earlier round.
	for _, round := range [][]discover.Kind{{discover.Playbook, discover.Module}, {discover.Role}, {discover.Template}, {discover.Manifest, discover.Foreign}} {
		if problems.HasErrors() {
			break
		}
		problems = append(problems, v.round(slices.DeleteFunc(slices.Clone(candidates), func(c *source) bool { return !slices.Contains(round, c.Kind) }))...)
	}
	if problems.HasErrors() {
		defer s.close()
		return nil, v.tell(problems)
	}
	slices.SortStableFunc(v.sources, func(a, b *source) int { return cmp.Compare(a.name, b.name) })
	return v, problems
}

func (j *job) readIndex() (*tree.Index, render.Diagnostics) {
	if j.out == "" {
		return &tree.Index{}, nil
	}
	for _, path := range j.sources {
		if under([]string{resolved(j.out)}, resolved(path)) {
			return nil, usage("the folder %s holds the source %s; choose a folder of its own for the output", j.spell(j.out), j.spell(path))
		}
	}
	index, err := tree.ReadIndex(j.out)
	if err != nil {
		return nil, j.respell(failure(err, ""))
	}
	j.settings = tree.Settings{Layout: cmp.Or(j.settings.Layout, index.Layout), Secrets: cmp.Or(j.settings.Secrets, index.Secrets)}
	if err := j.settings.Check(); err != nil {
		return nil, usage("%v", err)
	}
	return index, nil
}

// tell makes the survey's messages fit for the caller.
func (v *survey) tell(diagnostics render.Diagnostics) render.Diagnostics {
	return v.job.respell(v.finish(diagnostics))
}

func (v *survey) round(candidates []*source) render.Diagnostics {
	open := slices.DeleteFunc(slices.Clone(candidates), v.settleUnrendered)
	v.advance(len(candidates)-len(open), 0)
	inParallel(len(open), func(i int) bool {
		open[i].outcome = guarded(open[i].input, v.load)
		return v.advance(1, open[i].outcome.size()) && v.ctx.Err() == nil
	})
	if err := v.ctx.Err(); err != nil {
		return usage("stopped: %v", err)
	}
	if v.size > v.limits.Memory {
		return render.Diagnostics{v.tooMuchOutput(&outcome{})}
	}
	open = slices.DeleteFunc(open, func(s *source) bool { return !v.judge(s) })
	// Those that no other reads come first. The rest count only if what reads them does not.
	readers := map[string]int{}
	for _, s := range open {
		for part := range s.parts() {
			if part != s.Path {
				readers[part]++
			}
		}
	}
	slices.SortStableFunc(open, func(a, b *source) int {
		return cmp.Or(min(readers[a.Path], 1)-min(readers[b.Path], 1), len(b.outcome.used)-len(a.outcome.used))
	})
	for _, s := range open {
		if !v.isPart(s) {
			v.count(s)
		}
	}
	return nil
}

// advance counts candidates as dealt with, and reports whether there is memory for more.
func (v *survey) advance(candidates int, size int64) bool {
	v.progress.Lock()
	defer v.progress.Unlock()
	if v.done += candidates; v.job.progress != nil && candidates > 0 {
		v.job.progress(v.done, v.total)
	}
	v.size += size
	return v.size <= v.limits.Memory
}

func (v *survey) isPart(s *source) bool {
	whole := v.takenBy[s.Path]
	return !s.named && whole != nil && whole.Path != s.Path
}

// settleUnrendered reports whether a candidate needs no rendering, and accounts for it if so.
func (v *survey) settleUnrendered(s *source) bool {
	owner := v.takenBy[s.Owner]
	switch {
	case v.isPart(s):
		return true
	case s.Kind == discover.Foreign:
		s.status = report.Outside
	case s.OwnerKind == discover.Module:
		s.status, s.Reason = report.Unused, "the module "+v.job.spell(s.Owner)+" names it, but makes no object of it with these values"
	case owner != nil && owner.status == report.NeedsValues && !owner.outcome.wentPastFailure():
		s.status, s.Reason = report.Unused, "not reached so far, because "+v.job.spell(owner.Path)+" needs values"
	case owner != nil && owner.status != report.Failed && !owner.outcome.wentPastFailure():
		s.status, s.Reason = report.Unused, "the role "+v.job.spell(s.Owner)+" does not reach it with these values"
	default:
		return false
	}
	if s.Sure {
		v.sources = append(v.sources, s)
	}
	return true
}

// judge gives a rendered candidate its status, and reports whether it is a source at all.
func (v *survey) judge(s *source) bool {
	out, explanation := s.outcome, s.Reason
	s.Kind, s.Reason = sourceKind(out.input), ""
	notRendered := slices.IndexFunc(out.diagnostics, func(d render.Diagnostic) bool { return d.Code == render.CodeNotRendered })
	switch {
	case out.diagnostics.HasErrors() && explanation != "":
		s.status, s.Reason = report.Outside, explanation
	case len(out.unknowns) > 0 && !v.options.placeholders():
		s.status = report.NeedsValues
	case out.diagnostics.HasErrors():
		s.status = report.Failed
	case len(out.objects) > 0:
		s.status = report.Converted
		return true
	case notRendered >= 0:
		s.status, s.Reason = report.Outside, out.diagnostics[notRendered].Message
	default:
		s.status, s.Reason = report.Unused, "it yields no object with these values"
		return s.Sure
	}
	return s.Sure || slices.ContainsFunc(out.used, v.search.Relevant)
}

func (v *survey) count(s *source) {
	v.sources = append(v.sources, s)
	if s.status == report.NeedsValues || s.status == report.Failed {
		v.passedOver[s.name] = true
	}
	for part := range s.parts() {
		if v.takenBy[part] == nil {
			v.takenBy[part] = s
		}
	}
}

// parts returns the files that a source has read, with the roles and modules that they belong to. A source that
// ends with nothing to show has none, so that its parts are tried on their own.
func (s *source) parts() map[string]bool {
	if s.status == report.Unused || s.status == report.Outside && s.Kind != discover.Module {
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

// having returns the sources of one status.
func (v *survey) having(status report.Status) []*source {
	return slices.DeleteFunc(slices.Clone(v.sources), func(s *source) bool { return s.status != status })
}
