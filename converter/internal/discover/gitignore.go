package discover

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/gitignore"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
)

// readIgnoresAbove takes what reaches the folder from the work tree above it, which may be empty.
func (f *folder) readIgnoresAbove(workTree string) {
	relative, inside := rootfs.Within(workTree, f.dir)
	if workTree == "" || !inside {
		return
	}
	f.ignores = f.ignoresOfWorkTree(workTree)
	for above := workTree; above != f.dir; {
		f.readIgnoreFile(above)
		var next string
		next, relative, _ = strings.Cut(relative, string(filepath.Separator))
		above = filepath.Join(above, next)
	}
}

func (f *folder) ignoresOfWorkTree(top string) gitignore.Rules {
	excludes, _ := f.files.ReadGitExcludes(top) // most work trees exclude nothing there
	return gitignore.ForWorkTree(top, excludes, func() []string {
		paths, err := gitignore.TrackedPaths(top)
		if err != nil {
			f.problems = append(f.problems, render.Diagnostic{
				Severity: render.Warning,
				Code:     render.CodeFile,
				Range:    render.Range{File: f.files.Name(top)},
				Message: fmt.Sprint(
					"cannot read git's index, so hidden folders and tracked files that .gitignore names are left out: ",
					err,
				),
				Hint: "name such files on the command line",
			})
		}
		return paths
	})
}

// readIgnores adds what the folder itself says. A submodule or another nested work tree starts anew.
func (f *folder) readIgnores(entries []fs.DirEntry) {
	if f.dir != f.ignores.WorkTree && sniff.HasEntry(entries, ".git") {
		f.ignores = f.ignoresOfWorkTree(f.dir)
	}
	if sniff.HasEntry(entries, ".gitignore") {
		f.readIgnoreFile(f.dir)
	}
}

func (f *folder) readIgnoreFile(dir string) {
	text, _ := f.files.ReadText(filepath.Join(dir, ".gitignore")) // most folders have none
	f.ignores = f.ignores.With(dir, text)
}
