package load

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/kustomize"
)

// Input is one file or folder that a renderer takes whole.
type Input struct {
	// Path is relative to the job's working folder, or absolute.
	Path string
	// Kind is empty for a plain folder, and for a file whose text must decide.
	Kind   Kind
	Folder bool
	// Found marks a path that a walk or a search came upon. It is read under the root alone.
	Found bool
	// Alone says that no data file which it names is another input.
	Alone bool

	// optional marks a file in a folder that need not be about Kubernetes, such as a LICENSE or nginx.conf.j2.
	optional bool
	// passed, unless nil, is the step that stands for a source which the walk of a folder does not render.
	passed *cluster.Step
	// indexed, unless nil, is what the index of a converted folder says of the file.
	indexed *tree.File
}

// Name returns the input's name in messages.
func (in Input) Name() string {
	if in.Path == project.StdinPath {
		return stdinName
	}
	return filepath.ToSlash(in.Path)
}

// Expand turns absolute paths into inputs. A folder that is no source itself gives its manifests and templates.
func (s *Session) Expand(paths []string, from sniff.Language) ([]Input, render.Diagnostics) {
	return s.expand(paths, from, false)
}

// ExpandFiles returns the manifests under a folder as they stand, whatever a kustomization makes of them.
func (s *Session) ExpandFiles(dir string) ([]Input, render.Diagnostics) {
	return s.expand([]string{dir}, sniff.Manifests, true)
}

func (s *Session) expand(paths []string, from sniff.Language, asFiles bool) ([]Input, render.Diagnostics) {
	var inputs []Input
	var problems render.Diagnostics
	for _, path := range paths {
		input, entries, err := s.Identify(path, from)
		switch {
		case err != nil:
			problems = append(problems, project.FileError(err, input.Name())...)
		case input.Folder && (input.Kind == "" || input.Kind == Kustomization):
			walk := &folderWalk{session: s, top: input.Path, from: from, asFiles: asFiles}
			walk.converted.files = s.Files
			walk.folder(input.Path, entries, 0)
			inputs = append(inputs, walk.inputs...)
			problems = append(problems, walk.problems...)
		default:
			inputs = append(inputs, input)
		}
	}
	return inputs, problems
}

// Identify finds what an absolute path is. For a folder it also returns the entries.
func (s *Session) Identify(path string, from sniff.Language) (Input, []fs.DirEntry, error) {
	if kustomize.IsFileName(filepath.Base(path)) && from == "" && s.Files.IsFile(path) {
		entries, err := s.Files.ReadDir(filepath.Dir(path))
		return Input{Path: s.name(filepath.Dir(path)), Kind: Kustomization, Folder: true}, entries, err
	}
	input := Input{Path: s.name(path)}
	p := probe{files: s.Files, path: input.Path, language: from, reconciles: s.Job.OperatorResource != ""}
	if path == project.StdinPath {
		input.Kind = detect(p)
		return input, nil, nil
	}
	info, err := s.Files.Stat(path)
	switch {
	case err == nil && info.IsDir():
		input.Folder = true
		p.folder = true
		p.entries, err = s.Files.ReadDir(path)
	case err != nil && s.Job.Revision == nil && isFolderOnDisk(path):
	default:
		err = nil // reading the file says what is wrong with it
		if language := sniff.ByName(path); from == "" && language != sniff.Manifests {
			p.language = language
		}
	}
	input.Kind = detect(p)
	return input, p.entries, err
}

// IsDeleted reports whether a source is gone. That also holds for a folder in which only a state or a README is left.
func (s *Session) IsDeleted(path string) bool {
	if info, err := s.Files.Stat(path); err != nil || !info.IsDir() {
		return errors.Is(err, fs.ErrNotExist)
	}
	input, _, err := s.Identify(path, "")
	return err == nil && input.Kind == ""
}

func isFolderOnDisk(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
