package converter

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/discover"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
)

// input is one file or folder that a renderer takes whole.
type input struct {
	path string
	// kind is empty where the content must decide.
	kind   Kind
	folder bool
	// found marks a path that a walk came upon. It is read under the root alone.
	found bool
	// optional marks a file with no extension in a folder, which may be a LICENSE as well as a manifest.
	optional bool
}

func (in input) name() string {
	if in.path == stdinPath {
		return stdinName
	}
	return filepath.ToSlash(in.path)
}

// expand turns named paths into inputs: a folder that is neither module nor role gives its manifest files.
func (s *session) expand(paths []string, from Kind) (inputs []input, problems render.Diagnostics) {
	for _, path := range paths {
		in, entries, err := s.identify(path, from)
		switch {
		case err != nil:
			problems = append(problems, failure(err, path)...)
		case !in.folder || in.kind == Terraform || in.kind == Ansible:
			inputs = append(inputs, in)
		default:
			walk := folderWalk{session: s, from: from}
			walk.folder(path, entries, 0)
			inputs, problems = append(inputs, walk.inputs...), append(problems, walk.report(path)...)
		}
	}
	return inputs, problems
}

// identify finds what a named path is. For a folder it also returns the entries.
func (s *session) identify(path string, from Kind) (input, []fs.DirEntry, error) {
	in := input{path: path, kind: from}
	if path == stdinPath {
		return in, nil, nil
	}
	info, err := s.files.Stat(path)
	if in.folder = err == nil && info.IsDir(); !in.folder {
		if err != nil && !s.mounted {
			if info, statErr := os.Stat(s.files.Abs(path)); statErr == nil && info.IsDir() {
				return in, nil, err
			}
		}
		if kind := Kind(sniff.ByName(path)); from == "" && kind != Manifests {
			in.kind = kind
		}
		return in, nil, nil
	}
	entries, err := s.files.ReadDir(path)
	if from == "" {
		in.kind = Kind(sniff.Folder(s.files, path, entries))
	}
	return in, entries, err
}

// folderWalk gathers the manifest files under a folder.
type folderWalk struct {
	*session
	from     Kind
	inputs   []input
	problems render.Diagnostics
	// passed has the sources of other kinds, which only convert looks for.
	passed         []string
	kustomizations discover.Kustomizations
}

func (w *folderWalk) folder(dir string, entries []fs.DirEntry, depth int) {
	if err := budget.Nest(depth); err != nil {
		w.problems = append(w.problems, failure(err, dir)...)
		return
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		switch kind := Kind(sniff.ByName(name)); {
		case strings.HasPrefix(name, ".") || name == ConfigName:
		case sniff.IsKustomization(name):
			w.kustomization(path)
		case entry.IsDir():
			below, err := w.files.ReadDir(path)
			if err != nil {
				w.problems = append(w.problems, failure(err, path)...)
			}
			w.folder(path, below, depth+1)
		case entry.Type()&fs.ModeSymlink != 0 && w.files.IsDir(path):
			w.passed = append(w.passed, path)
		case sniff.IsKubectlDiffFile(name) && (kind != Jinja || sniff.IsKubectlDiffFolder(w.files.Abs(dir))):
			w.inputs = append(w.inputs, input{path: path, kind: Manifests, found: true})
		case kind == Manifests || kind == Jinja && w.from == Jinja:
			w.inputs = append(w.inputs, input{path: path, kind: w.from, found: true})
		case filepath.Ext(name) == "":
			w.inputs = append(w.inputs, input{path: path, kind: w.from, found: true, optional: true})
		case kind != "":
			w.passed = append(w.passed, path)
		}
	}
}

func (w *folderWalk) kustomization(path string) {
	text, err := w.files.ReadText(path)
	if err != nil || w.kustomizations.Add(path, text) {
		w.problems = append(w.problems, render.Diagnostic{
			Severity: render.Warning, Code: render.CodeNotRendered, Range: render.Range{File: filepath.ToSlash(path)},
			Message: discover.NotKustomized, Hint: "pipe the output of `kubectl kustomize` to kubeplain, and name - as the path",
		})
	}
}

func (w *folderWalk) report(dir string) render.Diagnostics {
	var unlisted []string
	for _, in := range w.inputs {
		if !in.optional && w.kustomizations.Omit(in.path) {
			unlisted = append(unlisted, in.name())
		}
	}
	if w.problems = append(w.problems, warnOfUnlisted(unlisted)...); len(w.passed) == 0 {
		return w.problems
	}
	return append(w.problems, render.Diagnostic{
		Severity: render.Warning, Code: render.CodeNotRendered, Range: render.Range{File: filepath.ToSlash(dir)},
		Message: fmt.Sprintf("only the manifests in this folder are read, which leaves out %s", some(w.passed)),
		Hint:    "name such templates, modules and linked folders themselves, or use convert to search for every kind of source",
	})
}

func warnOfUnlisted(manifests []string) render.Diagnostics {
	if len(manifests) == 0 {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Warning, Code: codeUnlisted, Message: "taken, although the kustomization beside it does not list it: " + some(manifests),
		Hint: "move away what is not to be applied; convert and check also take --exclude",
	}}
}

// some names the first few of a list.
func some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
