package converter

import (
	"context"

	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/varsfile"
	"github.com/kubeplain/kubeplain/render"
)

// Vars returns a commented variables file with everything that the sources still need. Once it is filled in, it
// works as one of [Options.VarFiles]. A folder that is neither module nor role is searched as by [Convert].
//
// In a search, a source that fails gives a warning, since what the others need is still of use.
func Vars(ctx context.Context, paths []string, options SearchOptions) (string, render.Diagnostics) {
	options.Missing = MissingError
	jobs, diagnostics := request{SearchOptions: options, paths: paths}.jobs()
	if diagnostics.HasErrors() {
		return "", diagnostics
	}
	var unknowns []render.Unknown
	messages := make([]render.Diagnostics, len(jobs))
	for i, j := range jobs {
		var more []render.Unknown
		more, messages[i] = j.unknowns(ctx)
		unknowns = append(unknowns, more...)
	}
	if diagnostics = append(diagnostics, mergeJobs(messages, jobs)...); diagnostics.HasErrors() {
		return "", diagnostics
	}
	return varsfile.Write(unknowns), diagnostics
}

func (j *job) unknowns(ctx context.Context) (unknowns []render.Unknown, diagnostics render.Diagnostics) {
	j.out = ""
	v, diagnostics := j.survey(ctx)
	if v == nil {
		return nil, diagnostics
	}
	defer v.close()
	for _, s := range append(v.having(report.NeedsValues), v.having(report.Failed)...) {
		for _, use := range s.outcome.unknowns {
			use.Range.File = j.spell(use.Range.File)
			use.Reason, use.Hint = v.secrets.Mask(use.Reason), v.secrets.Mask(use.Hint)
			unknowns = append(unknowns, use)
		}
		for _, d := range errorsOf(s.outcome.diagnostics) {
			if !s.named || s.status == report.NeedsValues {
				d.Severity, d.Message = render.Warning, j.spell(s.Path)+" may need more, because it stops here: "+d.Message
			}
			diagnostics = append(diagnostics, d)
		}
	}
	return unknowns, v.tell(diagnostics)
}
