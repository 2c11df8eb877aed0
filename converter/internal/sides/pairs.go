package sides

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/render"
)

// pair is the jobs of each side that are compared with each other.
type pair struct {
	// name is that of the target and environment. It is empty unless there are several pairs.
	name string
	jobs [2][]*project.Job
}

// pairUp pairs two configured sides by target and environment. Any other sides make one pair.
func pairUp(sides [2]*openSide) ([]pair, render.Diagnostics) {
	left := sides[0].jobs
	right := sides[1].jobs
	shareOneRun(slices.Concat(left, right))
	if !sides[0].isConfigured() || !sides[1].isConfigured() {
		problems := slices.Concat(
			project.OneEnvironment(left),
			project.OneEnvironment(right),
			oneNamespace(left),
			oneNamespace(right),
		)
		return []pair{{jobs: [2][]*project.Job{left, right}}}, problems
	}
	nameOf := (*project.Job).Name
	if !slices.Equal(sides[0].Options.Environments, sides[1].Options.Environments) {
		if len(sides[0].Options.Environments) != 1 || len(sides[1].Options.Environments) != 1 {
			return nil, project.Usage(
				"name one environment for each side, with --left-environment and --right-environment",
			)
		}
		nameOf = func(job *project.Job) string { return job.Target }
	}
	byName := map[string][2][]*project.Job{}
	for i, side := range sides {
		for _, job := range side.jobs {
			jobs := byName[nameOf(job)]
			jobs[i] = append(jobs[i], job)
			byName[nameOf(job)] = jobs
		}
	}
	var pairs []pair
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		pairs = append(pairs, pair{name: name, jobs: byName[name]})
	}
	if len(pairs) == 1 {
		pairs[0].name = ""
	}
	return pairs, nil
}

// shareOneRun lets the jobs read each stream once, and spell their positions from the same folder.
func shareOneRun(jobs []*project.Job) {
	configured := slices.IndexFunc(jobs, func(job *project.Job) bool { return job.Target != "" })
	for _, job := range jobs {
		job.Streams = jobs[0].Streams
		if configured >= 0 && job.Target == "" {
			job.Dir = jobs[configured].Dir
		}
	}
}

// oneNamespace finds targets that cannot be compared together, since each puts objects with no namespace elsewhere.
func oneNamespace(jobs []*project.Job) render.Diagnostics {
	for _, job := range jobs {
		if job.Namespace != jobs[0].Namespace {
			const message = "the targets %s and %s differ in their namespace; choose one with --target"
			return project.Usage(message, jobs[0].Name(), job.Name())
		}
	}
	return nil
}

// options adds the configuration's to the caller's. Between two configured sides only the rules that both have leave
// something out, so that neither can hide its own change.
func (p pair) options(callers project.CompareOptions) project.CompareOptions {
	var rules [][]string
	for _, jobs := range p.jobs {
		if len(jobs) == 0 || jobs[0].Target == "" {
			continue
		}
		callers.Namespace = cmp.Or(callers.Namespace, jobs[0].Namespace)
		for _, job := range jobs {
			rules = append(rules, job.Ignore)
		}
	}
	callers.Ignore = slices.Clone(callers.Ignore)
	for _, rule := range slices.Concat(rules...) {
		lacksIt := func(others []string) bool { return !slices.Contains(others, rule) }
		if !slices.ContainsFunc(rules, lacksIt) && lacksIt(callers.Ignore) {
			callers.Ignore = append(callers.Ignore, rule)
		}
	}
	return callers
}

func (p pair) displayPath(path string) string {
	return slices.Concat(p.jobs[0], p.jobs[1])[0].DisplayPath(path)
}

// labelled says of each error which of several pairs it is about.
func (p pair) labelled(diagnostics render.Diagnostics) render.Diagnostics {
	for i, d := range diagnostics {
		if p.name != "" && d.Severity == render.Error {
			diagnostics[i].Notes = append(slices.Clip(d.Notes), render.Note{Message: "for the target " + p.name})
		}
	}
	return diagnostics
}
