package convert

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// commentFinder reads the author's comments from the source lines that wrote an object. That serves manifests,
// templates, heredocs and inline definitions alike.
type commentFinder struct {
	session *load.Session
	// files has the lines of each file, and none for one without comments.
	files map[string][]string
}

func (c *commentFinder) attach(object *manifest.Object) {
	// A comment in an object with protected values may well be an earlier one of them.
	if secret.Holds(object.Root) {
		return
	}
	object.Root.Walk(func(node *manifest.Node) {
		at := node.Range()
		if _, known := object.Comments[at]; known {
			return
		}
		if comment := c.at(at); comment.Beside != "" || len(comment.Above) > 0 {
			if object.Comments == nil {
				object.Comments = map[render.Range]manifest.Comment{}
			}
			object.Comments[at] = comment
		}
	})
}

func (c *commentFinder) lines(file string) []string {
	lines, known := c.files[file]
	if !known && file != "" {
		text, _ := c.session.Files.ReadText(file) // comments are no reason to fail
		if strings.Contains(text, "#") {
			lines = strings.Split(text, "\n")
		}
		c.files[file] = lines
	}
	return lines
}

func (c *commentFinder) at(at render.Range) manifest.Comment {
	var comment manifest.Comment
	lines := c.lines(at.File)
	if at.Line < 1 || at.Line > len(lines) {
		return comment
	}
	own := lines[at.Line-1]
	if beside := trailingComment(own); c.isWorthKeeping(beside) {
		comment.Beside = beside
	}
	for _, line := range slices.Backward(lines[:at.Line-1]) {
		content := strings.TrimSpace(line)
		if opensStatement(content) {
			continue
		}
		// A comment that is indented further ends a block of text, or is about what stands above it.
		if !strings.HasPrefix(content, "#") || indentOf(line) > indentOf(own) {
			break
		}
		if text := commentText(content); text == "" || c.isWorthKeeping(text) {
			comment.Above = append(comment.Above, text)
		}
	}
	slices.Reverse(comment.Above)
	return comment
}

// isWorthKeeping leaves out what is about the template, or would have to be rendered.
func (c *commentFinder) isWorthKeeping(text string) bool {
	hasMarkup := slices.ContainsFunc([]string{"{{", "{%", "${", "%{", "jinja2:", "Source: "}, func(mark string) bool {
		return strings.Contains(text, mark)
	})
	return text != "" && !hasMarkup && c.session.Secrets.Mask(text) == text
}

func commentText(comment string) string { return strings.TrimPrefix(comment[1:], " ") }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// opensStatement reports whether a line only starts a condition or a loop of Jinja or Terraform.
func opensStatement(line string) bool {
	if !strings.HasPrefix(line, "{%") && !strings.HasPrefix(line, "%{") || !strings.HasSuffix(line, "}") {
		return false
	}
	word, _, _ := strings.Cut(strings.TrimLeft(line[2:], "-+~ "), " ")
	return word == "if" || word == "for"
}

// trailingComment returns the comment at the end of a line. A # inside quotes or an expression starts none.
func trailingComment(line string) string {
	if !strings.Contains(line, " #") {
		return ""
	}
	var quote byte
	depth := 0
	for i := range len(line) {
		c := line[i]
		startsWord := i == 0 || strings.IndexByte(" \t[{(,=:", line[i-1]) >= 0
		switch {
		case quote != 0:
			if c == quote && (quote == '\'' || line[i-1] != '\\') {
				quote = 0
			}
		case (c == '"' || c == '\'') && (startsWord || line[i-1] == c):
			quote = c
		case strings.HasPrefix(line[i:], "{{") || strings.HasPrefix(line[i:], "${") ||
			strings.HasPrefix(line[i:], "{%"):
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == '#' && depth == 0 && i > 0 && line[i-1] == ' ':
			return strings.TrimSpace(line[i+1:])
		}
	}
	return ""
}
