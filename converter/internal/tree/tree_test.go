package tree

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"pgregory.net/rapid"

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
		Namespaced: func(*manifest.Object) bool { return true }, HoldsSecret: func(string) bool { return false },
	}
}

func TestPathsStayInsideAndApart(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "A", ".", "..", "/", `\`, ":", "-2", ".yaml", "kustomization", "CON", "removed.tf.txt", "\n", strings.Repeat("x", 200)})
	name := rapid.Map(rapid.SliceOfN(piece, 0, 3), func(pieces []string) string { return strings.Join(pieces, "") })
	seeded.Check(t, func(t *rapid.T) {
		sources, objects := make([]Source, 4), 0
		for i := range sources {
			sources[i] = Source{Name: "s", Place: path.Clean("/" + name.Draw(t, "place"))[1:], Folder: rapid.Bool().Draw(t, "folder")}
			for range rapid.IntRange(0, 4).Draw(t, "objects") {
				sources[i].Objects = append(sources[i].Objects, newObject("K"+name.Draw(t, "kind"), name.Draw(t, "name"), "kubectl_manifest.a"))
				objects++
			}
		}
		plan := planner(Settings{rapid.SampledFrom([]Layout{PerObject, PerSource}).Draw(t, "layout"), WriteSecrets}).Lay(sources)
		if err := (&Index{Settings: Settings{PerObject, WriteSecrets}, Files: plan.Files}).check(); err != nil {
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

func TestRemovedBlocks(t *testing.T) {
	plan := planner(Settings{PerObject, OmitSecrets}).Lay([]Source{{Name: "tf\nresource \"a\" \"b\" {}", Place: ".", Folder: true, Objects: []*manifest.Object{
		newObject("ConfigMap", "a", `module.m["x\"].y"].kubectl_manifest.app[0]`),
		newObject("ConfigMap", "b", `module.m["z"].kubectl_manifest.app[1]`),
		newObject("Secret", "c", `kubectl_manifest.mixed["c"]`),
		newObject("ConfigMap", "d", `kubectl_manifest.mixed["d"]`),
	}}})
	text := plan.Files[len(plan.Files)-1].content
	file, problems := hclsyntax.ParseConfig(text, "removed.tf", hcl.InitialPos)
	if problems != nil {
		t.Fatal(problems)
	}
	blocks := file.Body.(*hclsyntax.Body).Blocks
	if len(blocks) != 1 || string(blocks[0].Body.Attributes["from"].Expr.Range().SliceBytes(text)) != "module.m.kubectl_manifest.app" ||
		!strings.Contains(string(text), "destroy = false") || !strings.Contains(string(text), "# kubectl_manifest.mixed stays") {
		t.Errorf("%s", text)
	}
}
