package walk

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

const supplyHint = "supply what it needs with -e or --var-file; `kubeplain vars` writes a file to fill in"

type told struct {
	what string
	at   render.Range
}

func (w *walk) isNews(what string, at render.Range) bool {
	key := told{what, at}
	if w.told[key] {
		return false
	}
	w.AllocItems(32)
	w.told[key] = true
	return true
}

// needs names the values behind a marker.
func needs(marker *py.Marker) string {
	list := lists.Distinct(lists.Map(marker.Uses, func(use render.Unknown) string { return use.Name }))
	if len(list) > 3 {
		list = append(list[:3], "more")
	}
	return strings.Join(list, ", ")
}

// report lists the values behind a marker, which may be nil, as missing.
func (w *walk) report(marker *py.Marker, f *frame, at render.Range, notes ...render.Note) {
	if marker == nil || marker.Kind == py.Failed {
		return
	}
	w.Step(4 * len(marker.Uses))
	for _, use := range marker.Advised() {
		if use.Range.File == "" {
			use.Range = at
		}
		if !w.isNews(use.Name+"\x00"+strings.Join(use.Path, ".")+string(use.Shape), use.Range) {
			continue
		}
		if use.Range.File != at.File {
			use.Notes = lists.Extend(use.Notes, notes...)
		}
		use.Notes = f.notes(use.Notes)
		// The name of a use without a key is an expression, such as groups.web or found.resources[0].
		steps := strings.FieldsFunc(use.Name, func(c rune) bool { return strings.ContainsRune(".[]'\"() |", c) })
		switch {
		case use.Reason == "" && w.isFact(use.Key):
			use.Reason, w.factsUsed[use.Key] = "it is a fact, and none are gathered", true
		case use.Key != "":
		case slices.Index(steps, "groups") == 0 || slices.Index(steps, "hostvars") == 0:
			use.Hint += "; give an inventory that has it with -i"
		case w.askedEmpty && slices.Contains(steps, "resources"):
			use.Hint += "; the cluster is empty, and does not keep what is sent to it unless you give --cluster"
		}
		w.Unknowns = append(w.Unknowns, use)
	}
}

func (w *walk) warn(f *frame, at render.Range, code, message, hint string) {
	if w.isNews(code, at) {
		w.Diagnostics = append(w.Diagnostics, render.Diagnostic{Severity: render.Warning, Code: code, Message: message, Hint: hint, Range: at, Notes: f.notes(nil)})
	}
}

// undecided says what has become of something that needs missing values. Without placeholders, those are an error.
func (w *walk) undecided(f *frame, at render.Range, outcome string, marker *py.Marker) {
	if cause := needs(marker); w.Placeholders && cause != "" {
		w.warn(f, at, codeUndecided, outcome+": it needs "+cause, supplyHint)
	} else if w.Placeholders {
		w.warn(f, at, codeUndecided, outcome, supplyHint)
	}
}

// title returns what messages call the task.
func (r *run) title() string {
	if name, ok := r.t.Value(r.task.RawName).(string); ok && name != "" {
		return "the task " + py.Quote(name)
	}
	return r.task.Title()
}

func (r *run) note() render.Note {
	return render.Note{Message: "in " + r.task.Title(), Range: r.task.At}
}
