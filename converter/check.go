package converter

import (
	"context"
	"io"
	"path/filepath"

	"github.com/kubeplain/kubeplain/converter/internal/kube"
	"github.com/kubeplain/kubeplain/converter/internal/manifest"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/render"
)

// ConfigName is the name of a repository's configuration file.
const ConfigName = "kubeplain.yaml"

// CheckOptions are the settings of [Check].
type CheckOptions struct {
	Options
}

// Findings is what [Check] found.
type Findings struct {
	report report.Findings
}

// Passed reports whether the server would take every object.
func (f *Findings) Passed() bool { return !f.report.Found.HasErrors() && f.report.Drifted() == 0 }

// Write prints the findings.
func (f *Findings) Write(w io.Writer, _ Format, color bool) error { return f.report.Text(w, color) }

// Check renders the paths and finds what the API server would refuse.
func Check(ctx context.Context, paths []string, options CheckOptions) (*Findings, render.Diagnostics) {
	s, problems := openSession(ctx, paths, options.Options, nil)
	if s == nil {
		return nil, problems
	}
	defer s.close()
	objects, diagnostics := s.objects(paths)
	diagnostics = append(diagnostics, s.upgrade(objects)...)
	findings := &Findings{report.Findings{Sources: paths, Objects: len(objects), FromRoot: filepath.ToSlash}}
	var others render.Diagnostics
	for _, d := range diagnostics {
		if d.Code == manifest.CodeDuplicateKey {
			d.Severity = render.Error
			findings.report.Found = append(findings.report.Found, d)
		} else {
			others = append(others, d)
		}
	}
	for _, d := range kube.NewCatalog(append(s.crds, objects...)).Validate(objects, s.version) {
		if d.Severity == render.Notice {
			others = append(others, d)
		} else {
			findings.report.Found = append(findings.report.Found, d)
		}
	}
	findings.report.Found = s.quote(findings.report.Found)
	return findings, s.finish(others)
}
