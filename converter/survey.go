package converter

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/kubeplain/kubeplain/converter/internal/discover"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/parallel"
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
	// takenBy has the sources that each file, role or module is a part of, or is.
	takenBy map[string][]*source
	// namedBy has the source that is meant to run each playbook, role or module, but has not got to it.
	namedBy map[string]*source
	// namedInVain has those that an idle source names.
	namedInVain map[string]bool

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
	s, problems := openSession(ctx, j.sources, j.options, nil)
	if s == nil {
		return nil, j.respell(problems)
	}
	v := &survey{
		session: s, job: j, index: index, passedOver: map[string]bool{},
		takenBy: map[string][]*source{}, namedBy: map[string]*source{}, namedInVain: map[string]bool{},
	}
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
	return v, slices.Concat(problems, v.warnOfLoners(), v.warnOfUnlisted(), v.warnOfHiddenSources())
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
	if leadsOut(append(findRoots(j.options.Dir, j.sources, &j.options), cmp.Or(workTree(j.caller), j.caller)), j.out) {
		return nil, render.Diagnostics{*render.Errorf(render.Range{}, render.CodeFile, "a link leads the folder %s out of the root", j.spell(j.out)).
			WithHint("if that is meant, name the folder that it leads to")}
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

// warnOfHiddenSources says so if the folder for the output, which is not searched, has files of other origin.
func (v *survey) warnOfHiddenSources() render.Diagnostics {
	if v.job.out == "" || len(v.index.Files) > 0 || !under(v.job.sources, v.job.out) {
		return nil
	}
	if entries, _ := v.files.ReadDir(v.job.out); len(entries) == 0 {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Warning, Code: codeUsage, Range: render.Range{File: v.job.out},
		Message: "this folder has files that no run wrote, and a folder for output is never searched for sources",
		Hint:    "if they are sources, choose another folder for the output",
	}}
}

func (v *survey) warnOfUnlisted() render.Diagnostics {
	var unlisted []string
	for _, s := range v.sources {
		if s.status == report.Converted && s.Kind == discover.Manifest && !s.named && v.search.Kustomizations.Omit(s.Path) {
			unlisted = append(unlisted, v.job.spell(s.Path))
		}
	}
	return warnOfUnlisted(unlisted)
}

// tell makes the survey's messages fit for the caller.
func (v *survey) tell(diagnostics render.Diagnostics) render.Diagnostics {
	return v.job.respell(v.finish(diagnostics))
}

func (v *survey) round(candidates []*source) render.Diagnostics {
	open := slices.DeleteFunc(slices.Clone(candidates), v.settleUnrendered)
	v.advance(len(candidates)-len(open), 0)
	parallel.Each(len(open), func(i int) bool {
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
		for _, part := range slices.AppendSeq(slices.Clone(s.Calls), maps.Keys(s.parts())) {
			if part != s.Path {
				readers[part]++
			}
		}
	}
	slices.SortStableFunc(open, func(a, b *source) int {
		return cmp.Or(min(readers[a.Path], 1)-min(readers[b.Path], 1), len(b.Calls)-len(a.Calls), len(b.outcome.used)-len(a.outcome.used))
	})
	for _, s := range open {
		if !v.settleUnrendered(s) {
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

// having returns the sources of one status.
func (v *survey) having(status report.Status) []*source {
	return slices.DeleteFunc(slices.Clone(v.sources), func(s *source) bool { return s.status != status })
}
