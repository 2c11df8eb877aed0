package project

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
)

// FileError turns an error about a file into a list of one diagnostic. Only a limit's message lacks the file's name.
func FileError(err error, path string) render.Diagnostics {
	diagnostic := render.Diagnose(err, render.Range{}, render.CodeFile)
	if diagnostic.Code == render.CodeLimit && diagnostic.Range.File == "" {
		diagnostic.Range.File = path
	}
	return render.Diagnostics{diagnostic}
}

// messageKey is the same for two messages that say the same of the same place.
type messageKey struct {
	at      render.Range
	message string
	hint    string
}

func keyOf(d render.Diagnostic) messageKey { return messageKey{d.Range, d.Message, d.Hint} }

// Merge joins the messages of several runs, which may have read the same source, and keeps one of each.
func Merge(runs ...render.Diagnostics) render.Diagnostics {
	var merged render.Diagnostics
	seen := map[messageKey]bool{}
	for _, d := range slices.Concat(runs...) {
		if !seen[keyOf(d)] {
			seen[keyOf(d)] = true
			merged = append(merged, d)
		}
	}
	return merged
}

// MergeJobs merges the messages of each job. Where there are several jobs, a note names those that a message is about.
func MergeJobs(runs []render.Diagnostics, jobs []*Job) render.Diagnostics {
	merged := Merge(runs...)
	if len(jobs) < 2 {
		return merged
	}
	names := map[messageKey][]string{}
	for i, run := range runs {
		for _, d := range run {
			names[keyOf(d)] = append(names[keyOf(d)], jobs[i].Name())
		}
	}
	for i, d := range merged {
		about := slices.Compact(names[keyOf(d)])
		label := "for the target "
		if len(about) > 1 {
			label = "for the targets "
		}
		merged[i].Notes = append(slices.Clip(d.Notes), render.Note{Message: label + strings.Join(about, ", ")})
	}
	return merged
}

// Errors returns the messages of severity error.
func Errors(diagnostics render.Diagnostics) render.Diagnostics {
	return slices.DeleteFunc(
		slices.Clone(diagnostics),
		func(d render.Diagnostic) bool { return d.Severity != render.Error },
	)
}
