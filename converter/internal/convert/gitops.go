package convert

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/gitops"
	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// gitOpsSuffix names the folder of the Applications or Kustomizations. It lies beside the one that they apply, so
// that they never apply or prune themselves.
const gitOpsSuffix = "-gitops"

func (f *Folder) gitOpsFolder() string {
	job := f.Scan.Job
	if f.overlays != nil {
		return filepath.Join(job.TargetOut, job.Environment) + gitOpsSuffix
	}
	return job.Out + gitOpsSuffix
}

// appliedFolders returns what a controller is to apply: the folder itself, or one folder per cluster.
func (f *Folder) appliedFolders() []gitops.Folder {
	job := f.Scan.Job
	top := cmp.Or(project.WorkTree(job.Out), job.Caller)
	var folders []gitops.Folder
	for _, root := range f.plan.Roots() {
		path, _ := filepath.Rel(top, filepath.Join(job.Out, root.Path))
		folder := gitops.Folder{
			Name:      cmp.Or(job.Name(), filepath.Base(job.Out)) + "/" + root.Path,
			RepoURL:   job.RepoURL,
			Branch:    job.RepoBranch,
			Path:      filepath.ToSlash(path),
			Namespace: job.Namespace,
			Objects:   f.plan.Built(root),
		}
		if root.Path != "." { // the controller runs in the cluster of the top
			folder.Cluster = cmp.Or(root.Cluster, tree.DefaultCluster)
		}
		folders = append(folders, folder)
	}
	return folders
}

// planGitOps plans the folder of the objects that make a controller apply the converted one.
func (f *Folder) planGitOps() (*tree.Plan, error) {
	index, err := tree.ReadIndex(f.gitOpsFolder())
	if err != nil {
		return nil, err
	}
	source := tree.Source{Name: "--gitops " + string(f.Scan.Job.GitOps), Place: ".", Folder: true, Whole: true}
	for _, folder := range f.appliedFolders() {
		for _, object := range gitops.Sync(f.Scan.Job.GitOps, folder) {
			// Flux runs in the cluster that it applies to, and Argo CD in one for all.
			if f.Scan.Job.GitOps == project.Flux {
				object.Cluster = folder.Cluster
			}
			source.Objects = append(source.Objects, object)
		}
	}
	planner := tree.Planner{
		Settings:   tree.Settings{Layout: project.FilePerObject},
		Earlier:    index,
		Fate:       func(string) tree.Fate { return tree.Gone },
		StepFate:   func(string, string) tree.StepFate { return tree.Dropped },
		Namespaced: func(*manifest.Object) bool { return true },
		Read:       func(*tree.File) ([]*manifest.Object, bool) { return nil, true },
	}
	return planner.Lay([]tree.Source{source}), nil
}

// writeGitOps adds the changes of that folder to those of the converted one. A file that a person has edited, as to
// switch pruning on, stays as it is.
func (f *Folder) writeGitOps(mode tree.Mode, changes *tree.Changes) error {
	if f.Scan.Job.GitOps == "" {
		return nil
	}
	plan, err := f.planGitOps()
	if err != nil {
		return err
	}
	mode.Accepts = f.acceptsEdit
	more, err := plan.Apply(f.Scan.Session.Context(), f.gitOpsFolder(), mode)
	if err != nil {
		return err
	}
	relative, _ := filepath.Rel(f.Scan.Job.Out, f.gitOpsFolder()) // both are absolute
	beside := func(names []string) []string {
		for i, name := range names {
			names[i] = filepath.ToSlash(relative) + "/" + name
		}
		return names
	}
	changes.Written = append(changes.Written, beside(more.Written)...)
	changes.Removed = append(changes.Removed, beside(more.Removed)...)
	changes.Unchanged = append(changes.Unchanged, beside(more.Unchanged)...)
	changes.Blocked = append(changes.Blocked, beside(more.Blocked)...)
	changes.Spared = append(changes.Spared, beside(more.Spared)...)
	changes.Overwritten = append(changes.Overwritten, beside(more.Overwritten)...)
	return nil
}

func (f *Folder) acceptsEdit(planned *tree.File, edited string) bool {
	read := func(text string) *manifest.Node {
		objects, _ := manifest.Read(f.Scan.Session.NewBudget(), rendered.FromFile("", text)) // then it lacks all
		if len(objects) == 0 {
			return nil
		}
		return objects[0].Root
	}
	lacking := gitops.Lacking(read(planned.Content()), read(edited))
	for _, field := range lacking {
		f.gitOpsLacks = append(f.gitOpsLacks, field+" in "+planned.Path)
	}
	return lacking == nil
}

// gitOpsDrift names the files of that folder that an update would write or remove, if no edit were in the way.
func (f *Folder) gitOpsDrift() ([]diff.Object, error) {
	var changes tree.Changes
	if err := f.writeGitOps(tree.Mode{DryRun: true}, &changes); err != nil {
		return nil, err
	}
	var differences []diff.Object
	for _, name := range slices.Concat(changes.Written, changes.Removed, changes.Blocked, changes.Spared) {
		path := filepath.Join(f.Scan.Job.Out, name)
		side := diff.Side{Range: render.Range{File: path}}
		difference := diff.Object{Kind: "--gitops " + string(f.Scan.Job.GitOps), Name: f.Scan.Job.DisplayPath(path)}
		_, err := os.Lstat(path)
		switch {
		case slices.Contains(changes.Removed, name) || slices.Contains(changes.Spared, name):
			difference.Status = diff.Removed
			difference.Left = side
		case err != nil:
			difference.Status = diff.Added
			difference.Right = side
		default:
			difference.Status = diff.Changed
			difference.Changes = []diff.Change{{Status: diff.Changed, Path: "*", Left: side}}
		}
		differences = append(differences, difference)
	}
	return differences, nil
}

// droppedSettings words the apply settings of some objects that the folder does not carry over, with their steps.
func droppedSettings(tool project.GitOps, objects []*manifest.Object) []string {
	steps := map[string][]string{}
	for _, object := range objects {
		if object.Policy == nil {
			continue
		}
		names := object.Policy.Others
		if tool == "" {
			names = slices.Concat(object.Policy.Settings, names)
		}
		for _, name := range names {
			steps[name] = append(steps[name], object.Step)
		}
	}
	var dropped []string
	for _, name := range slices.Sorted(maps.Keys(steps)) {
		slices.Sort(steps[name])
		dropped = append(dropped, name+" ("+strings.TrimSpace(phrase.First(2, slices.Compact(steps[name])))+")")
	}
	return dropped
}
