package task

import (
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// CodeUndecided is the code of the warning about what placeholders have let the walk assume.
const CodeUndecided = "undecided"

// SupplyHint is the hint of a message about missing values.
const SupplyHint = "supply what it needs with -e or --var-file; `kubeplain vars` writes a file to fill in"

// Log adds messages and missing values to a session, each once.
type Log struct {
	session  *templar.Session
	reported map[subject]bool
	// order has the keys of reported, oldest first.
	order []subject
}

type subject struct {
	what string
	at   render.Range
}

// NewLog returns the log of a session.
func NewLog(session *templar.Session) *Log {
	return &Log{session: session, reported: map[subject]bool{}}
}

// Position is a state of the log to go back to.
type Position struct {
	diagnostics int
	unknowns    int
	subjects    int
}

// Position returns the state of the log.
func (l *Log) Position() Position {
	return Position{
		diagnostics: len(l.session.Diagnostics),
		unknowns:    len(l.session.Unknowns),
		subjects:    len(l.order),
	}
}

// Rewind drops what was added after a position.
func (l *Log) Rewind(to Position) {
	l.session.Diagnostics = l.session.Diagnostics[:to.diagnostics]
	l.session.Unknowns = l.session.Unknowns[:to.unknowns]
	for _, dropped := range l.order[to.subjects:] {
		delete(l.reported, dropped)
	}
	l.order = l.order[:to.subjects]
}

func (l *Log) isNew(what string, at render.Range) bool {
	key := subject{what, at}
	if l.reported[key] {
		return false
	}
	l.reported[key] = true
	l.order = append(l.order, key)
	return true
}

// Add adds a message, unless there is one with its code and place.
func (l *Log) Add(message render.Diagnostic) {
	if l.isNew(message.Code, message.Range) {
		l.session.Diagnostics = append(l.session.Diagnostics, message)
	}
}

// Warn adds a warning.
func (l *Log) Warn(trail *Trail, at render.Range, code, message, hint string) {
	l.Add(render.Diagnostic{
		Severity: render.Warning,
		Code:     code,
		Message:  message,
		Hint:     hint,
		Range:    at,
		Notes:    trail.Notes(nil),
	})
}

// Missing lists the values behind a marker, which may be nil. The notes go to those that lie in another file.
func (l *Log) Missing(marker *py.Marker, trail *Trail, at render.Range, notes ...render.Note) {
	if marker != nil && marker.Kind != py.Failed {
		l.missing(deciding(marker), trail, at, notes...)
	}
}

// missing is [Log.Missing] that keeps [render.Unknown.Printed].
func (l *Log) missing(marker *py.Marker, trail *Trail, at render.Range, notes ...render.Note) {
	if marker == nil || marker.Kind == py.Failed {
		return
	}
	for _, use := range marker.Advised() {
		if use.Range.File == "" {
			use.Range = at
		}
		what := use.Name + "\x00" + strings.Join(use.Path, ".") + string(use.Shape)
		if use.Printed {
			what += "\x00printed"
		}
		if !l.isNew(what, use.Range) {
			continue
		}
		if use.Range.File != at.File {
			use.Notes = lists.Extend(use.Notes, notes...)
		}
		use.Notes = trail.Notes(use.Notes)
		if use.Key == "" && readsInventory(use.Name) {
			use.Hint += "; give an inventory that has it with -i"
		}
		l.session.Unknowns = append(l.session.Unknowns, use)
	}
}

// readsInventory judges an expression such as groups.web.
func readsInventory(expression string) bool {
	expression = strings.TrimLeft(expression, "( ")
	end := strings.IndexAny(expression+" ", ".[ |")
	return expression[:end] == "groups" || expression[:end] == "hostvars"
}

// Undecided says what has become of something that needs missing values. Without placeholders it says nothing,
// because the values are then an error.
func (l *Log) Undecided(trail *Trail, at render.Range, outcome string, marker *py.Marker) {
	if !l.session.Placeholders {
		return
	}
	if names := Needs(marker); names != "" {
		outcome += ": it needs " + names
	}
	l.Warn(trail, at, CodeUndecided, outcome, SupplyHint)
}

// Needs names the first values behind a marker.
func Needs(marker *py.Marker) string {
	const most = 3
	names := lists.Distinct(lists.Map(marker.Uses, func(use render.Unknown) string { return use.Name }))
	if len(names) > most {
		names = append(names[:most], "more")
	}
	return strings.Join(names, ", ")
}
