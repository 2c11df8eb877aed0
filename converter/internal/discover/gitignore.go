package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubeplain/kubeplain/internal/rootfs"
)

// ignoreRule is one line of a .gitignore, as gitignore(5) describes it.
type ignoreRule struct {
	dir, pattern                  string
	negated, foldersOnly, anchors bool
}

// ignoresAbove returns the rules that reach a folder from the work tree above it.
func (s *Search) ignoresAbove(dir string) (rules []ignoreRule) {
	relative, inside := rootfs.Within(s.Top, dir)
	if s.Top == "" || !inside {
		return nil
	}
	excludes, _ := s.Files.ReadGitExcludes(s.Top) // most work trees exclude nothing there
	rules = withIgnoreRules(nil, s.Top, excludes)
	for above := s.Top; above != dir; {
		rules = s.withIgnoreFile(rules, above)
		var next string
		next, relative, _ = strings.Cut(relative, string(filepath.Separator))
		above = filepath.Join(above, next)
	}
	return rules
}

func (s *Search) withIgnoreFile(rules []ignoreRule, dir string) []ignoreRule {
	text, _ := s.Files.ReadText(filepath.Join(dir, ".gitignore")) // most folders have none
	return withIgnoreRules(rules, dir, text)
}

func withIgnoreRules(rules []ignoreRule, dir, text string) []ignoreRule {
	rules = slices.Clip(rules)
	// Braces are plain characters to git.
	braces := strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)
	for line := range strings.SplitSeq(text, "\n") {
		pattern := strings.TrimRight(line, " ")
		if strings.HasSuffix(pattern, `\`) && pattern != line {
			pattern += " "
		}
		if pattern == "" || pattern[0] == '#' {
			continue
		}
		rule := ignoreRule{dir: dir}
		pattern, rule.negated = strings.CutPrefix(pattern, "!")
		pattern, rule.foldersOnly = strings.CutSuffix(pattern, "/")
		rule.anchors = strings.Contains(pattern, "/")
		if strings.HasSuffix(pattern, "/**") {
			pattern += "/*" // what is inside, and not the folder itself
		}
		rule.pattern = braces.Replace(strings.TrimPrefix(pattern, "/"))
		rules = append(rules, rule)
	}
	return rules
}

// ignored reports whether the last rule that matches an absolute path ignores it.
func ignored(rules []ignoreRule, path string, isDir bool) bool {
	for _, rule := range slices.Backward(rules) {
		name := filepath.Base(path)
		if rule.anchors {
			name, _ = rootfs.Within(rule.dir, path)
		}
		if (isDir || !rule.foldersOnly) && doublestar.MatchUnvalidated(rule.pattern, filepath.ToSlash(name)) {
			return !rule.negated
		}
	}
	return false
}
