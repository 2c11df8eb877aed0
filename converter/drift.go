package converter

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// drift compares, by meaning, the manifests in the job's folder with those of a plan.
func (v *survey) drift(plan *tree.Plan) (*report.Comparison, render.Diagnostics) {
	var folder *session
	var committed []*manifest.Object
	var problems render.Diagnostics
	if _, err := os.Stat(v.job.out); !errors.Is(err, fs.ErrNotExist) {
		options := Options{Dir: v.options.Dir, Root: v.rootOfOutput(), LimitFactor: v.options.LimitFactor, TimeLimit: v.options.TimeLimit}
		if folder, problems = openSession(v.ctx, nil, options, nil); folder == nil {
			return nil, problems
		}
		defer folder.close()
		if committed, problems = folder.committed(v.job.out, plan); problems.HasErrors() {
			return nil, problems
		}
	}
	options, _ := v.job.compare.parse() // checked before any work
	options.CRDs, options.Secrets = v.crds, v.secrets
	result := diff.Compare(committed, plan.Objects, options)
	// Where objects have come or gone, their listings would only say so again.
	if len(result.Objects) == 0 && len(v.index.Files) > 0 && folder != nil {
		var ignored map[string]bool
		if result.Same < max(len(committed), len(plan.Objects)) {
			ignored = v.ignoredEntries(plan, committed, options.LeavesOut)
		}
		onDisk, planned := v.kustomizations(folder, plan, ignored)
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
	return &report.Comparison{Result: result, Left: v.job.spell(v.job.out), Right: "the sources"}, problems
}

// rootOfOutput returns the sources' root that holds the job's folder. A folder elsewhere is its own root, since the
// sources are not to read it there.
func (v *survey) rootOfOutput() string {
	for _, root := range v.roots {
		if under([]string{root}, v.job.out) && !leadsOut([]string{root}, v.job.out) {
			return root
		}
	}
	return v.job.out
}

// ignoredEntries tells for the files and folders on either side whether they lead to no object that is compared.
func (v *survey) ignoredEntries(plan *tree.Plan, committed []*manifest.Object, leavesOut func(*manifest.Object) bool) map[string]bool {
	ignored := map[string]bool{}
	mark := func(path string, leftOut bool) {
		for ; len(path) > len(v.job.out); path = filepath.Dir(path) {
			soFar, seen := ignored[path]
			ignored[path] = leftOut && (soFar || !seen)
		}
	}
	for _, file := range plan.Files {
		mark(filepath.Join(v.job.out, file.Path), !file.Stays())
	}
	for _, object := range committed {
		mark(filepath.FromSlash(object.Origin.File), leavesOut(object))
	}
	return ignored
}

// kustomizations returns the plan's and those on disk as objects that have their folder's name, since they decide
// what is applied. One that cannot be read counts as absent.
func (v *survey) kustomizations(folder *session, plan *tree.Plan, ignored map[string]bool) (onDisk, planned []*manifest.Object) {
	for _, file := range plan.Files {
		path := filepath.Join(v.job.out, file.Path)
		dir := filepath.Dir(path)
		if file.Source != "" || ignored[dir] {
			continue
		}
		read := func(text string) []*manifest.Object {
			document := &rendered.Document{Text: text}
			document.Lines.Copy(1, path, 1)
			objects, _ := manifest.Read(budget.New(v.ctx, v.limits), document)
			for _, object := range objects {
				object.Root.Set("metadata", manifest.NewMap(manifest.Field{Key: "name", Value: manifest.NewString(v.job.spell(dir))}))
				if resources := object.Root.Get("resources"); resources != nil {
					resources.Items = slices.DeleteFunc(resources.Items, func(item *manifest.Node) bool { return ignored[filepath.Join(dir, item.Text)] })
				}
			}
			return objects
		}
		text, _ := folder.files.ReadText(path)
		onDisk, planned = append(onDisk, read(text)...), append(planned, read(file.Content())...)
	}
	return onDisk, planned
}

// committed reads a converted folder, without the files of the sources that the plan has no answer for.
func (s *session) committed(dir string, plan *tree.Plan) ([]*manifest.Object, render.Diagnostics) {
	// Objects that repeat are paired in order, so files are read in the order in which the plan made them.
	staying, rank := map[string]bool{}, map[string]int{}
	for _, file := range plan.Files {
		path := filepath.Join(dir, file.Path)
		staying[path], rank[path] = file.Stays(), file.Rank()-len(plan.Files)-1
	}
	inputs, problems := s.expand([]string{dir}, Manifests)
	// Listings are compared with the plan's, which leave some files out too.
	problems = slices.DeleteFunc(problems, func(d render.Diagnostic) bool { return d.Code == codeUnlisted })
	inputs = slices.DeleteFunc(inputs, func(in input) bool { return staying[in.path] })
	slices.SortStableFunc(inputs, func(a, b input) int { return rank[a.path] - rank[b.path] })
	outcomes := s.loadAll(inputs, s.load)
	return objectsOf(outcomes), s.quote(append(problems, s.gather(outcomes)...))
}
