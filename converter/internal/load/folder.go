package load

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/render"
)

// CodeUnlisted marks a manifest that a kustomization does not list.
const CodeUnlisted = "unlisted"

// folderWalk gathers the manifests and templates under a plain folder. Any other source there is a step that is not
// rendered, since only a search can tell whether it is a part of another.
type folderWalk struct {
	session        *Session
	top            string
	from           sniff.Language
	inputs         []Input
	problems       render.Diagnostics
	kustomizations sniff.Kustomizations
	// indexed has the files of the converted folders on the way.
	indexed map[string]*tree.File
}

func (w *folderWalk) folder(dir string, entries []fs.DirEntry, depth int) {
	if err := budget.Nest(depth); err != nil {
		w.problems = append(w.problems, project.FileError(err, dir)...)
		return
	}
	if sniff.HasEntry(entries, tree.IndexName) {
		w.readIndex(dir)
	}
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		switch {
		case strings.HasPrefix(name, ".") || name == project.ConfigName:
		case sniff.IsKustomization(name):
			w.kustomization(path)
		case entry.IsDir():
			w.subfolder(path, depth+1)
		case entry.Type()&fs.ModeSymlink != 0 && w.session.Files.IsDir(path):
			w.pass(path, "link", "a link to a folder is not followed", "name the folder itself")
		default:
			w.file(path)
		}
	}
}

func (w *folderWalk) subfolder(path string, depth int) {
	entries, err := w.session.Files.ReadDir(path)
	if err != nil {
		w.problems = append(w.problems, project.FileError(err, path)...)
	}
	kind := detect(probe{files: w.session.Files, path: path, folder: true, entries: entries})
	if kind == "" || w.from != "" {
		w.folder(path, entries, depth)
		return
	}
	w.pass(path, string(kind), "only the manifests and templates of a folder are read",
		"name it as a path of its own, or use convert to search for every kind of source")
}

func (w *folderWalk) file(path string) {
	name := filepath.Base(path)
	language := sniff.ByName(name)
	input := Input{Path: path, Found: true, indexed: w.indexed[path]}
	if w.from != "" {
		input.Kind = detect(probe{path: path, language: w.from})
	}
	inKubectlDiff := sniff.IsKubectlDiffFolder(w.session.Files.Abs(filepath.Dir(path)))
	switch {
	case sniff.IsKubectlDiffFile(name) && (language != sniff.Jinja || inKubectlDiff):
		input.Kind = Manifest
	case language == sniff.Manifests:
	case language == sniff.Jinja && w.from != sniff.Manifests:
		input.Kind = Template
		input.optional = w.from == "" && sniff.ByName(strings.TrimSuffix(name, filepath.Ext(name))) != sniff.Manifests
	case filepath.Ext(name) == "":
		input.optional = true
	default:
		return
	}
	w.inputs = append(w.inputs, input)
}

func (w *folderWalk) kustomization(path string) {
	text, err := w.session.Files.ReadText(path)
	if err != nil || w.kustomizations.Add(path, text) {
		w.pass(filepath.Dir(path), "kustomization", sniff.NotKustomized,
			"pipe the output of `kubectl kustomize` to kubeplain, and name - as the path")
	}
}

// pass adds a step for a folder that is not rendered. Its name is the same wherever the top folder lies.
func (w *folderWalk) pass(dir, stepType, reason, hint string) {
	name, _ := filepath.Rel(w.top, dir)
	step := &cluster.Step{Name: filepath.ToSlash(name), Type: stepType, At: render.Range{File: filepath.ToSlash(dir)}}
	step.Action = cluster.LeftOut{}
	if w.session.Selection().Takes(step.Name) {
		texts := newFileTexts(w.session.Files, dir)
		texts.addFolder(dir, 0)
		step.Action = cluster.NotRendered{Reason: reason, Hint: hint, Arguments: texts.tree}
	}
	w.inputs = append(w.inputs, Input{Path: dir, Kind: Foreign, Folder: true, passed: step})
}

func (w *folderWalk) readIndex(dir string) {
	text, _ := w.session.Files.ReadText(filepath.Join(dir, tree.IndexName))
	index, err := tree.ParseIndex(dir, text)
	if err != nil {
		return // the manifests can be read without it
	}
	if w.indexed == nil {
		w.indexed = map[string]*tree.File{}
	}
	for _, file := range index.Files {
		w.indexed[filepath.Join(dir, file.Path)] = file
	}
}

func (w *folderWalk) messages() render.Diagnostics {
	var unlisted []string
	for _, input := range w.inputs {
		if !input.optional && !input.Folder && input.indexed == nil && w.kustomizations.Omit(input.Path) {
			unlisted = append(unlisted, input.Name())
		}
	}
	return slices.Concat(w.problems, WarnUnlisted(unlisted))
}

// WarnUnlisted names manifests that count although no kustomization applies them.
func WarnUnlisted(manifests []string) render.Diagnostics {
	if len(manifests) == 0 {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Warning,
		Code:     CodeUnlisted,
		Message:  "taken, although the kustomization beside it does not list it: " + phrase.Some(manifests),
		Hint:     "move away what is not to be applied; convert and check also take --exclude",
	}}
}
