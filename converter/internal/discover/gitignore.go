package discover

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
)

// ignores is what git ignores in a folder.
type ignores struct {
	rules []ignoreRule
	// all says that the folder is ignored, and is searched only for the files that git tracks.
	all bool
	// workTree is empty, and tracked nil, outside of a work tree.
	workTree string
	tracked  func() []string
}

// ignoreRule is one line of a .gitignore, as gitignore(5) describes it.
type ignoreRule struct {
	dir         string
	glob        string
	negated     bool
	foldersOnly bool
	anchored    bool
}

// ignoresAbove returns what reaches a folder from the work tree above it.
func (s *Search) ignoresAbove(dir string) ignores {
	relative, inside := rootfs.Within(s.Top, dir)
	if s.Top == "" || !inside {
		return ignores{}
	}
	found := s.ignoresOfWorkTree(s.Top)
	for above := s.Top; above != dir; {
		found.rules = s.withIgnoreFile(found.rules, above)
		var next string
		next, relative, _ = strings.Cut(relative, string(filepath.Separator))
		above = filepath.Join(above, next)
	}
	return found
}

func (s *Search) ignoresOfWorkTree(top string) ignores {
	excludes, _ := s.Files.ReadGitExcludes(top) // most work trees exclude nothing there
	tracked := sync.OnceValue(func() []string {
		paths, err := trackedPaths(top)
		if err != nil {
			s.Problems = append(s.Problems, render.Diagnostic{
				Severity: render.Warning,
				Code:     render.CodeFile,
				Range:    render.Range{File: s.Files.Name(top)},
				Message: fmt.Sprint(
					"cannot read git's index, so tracked files that .gitignore names are left out: ",
					err,
				),
				Hint: "name such files on the command line",
			})
		}
		return paths
	})
	return ignores{rules: withIgnoreRules(nil, top, excludes), workTree: top, tracked: tracked}
}

// ignoresIn adds what a folder itself says. A submodule or another nested work tree starts anew.
func (s *Search) ignoresIn(dir string, entries []fs.DirEntry, above ignores) ignores {
	if dir != above.workTree && sniff.HasEntry(entries, ".git") {
		above = s.ignoresOfWorkTree(dir)
	}
	if sniff.HasEntry(entries, ".gitignore") {
		above.rules = s.withIgnoreFile(above.rules, dir)
	}
	return above
}

func (s *Search) withIgnoreFile(rules []ignoreRule, dir string) []ignoreRule {
	text, _ := s.Files.ReadText(filepath.Join(dir, ".gitignore")) // most folders have none
	return withIgnoreRules(rules, dir, text)
}

func withIgnoreRules(rules []ignoreRule, dir, text string) []ignoreRule {
	rules = slices.Clip(rules)
	for line := range strings.SplitSeq(text, "\n") {
		pattern := strings.TrimRight(line, " ")
		if backslashes := len(pattern) - len(strings.TrimRight(pattern, `\`)); backslashes%2 == 1 && pattern != line {
			pattern += " "
		}
		if pattern == "" || pattern[0] == '#' {
			continue
		}
		rule := ignoreRule{dir: dir}
		pattern, rule.negated = strings.CutPrefix(pattern, "!")
		pattern, rule.foldersOnly = strings.CutSuffix(pattern, "/")
		rule.anchored = strings.Contains(pattern, "/")
		glob, isWellFormed := globOf(strings.TrimPrefix(pattern, "/"))
		if strings.HasSuffix(glob, "/**") {
			glob += "/*" // what is inside, and not the folder itself
		}
		if isWellFormed {
			rule.glob = glob
			rules = append(rules, rule)
		}
	}
	return rules
}

// hides reports whether git ignores an absolute path, and tracks nothing at or below it.
func (i ignores) hides(path string, isDir bool) bool {
	return i.matches(path, isDir) && !i.tracks(path)
}

// below returns what is ignored in a folder that is not hidden.
func (i ignores) below(dir string) ignores {
	i.all = i.matches(dir, true)
	return i
}

// matches reports whether the last rule that matches an absolute path ignores it.
func (i ignores) matches(path string, isDir bool) bool {
	if i.all {
		return true
	}
	for _, rule := range slices.Backward(i.rules) {
		name := filepath.Base(path)
		if rule.anchored {
			name, _ = rootfs.Within(rule.dir, path)
		}
		if (isDir || !rule.foldersOnly) && doublestar.MatchUnvalidated(rule.glob, filepath.ToSlash(name)) {
			return !rule.negated
		}
	}
	return false
}

func (i ignores) tracks(path string) bool {
	if i.tracked == nil {
		return false
	}
	relative, _ := rootfs.Within(i.workTree, path)
	name := filepath.ToSlash(relative)
	paths := i.tracked()
	_, isTracked := slices.BinarySearch(paths, name)
	next, _ := slices.BinarySearch(paths, name+"/")
	return isTracked || next < len(paths) && strings.HasPrefix(paths[next], name+"/")
}
