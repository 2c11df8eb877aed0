package modules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyregex"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func lineInFile(run *task.Run, world *World) error {
	run.Bind(editOptions + " state regexp regex search_string line value backrefs insertafter insertbefore create " +
		"firstmatch")
	return editFile(run, world, func(text rendered.Document) rendered.Document {
		line := wordOption(run, world, "line", "value")
		lines := linesOf(text)
		matches := lineTest(run)
		if run.Argument("line", "value") == nil && (matches == nil || isPresent(run)) {
			py.Fail("lineinfile needs the option line")
		}
		if isPresent(run) {
			return joined(withLine(run, lines, line, matches)...)
		}
		if matches == nil {
			matches = func(other string) bool { return strings.TrimSuffix(other, "\n") == line.Text }
		}
		return joined(slices.DeleteFunc(lines, func(other rendered.Document) bool { return matches(other.Text) })...)
	})
}

// lineTest returns the test of regexp or search_string, or nil.
func lineTest(run *task.Run) func(line string) bool {
	if run.Argument("regexp", "regex") != nil {
		return searchFor(run, pyregex.Pattern{Text: run.Text("regexp", "regex")})
	}
	if run.Argument("search_string") != nil {
		wanted := run.Text("search_string")
		return func(line string) bool { return strings.Contains(line, wanted) }
	}
	return nil
}

// anchorTest returns the test of insertafter or insertbefore, or nil if they name an end of the file.
func anchorTest(run *task.Run) func(line string) bool {
	pattern := cmp.Or(run.Text("insertafter"), run.Text("insertbefore"))
	if pattern == "" || pattern == "BOF" || pattern == "EOF" {
		return nil
	}
	return searchFor(run, pyregex.Pattern{Text: pattern})
}

// findLine returns the last or the first line that passes a test, which may be nil, or else -1.
func findLine(lines []rendered.Document, test func(string) bool, first bool) int {
	found := -1
	for i := 0; test != nil && i < len(lines) && (found < 0 || !first); i++ {
		if test(lines[i].Text) {
			found = i
		}
	}
	return found
}

func withLine(
	run *task.Run, lines []rendered.Document, line rendered.Document, matches func(string) bool,
) []rendered.Document {
	first := run.Flag(run.Argument("firstmatch"), false)
	hasReferences := run.Flag(run.Argument("backrefs"), false)
	if at := findLine(lines, matches, first); at >= 0 {
		if hasReferences {
			line = expanded(run, line, lines[at])
		}
		lines[at] = ended(line)
		return lines
	}
	isSame := func(other string) bool { return strings.TrimSuffix(other, "\n") == line.Text }
	anchor := findLine(lines, anchorTest(run), first)
	searched := lines
	if first && anchor >= 0 {
		searched = lines[:anchor+1] // the module looks no further
	}
	if at := findLine(searched, isSame, false); at >= 0 {
		lines[at] = ended(lines[at])
		return lines
	}
	after := run.Text("insertafter")
	at := anchor
	switch {
	case hasReferences:
		return lines
	case after == "BOF" || run.Text("insertbefore") == "BOF":
		at = 0
	case anchor < 0:
		at = len(lines)
		if at > 0 {
			lines[at-1] = ended(lines[at-1])
		}
	case after != "":
		at++
		if at < len(lines) && isSame(lines[at].Text) {
			return lines
		}
	}
	line.Text += "\n"
	return slices.Insert(lines, at, line)
}

// expanded fills in the references of a line to the groups that regexp has found in another.
func expanded(run *task.Run, line, matched rendered.Document) rendered.Document {
	const fence = "\x00"
	expression := compilePattern(run, pyregex.Pattern{Text: run.Text("regexp", "regex")})
	replaced, _ := expression.Replace(run.Templar.Runtime, matched.Text, fence+line.Text+fence, 1)
	parts := strings.Split(replaced, fence)
	if len(parts) != 3 || run.Argument("regexp", "regex") == nil {
		py.Fail("backrefs needs the option regexp, and a file of text")
	}
	return computed(run, parts[1], line, matched)
}
