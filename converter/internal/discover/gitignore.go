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
	dir  string
	glob string
	// literal is in every name that the glob matches, and is much quicker to look for.
	literal     string
	negated     bool
	foldersOnly bool
	anchored    bool
}

// readIgnoresAbove takes what reaches the folder from the work tree above it, which may be empty.
func (f *folder) readIgnoresAbove(workTree string) {
	relative, inside := rootfs.Within(workTree, f.dir)
	if workTree == "" || !inside {
		return
	}
	f.ignores = f.ignoresOfWorkTree(workTree)
	for above := workTree; above != f.dir; {
		f.ignores.rules = f.withIgnoreFile(f.ignores.rules, above)
		var next string
		next, relative, _ = strings.Cut(relative, string(filepath.Separator))
		above = filepath.Join(above, next)
	}
}

func (f *folder) ignoresOfWorkTree(top string) ignores {
	excludes, _ := f.files.ReadGitExcludes(top) // most work trees exclude nothing there
	tracked := sync.OnceValue(func() []string {
		paths, err := trackedPaths(top)
		if err != nil {
			f.problems = append(f.problems, render.Diagnostic{
				Severity: render.Warning,
				Code:     render.CodeFile,
				Range:    render.Range{File: f.files.Name(top)},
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

// readIgnores adds what the folder itself says. A submodule or another nested work tree starts anew.
func (f *folder) readIgnores(entries []fs.DirEntry) {
	if f.dir != f.ignores.workTree && sniff.HasEntry(entries, ".git") {
		f.ignores = f.ignoresOfWorkTree(f.dir)
	}
	if sniff.HasEntry(entries, ".gitignore") {
		f.ignores.rules = f.withIgnoreFile(f.ignores.rules, f.dir)
	}
}

func (f *folder) withIgnoreFile(rules []ignoreRule, dir string) []ignoreRule {
	text, _ := f.files.ReadText(filepath.Join(dir, ".gitignore")) // most folders have none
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
			rule.literal = longestLiteral(glob)
			rules = append(rules, rule)
		}
	}
	return rules
}

// longestLiteral returns the longest part of a name that a glob spells out, or "" if it has classes or escapes.
func longestLiteral(glob string) string {
	parts := strings.FieldsFunc(glob, func(char rune) bool { return char == '*' || char == '?' || char == '/' })
	if len(parts) == 0 || strings.ContainsAny(glob, `[{\`) {
		return ""
	}
	return slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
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
	base := filepath.Base(path)
	for _, rule := range slices.Backward(i.rules) {
		name := base
		if rule.anchored {
			name, _ = rootfs.Within(rule.dir, path)
		}
		mayMatch := (isDir || !rule.foldersOnly) && strings.Contains(name, rule.literal)
		if mayMatch && doublestar.MatchUnvalidated(rule.glob, filepath.ToSlash(name)) {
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
