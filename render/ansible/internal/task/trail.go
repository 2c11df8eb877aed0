package task

import (
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
)

// MaxNotes keeps a long chain of includes from hiding the message.
const MaxNotes = 8

// Trail is the chain of places that have brought a task in, innermost first. Nil is the empty chain.
type Trail struct {
	outer *Trail
	note  render.Note
	// folder is that of the file of tasks, if one was brought in.
	folder string
}

// Through returns the trail of what a place brings in. Path is that of a file of tasks, or empty.
func (t *Trail) Through(message string, at render.Range, path string) *Trail {
	inner := &Trail{outer: t, note: render.Note{Message: message, Range: at}}
	if path != "" {
		inner.folder = filepath.Dir(path)
	}
	return inner
}

// EndsInFile reports whether the innermost place brought in a file of tasks, and not a role or playbook.
func (t *Trail) EndsInFile() bool { return t != nil && t.folder != "" }

// Folders returns those of the nearest files of tasks.
func (t *Trail) Folders() []string {
	var folders []string
	for ; t != nil && len(folders) < MaxNotes; t = t.outer {
		if t.folder != "" {
			folders = append(folders, t.folder)
		}
	}
	return folders
}

// Visits counts how often a place is in the chain.
func (t *Trail) Visits(at render.Range) int {
	count := 0
	for ; t != nil; t = t.outer {
		if t.note.Range == at {
			count++
		}
	}
	return count
}

// Notes adds the chain to the notes of a message.
func (t *Trail) Notes(notes []render.Note) []render.Note {
	for ; t != nil && len(notes) < MaxNotes; t = t.outer {
		if t.note.Range.Line > 0 && !slices.Contains(notes, t.note) {
			notes = lists.Extend(notes, t.note)
		}
	}
	return notes
}

// Locate returns an error as a message with the chain, and at the place unless it has its own.
func (t *Trail) Locate(err error, at render.Range) *render.Diagnostic {
	located := render.Diagnose(err, at, render.CodeEvaluation)
	located.Notes = t.Notes(located.Notes)
	return &located
}
