package load

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// maxTextsDepth ends the walk of a folder whose links lead in a circle.
const maxTextsDepth = 8

// fileTexts gathers the files by which a source that is not rendered is compared.
type fileTexts struct {
	files *rootfs.Files
	base  string
	seen  map[string]bool
	// paths has the absolute paths of the files, and modules those of the Terraform files among them.
	paths   []string
	modules []string
}

func newFileTexts(files *rootfs.Files, base string) *fileTexts {
	return &fileTexts{files: files, base: files.Abs(base), seen: map[string]bool{}}
}

func (t *fileTexts) addFolder(dir string, depth int) {
	entries, _ := t.files.ReadDir(dir) // what cannot be read is on neither side
	if depth > 0 && rootfs.IsConverted(entries) {
		return
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		isFolder := entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && t.files.IsDir(path)
		switch {
		case strings.HasPrefix(entry.Name(), ".") || strings.Contains(entry.Name(), ".tfstate"):
		case !isFolder:
			t.add(path)
		case depth < maxTextsDepth:
			t.addFolder(path, depth+1)
		}
	}
}

func (t *fileTexts) add(path string) {
	path = t.files.Abs(path)
	if t.seen[path] || !t.files.IsFile(path) {
		return
	}
	t.seen[path] = true
	t.paths = append(t.paths, path)
	if sniff.ByName(path) == sniff.Terraform {
		t.modules = append(t.modules, path)
	}
}

// tree returns each file's lines under its path from base.
func (t *fileTexts) tree() *manifest.Node {
	tree := manifest.NewMap()
	for _, path := range t.paths {
		if text, err := t.files.ReadText(path); err == nil { // what cannot be read is on neither side
			name, _ := filepath.Rel(t.base, path)
			tree.Fields = append(tree.Fields, manifest.Field{Key: filepath.ToSlash(name), Value: t.lines(path, text)})
		}
	}
	return tree
}

// lines protects those that may hold a secret.
func (t *fileTexts) lines(path, text string) *manifest.Node {
	excerpt := secret.NewExcerpt(text)
	excerpt.AllValues = secret.IsSecretFile(path)
	at := render.Range{File: t.files.Name(path)}
	lines := manifest.NewList()
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		at.Line++
		node := manifest.NewString(line).At(at)
		if excerpt.Line(at.Line) != line {
			node.Mark(rendered.Protected)
		}
		lines.Items = append(lines.Items, node)
	}
	return lines
}
