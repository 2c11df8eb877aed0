package converter

import (
	"context"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/scan"
	"github.com/kubeplain/kubeplain/converter/internal/varsfile"
	"github.com/kubeplain/kubeplain/render"
)

// Vars returns a commented variables file with everything that the sources still need. Once it is filled in, it
// works as one of [Options].VarFiles. A folder that is neither module nor role is searched as by [Convert].
//
// It goes on past a source that fails, so there may be errors beside a text.
func Vars(ctx context.Context, paths []string, options SearchOptions) (string, render.Diagnostics) {
	options.Missing = MissingError
	jobs, problems := project.Request{SearchOptions: options, Paths: paths}.Jobs()
	if problems.HasErrors() {
		return "", problems
	}
	for _, job := range jobs {
		job.Out = ""
		job.NoArguments = true
	}
	scans, messages := scan.All(ctx, jobs)
	defer scan.CloseAll(scans)
	var unknowns, unsetEnv []render.Unknown
	for i, s := range scans {
		if s == nil {
			continue
		}
		missing, unset, stops := s.Needs()
		unknowns = append(unknowns, missing...)
		unsetEnv = append(unsetEnv, unset...)
		messages[i] = s.Session.Finalize(slices.Concat(messages[i], stops))
	}
	scan.NoteSharedAddresses(unknowns, scans)
	diagnostics := append(project.MergeJobs(messages, jobs), scan.UnusedFlags(scans)...)
	if diagnostics.HasErrors() && len(unknowns) == 0 {
		return "", diagnostics
	}
	return varsfile.Write(unknowns, unsetEnv), diagnostics
}
