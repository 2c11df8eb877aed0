package scan

import (
	"cmp"
	"path/filepath"

	"github.com/kubeplain/kubeplain/converter/internal/overlay"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/render"
)

// overlayIndex moves a job that has overlays, or is to get them, to the folder of its own, and returns its index.
// For any other job it returns nil.
func overlayIndex(job *project.Job) (*tree.Index, error) {
	refuse := func(hint, format string, args ...any) error {
		return render.Errorf(render.Range{}, project.CodeUsage, format, args...).WithHint("%s", hint)
	}
	if job.TargetOut == "" {
		switch {
		case job.Layout != project.Overlays:
		case job.Target == "":
			return nil, refuse("give a target `environments` in "+project.ConfigName,
				"the layout overlays needs environments")
		case job.Environment != "":
			return nil, refuse("give the target one `out`", "%s has a folder of its own, so it cannot share a base",
				job.Name())
		default:
			job.Layout = project.FilePerObject
		}
		return nil, nil
	}
	whole, err := tree.ReadIndex(job.TargetOut)
	if err != nil {
		return nil, err
	}
	out := job.DisplayPath(job.TargetOut)
	hasOverlays := whole.Layout == project.Overlays
	const elsewhere = "name another folder, or move this one away"
	switch wantsOverlays := job.Layout == project.Overlays; {
	case !hasOverlays && !wantsOverlays:
		return nil, nil
	case !hasOverlays && len(whole.Files) > 0:
		return nil, refuse(elsewhere, "%s has the layout %s, and no environments", out, whole.Layout)
	case hasOverlays && cmp.Or(job.Layout, project.Overlays) != project.Overlays:
		return nil, refuse(elsewhere, "%s has overlays, which are not turned back into copies", out)
	case hasOverlays && whole.Target != job.Target && !job.Force:
		return nil, refuse(elsewhere+"; if it is renamed, pass --force", "%s has the overlays of the target %s", out,
			whole.Target)
	}
	job.Layout = project.Overlays
	job.Out = filepath.Join(job.TargetOut, overlay.Folder(job.Environment))
	if whole.Environments[job.Environment] != nil {
		return whole.Environment(job.Environment), nil
	}
	dir := filepath.Join(job.TargetOut, job.Environment)
	copies, err := tree.ReadIndex(dir)
	if err != nil || len(copies.Files) == 0 {
		return whole.Environment(job.Environment), err
	}
	return whole.Adopt(copies, dir), nil
}
