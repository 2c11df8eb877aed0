package converter

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/manifest"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/render"
)

// drift compares, by meaning, the manifests in the job's folder with those of a plan.
func (v *survey) drift(plan *tree.Plan) (*report.Comparison, render.Diagnostics) {
	committed, problems := v.committed(plan)
	if problems.HasErrors() {
		return nil, problems
	}
	options, _ := v.job.compare.parse() // checked before any work
	options.CRDs, options.Secrets = v.crds, v.secrets
	result := diff.Compare(committed, plan.Objects, options)
	// Where objects have come or gone, their listings would only say so again.
	if len(result.Objects) == 0 && len(v.index.Files) > 0 {
		onDisk, planned := v.kustomizations(plan)
		result.Objects = diff.Compare(onDisk, planned, options).Objects
	}
	respell := func(sides ...*diff.Side) {
		for _, side := range sides {
			side.Range.File = v.job.spell(side.Range.File)
		}
	}
	for i := range result.Objects {
		object := &result.Objects[i]
		respell(&object.Left, &object.Right)
		for k := range object.Changes {
			respell(&object.Changes[k].Left, &object.Changes[k].Right)
		}
	}
	return &report.Comparison{Result: result, Left: v.job.spell(v.job.out), Right: "the sources"}, append(problems, result.Diagnostics...)
}

// kustomizations returns the plan's and those on disk as objects that have their folder's name, since they decide
// what is applied. One that cannot be read counts as absent.
func (v *survey) kustomizations(plan *tree.Plan) (onDisk, planned []*manifest.Object) {
	for _, file := range plan.Files {
		if file.Source != "" {
			continue
		}
		path := filepath.Join(v.job.out, file.Path)
		read := func(text string) []*manifest.Object {
			document := &render.Document{Text: text}
			document.Lines.Copy(1, path, 1)
			objects, _ := manifest.Read(render.NewBudget(v.ctx, v.limits), document)
			for _, object := range objects {
				object.Root.Set("metadata", manifest.NewMap(manifest.Field{Key: "name", Value: manifest.NewString(v.job.spell(filepath.Dir(path)))}))
			}
			return objects
		}
		text, _ := v.readNamed(path)
		onDisk, planned = append(onDisk, read(text)...), append(planned, read(file.Content())...)
	}
	return onDisk, planned
}

// committed reads the job's folder, without the files of the sources that this run has no answer for.
func (v *survey) committed(plan *tree.Plan) ([]*manifest.Object, render.Diagnostics) {
	reader := v.session
	if !v.options.untrusted[v.job.out] && !v.files.IsDir(v.job.out) {
		// The caller's folder may lie outside the root, and an update may have made it just now.
		if _, err := os.Stat(v.job.out); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		var problems render.Diagnostics
		if reader, problems = openSession(v.ctx, nil, Options{Dir: v.options.Dir, Root: v.job.out, LimitFactor: v.options.LimitFactor}, nil); reader == nil {
			return nil, problems
		}
		defer reader.close()
	}
	if _, err := reader.files.Stat(v.job.out); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	// Objects that repeat are paired in order, so files are read in the order in which the plan made them.
	staying, rank := map[string]bool{}, map[string]int{}
	for _, file := range plan.Files {
		path := filepath.Join(v.job.out, file.Path)
		staying[path], rank[path] = file.Stays(), file.Rank()-len(plan.Files)-1
	}
	inputs, problems := reader.expand([]string{v.job.out}, Manifests)
	inputs = slices.DeleteFunc(inputs, func(in input) bool { return staying[in.path] })
	slices.SortStableFunc(inputs, func(a, b input) int { return rank[a.path] - rank[b.path] })
	outcomes := reader.loadAll(inputs, reader.load)
	return objectsOf(outcomes), append(problems, reader.gather(outcomes)...)
}
