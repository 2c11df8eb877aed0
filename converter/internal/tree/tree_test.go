package tree

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/seeded"
)

func newObject(kind, name, address string) *manifest.Object {
	text := func(key, value string) manifest.Field {
		return manifest.Field{Key: key, Value: manifest.NewString(value)}
	}
	root := manifest.NewMap(text("apiVersion", "v1"), text("kind", kind))
	root.Set("metadata", manifest.NewMap(text("name", name)))
	root.Set("data", manifest.NewMap(text("a", "b")))
	return &manifest.Object{Root: root, Step: address}
}

func planner(settings Settings) Planner {
	return Planner{
		Settings: settings, Earlier: &Index{},
		Namespaced: func(*manifest.Object) bool { return true },
	}
}

func TestPathsStayInsideAndApart(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "A", ".", "..", "/", `\`, ":", "-2", ".yaml", "kustomization", "CON", "removed.tf.txt", "\n", strings.Repeat("x", 200)})
	name := rapid.Map(rapid.SliceOfN(piece, 0, 3), func(pieces []string) string { return strings.Join(pieces, "") })
	seeded.Check(t, func(t *rapid.T) {
		sources, objects := make([]Source, 4), 0
		for i := range sources {
			sources[i] = Source{Name: "s", Place: path.Clean("/" + name.Draw(t, "place"))[1:], Folder: rapid.Bool().Draw(t, "folder")}
			sources[i].OwnFolder = rapid.Bool().Draw(t, "own folder")
			for range rapid.IntRange(0, 4).Draw(t, "objects") {
				sources[i].Objects = append(sources[i].Objects, newObject("K"+name.Draw(t, "kind"), name.Draw(t, "name"), "kubectl_manifest.a"))
				objects++
			}
		}
		plan := planner(Settings{Layout: rapid.SampledFrom([]project.Layout{project.FilePerObject, project.FilePerSource}).Draw(t, "layout")}).Lay(sources)
		if err := (&Index{Settings: Settings{Layout: project.FilePerObject}, Files: plan.Files}).check(); err != nil {
			t.Fatal(err)
		}
		taken := map[string]bool{}
		for _, file := range plan.Files {
			folded := strings.ToLower(file.Path)
			if !fs.ValidPath(folded) || taken[folded] || len(path.Base(folded)) > 255 || isDevice(path.Base(folded)) {
				t.Fatalf("bad path %q", file.Path)
			}
			taken[folded], objects = true, objects-len(file.Objects)
		}
		for name := range taken {
			for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
				if taken[dir] {
					t.Fatalf("%s is a file and a folder", dir)
				}
			}
		}
		if objects != 0 {
			t.Fatalf("%d objects are lost", objects)
		}
	})
}
