package modules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
)

// multilineFlag finds an anchor that the module looks for in the whole text, and not line by line.
var multilineFlag = regexp.MustCompile(`^\(\?[a-z]*m`)

func blockInFile(run *task.Run, world *World) error {
	run.Bind(editOptions + " state marker marker_begin marker_end block content insertafter insertbefore create " +
		"append_newline prepend_newline")
	if multilineFlag.MatchString(run.Text("insertafter") + run.Text("insertbefore")) {
		return errNotFollowed
	}
	return editFile(run, world, func(text rendered.Document) rendered.Document {
		begin := markerLine(run, world, cmp.Or(run.Text("marker_begin"), "BEGIN"))
		end := markerLine(run, world, cmp.Or(run.Text("marker_end"), "END"))
		lines, at := withoutBlock(run, linesOf(text), begin.Text, end.Text)
		if at > 0 {
			lines[at-1] = ended(lines[at-1])
		}
		if !isPresent(run) {
			return joined(lines...)
		}
		var block []rendered.Document
		blank := rendered.Document{Text: "\n"}
		if run.Flag(run.Argument("prepend_newline"), false) && at > 0 && lines[at-1].Text != blank.Text {
			block = append(block, blank)
		}
		if body := wordOption(run, world, "block", "content"); body.Text != "" {
			block = append(block, begin, ended(body), end)
		}
		if run.Flag(run.Argument("append_newline"), false) && at < len(lines) && lines[at].Text != blank.Text {
			block = append(block, blank)
		}
		return joined(slices.Insert(lines, at, block...)...)
	})
}

func markerLine(run *task.Run, world *World, mark string) rendered.Document {
	marker := wordOption(run, world, "marker")
	if run.Argument("marker") == nil {
		marker.Text = "# {mark} ANSIBLE MANAGED BLOCK"
	}
	return computed(run, strings.ReplaceAll(marker.Text, "{mark}", mark)+"\n", marker, rendered.Document{})
}

// withoutBlock takes an earlier block out of the lines, and returns the place of the new one.
func withoutBlock(run *task.Run, lines []rendered.Document, begin, end string) ([]rendered.Document, int) {
	first := findLine(lines, func(line string) bool { return line == begin }, false)
	last := findLine(lines, func(line string) bool { return line == end }, false)
	if first >= 0 && last >= 0 {
		return slices.Delete(lines, min(first, last), max(first, last)+1), min(first, last)
	}
	switch anchor := findLine(lines, anchorTest(run), false); {
	case run.Text("insertbefore") == "BOF":
		return lines, 0
	case anchor < 0:
		return lines, len(lines)
	case run.Text("insertafter") != "":
		return lines, anchor + 1
	default:
		return lines, anchor
	}
}
