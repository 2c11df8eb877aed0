package discover

import (
	"io/fs"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/lazy"
)

// linePattern matches lines. The words spare the pattern most lines, since a search reads whole repositories.
type linePattern struct {
	words   []string
	pattern func() *regexp.Regexp
}

func lines(pattern string, words ...string) func(text string) bool {
	return linePattern{words, lazy.Regexp(pattern)}.in
}

func (p linePattern) in(text string) bool {
	for _, word := range p.words {
		for line := range linesWith(text, word) {
			if p.pattern().MatchString(line) {
				return true
			}
		}
	}
	return false
}

// linesWith yields the lines that hold a word, without their ends.
func linesWith(text, word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := strings.Index(text, word); at >= 0; at = strings.Index(text, word) {
			start := strings.LastIndexByte(text[:at], '\n') + 1
			var line string
			line, text, _ = strings.Cut(text[start:], "\n")
			if !yield(line) {
				return
			}
		}
	}
}

var (
	hasClusterTask = lines(
		`^[\s-]*((local_)?action:\s*|module:\s*)?(\w+\.\w+\.)?(k8s|k8s_raw|openshift_raw|helm)(:|\s+\w+=)`,
		"k8s",
		"helm",
		"openshift_raw",
	)
	isComponent      = lines(`^kind:\s*["']?Component\b`, "Component")
	includesTemplate = lines(`\{%[-+]?\s*(include|extends|from|import)\s|lookup\(`, "{%", "lookup(")
)

func isMoleculeScenario(dir string, entries []fs.DirEntry) bool {
	return sniff.HasEntry(entries, "molecule.yml") && filepath.Base(filepath.Dir(dir)) == "molecule"
}

func isTaskList(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && line != "---" {
			return line[0] == '-'
		}
	}
	return false
}

// objectLooks says where a text has both apiVersion and kind.
type objectLooks struct {
	atTop  bool
	nested bool
	// incomplete says that the top has metadata, and only one of the two.
	incomplete bool
	// program, unless empty, reads every one of those documents as its own configuration.
	program string
	// kinds is nil unless the kind of each object is written out.
	kinds []string
}

func lookForObjects(text string) (look objectLooks) {
	hasVersion := strings.Contains(text, "apiVersion")
	hasKind := strings.Contains(text, "kind")
	look.nested = hasVersion && hasKind
	if !hasVersion && !hasKind {
		return look
	}
	hasMetadata := false
	var versions, kinds []string
	top := -1
	for indent, content := range contentLines(text) {
		isInsert := strings.HasPrefix(content, "{{") && strings.HasSuffix(content, "}}") &&
			!strings.Contains(content, "}}:")
		if content == "" || content[0] == '#' || isInsert || strings.HasPrefix(content, "---") {
			continue
		}
		if top < 0 && content[0] == '{' && !strings.HasPrefix(content, "{{") && !strings.HasPrefix(content, "{%") &&
			!strings.HasPrefix(content, "{#") {
			return lookAtFlow(text)
		}
		if top < 0 || indent < top {
			top = indent
		}
		key, value, _ := strings.Cut(content, ":")
		value, _, _ = strings.Cut(value, " #")
		key = strings.Trim(key, `"' `)
		switch {
		case indent > top:
		case key == "metadata":
			hasMetadata = true
		case key == "apiVersion":
			versions = append(versions, strings.Trim(value, `"' `))
		case key == "kind":
			kinds = append(kinds, strings.Trim(value, `"' `))
		}
	}
	look.atTop = len(versions) > 0 && len(kinds) > 0
	if !look.atTop {
		look.incomplete = hasMetadata && len(versions)+len(kinds) > 0
		return look
	}
	isOpen := func(kind string) bool {
		return kind == "" || strings.ContainsAny(kind, "{$*&!") || strings.HasSuffix(kind, "List")
	}
	if !slices.ContainsFunc(kinds, isOpen) {
		look.kinds = kinds
	}
	for i, version := range versions {
		look.program = programOf(version, kinds[min(i, len(kinds)-1)])
		if look.program == "" {
			break
		}
	}
	return look
}

// contentLines yields each line's indentation and its trimmed text, without the Jinja statements and comments that
// it starts with. Those may go on over further lines.
func contentLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for closed := true; text != ""; {
			rest := strings.TrimLeft(text, " \t")
			indent := len(text) - len(rest)
			for closed && (strings.HasPrefix(rest, "{%") || strings.HasPrefix(rest, "{#")) {
				var after string
				_, after, closed = strings.Cut(rest[2:], rest[1:2]+"}")
				if closed {
					rest = strings.TrimLeft(after, " \t")
				}
			}
			var line string
			line, text, _ = strings.Cut(rest, "\n")
			if !yield(indent, strings.TrimSpace(line)) {
				return
			}
		}
	}
}

// lookAtFlow looks for the two keys in the outermost braces of a text that starts with one.
func lookAtFlow(text string) objectLooks {
	var outer strings.Builder
	depth := 0
	previous := byte('{')
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c <= ' ':
			continue
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case c == '"' || c == '\'' && strings.IndexByte("{[,:", previous) >= 0:
			start := i + 1
			i = endOfQuoted(text, i)
			if depth == 1 && (text[start:i] == "apiVersion" || text[start:i] == "kind") {
				outer.WriteString(text[start:i])
			}
		case depth == 1:
			outer.WriteByte(c)
		}
		previous = c
	}
	return objectLooks{
		nested: true,
		atTop:  strings.Contains(outer.String(), "apiVersion:") && strings.Contains(outer.String(), "kind:"),
	}
}

// endOfQuoted returns where the quote that opens at start is closed, or else where its line ends.
func endOfQuoted(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch quote := text[start]; {
		case quote == '"' && text[i] == '\\' || quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote || text[i] == '\n':
			return i
		}
	}
	return len(text)
}

// programOf names the program whose configuration files have this apiVersion and kind, or returns "".
func programOf(apiVersion, kind string) string {
	group, _, _ := strings.Cut(apiVersion, "/")
	switch group {
	case "v1":
		if kind == "Config" {
			return "kubectl"
		}
	case "kubeadm.k8s.io":
		return "kubeadm"
	case "audit.k8s.io", "apiserver.k8s.io":
		return "the API server"
	case "kind.x-k8s.io", "k3d.io", "eksctl.io", "skaffold", "backstage.io", "kuttl.dev":
		program, _, _ := strings.Cut(group, ".")
		return program
	case "builtin":
		return "kustomize"
	}
	if program, found := strings.CutSuffix(group, ".config.k8s.io"); found {
		return program
	}
	return ""
}
