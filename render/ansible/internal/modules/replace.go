package modules

import (
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyregex"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func replaceInFile(run *task.Run, world *World) error {
	run.Bind(editOptions + " regexp replace after before")
	if run.Argument("regexp") == nil {
		return errNotFollowed
	}
	return editFile(run, world, func(text rendered.Document) rendered.Document {
		start, end, found := sectionOf(run, text.Text)
		if !found {
			return text
		}
		section := text.Slice(start, end)
		replacement := wordOption(run, world, "replace")
		expression := compilePattern(run, pyregex.Pattern{Text: run.Text("regexp"), Multiline: true})
		replaced, _ := expression.Replace(run.Templar.Runtime, section.Text, replacement.Text, 0)
		changed := retrace(run, section, computed(run, replaced, replacement, section), replacement)
		return joined(text.Slice(0, start), changed, text.Slice(end, len(text.Text)))
	})
}

// sectionOf returns the part of a text that the options after and before leave.
func sectionOf(run *task.Run, text string) (start, end int, found bool) {
	after := run.Text("after")
	before := run.Text("before")
	section := "(?P<section>.*)"
	switch {
	case after == "" && before == "":
		return 0, len(text), true
	case after != "" && before != "":
		section = "(?P<section>.*?)"
	}
	pattern := pyregex.Pattern{Text: "(?s)(?P<head>.*?(?:" + after + "))" + section + "(?:" + before + ")"}
	pattern.Anchor = pyregex.AtStart
	match, found := compilePattern(run, pattern).Search(run.Templar.Runtime, text)
	if !found {
		return 0, 0, false
	}
	start = len(py.AsText(match.Group("head")))
	return start, start + len(py.AsText(match.Group("section"))), true
}

// retrace gives what an edit has left of a text its old lines and marks. A changed line has the marks of both texts.
func retrace(run *task.Run, before, after, replacement rendered.Document) rendered.Document {
	old := linesOf(before)
	lines := linesOf(after)
	marks := before.Marks() | after.Marks()
	head := 0
	for head < min(len(old), len(lines)) && old[head].Text == lines[head].Text {
		head++
	}
	tail := 0
	for tail < min(len(old), len(lines))-head && old[len(old)-1-tail].Text == lines[len(lines)-1-tail].Text {
		tail++
	}
	for i := range lines {
		twin := i
		if i >= len(lines)-tail {
			twin = i + len(old) - len(lines)
		}
		hasTwin := i < head || i >= len(lines)-tail || len(old) == len(lines)
		switch {
		case hasTwin && old[twin].Text == lines[i].Text:
			lines[i] = old[twin]
			continue
		case hasTwin:
			lines[i] = recorder(run).Derive(lines[i], old[twin], replacement)
		}
		if marks != 0 {
			lines[i].Spans = []rendered.Span{{End: len(lines[i].Text), Marks: marks}}
		}
	}
	return joined(lines...)
}
