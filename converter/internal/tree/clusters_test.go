package tree

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/seeded"
)

func drawSources(t *rapid.T) (sources []Source) {
	for _, place := range []string{".", "a", "a/b", "east", "z/y"} {
		source := Source{Name: place, Place: place, Folder: true, OwnFolder: true, Whole: true}
		clusters := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"", "east", "west"}), 0, 2, rapid.ID)
		for _, name := range clusters.Draw(t, place) {
			object := newObject("ConfigMap", segment(place), "kubectl_manifest.a")
			object.Cluster = name
			source.Objects = append(source.Objects, object)
		}
		sources = append(sources, source)
	}
	return sources
}

func layAfter(earlier *Index, layout project.Layout, sources []Source) (*Plan, *Index) {
	p := planner(Settings{Layout: layout})
	p.Earlier = earlier
	p.Fate = func(string) Fate { return Gone }
	p.StepFate = func(string, string) StepFate { return Dropped }
	p.Read = func(*File) ([]*manifest.Object, bool) { return nil, true }
	plan := p.Lay(sources)
	index := plan.head()
	index.Version = indexVersion
	index.Files = plan.Files
	return plan, &index
}

func TestAFolderStaysWithItsCluster(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom([]project.Layout{project.FilePerObject, project.FilePerSource}).Draw(t, "layout")
		index := &Index{Version: indexVersion}
		var earlier []Root
		for range 3 {
			sources := drawSources(t)
			plan, next := layAfter(index, layout, sources)
			built := map[*File]bool{}
			for _, root := range plan.Roots() {
				for _, file := range root.files {
					built[file] = file.Cluster == root.Cluster
				}
				wasForOther := func(other Root) bool {
					return other.Path == root.Path && other.Cluster != root.Cluster && len(other.files) > 0
				}
				if next.Clusters != nil && slices.ContainsFunc(earlier, wasForOther) {
					t.Fatalf("%s is now for %q", root.Path, root.Cluster)
				}
			}
			for _, file := range plan.Files {
				if file.Source != "" && !built[file] {
					t.Fatalf("no folder of its cluster builds %s", file.Path)
				}
			}
			if _, again := layAfter(next, layout, sources); string(again.marshal()) != string(next.marshal()) {
				t.Fatalf("a second run changes\n%s\nto\n%s", next.marshal(), again.marshal())
			}
			index = next
			earlier = plan.Roots()
		}
	})
}
