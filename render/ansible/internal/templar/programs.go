package templar

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Program is a command line that a lookup would run on the controller.
type Program struct {
	Lookup string
	// Line is nil if it is not known. Code is then the text of the call.
	Line py.Value
	Code string
	At   render.Range
}

var programLookups = []string{"pipe", "lines"}

// RunsPrograms reports whether the terms of a lookup are command lines.
func RunsPrograms(lookup string) bool {
	return slices.Contains(programLookups, clustertool.WithoutCollection(lookup))
}

// noting makes a function that calls lookups note its commands also when they are not known.
func noting(function *jinja.Builtin) *jinja.Builtin {
	function.Unrun = func(s *jinja.State, args []py.Value, code string) {
		for i := 1; i < len(args); i++ {
			Of(s).noteProgram(args[0], args[i], code)
		}
	}
	return function
}

func (s *Session) noteProgram(lookup, term py.Value, code string) {
	name, _ := py.Plain(lookup).(string)
	if !RunsPrograms(name) {
		return
	}
	program := Program{Lookup: clustertool.WithoutCollection(name), Line: term, Code: code, At: s.Here()}
	text, _ := py.Plain(term).(string)
	marker, isMissing := term.(*py.Marker)
	if isMissing && marker.Kind == py.Failed {
		return
	}
	if isMissing || strings.Contains(text, render.PlaceholderPrefix) {
		program.Line = nil
	}
	s.Programs = append(s.Programs, program)
}

// ForgetPrograms returns the function that drops those which were noted in between, by work that no real run does.
func (s *Session) ForgetPrograms() (forget func()) {
	count := len(s.Programs)
	return func() { s.Programs = s.Programs[:min(count, len(s.Programs))] }
}

// HasPrograms reports whether any file that was read so far [MayRunClusterProgram].
func (e *Engine) HasPrograms() bool { return e.Disk.hasPrograms.Load() }

// MayRunClusterProgram is a cheap test of whether a text has a lookup whose command may change a cluster. It errs
// towards yes.
func MayRunClusterProgram(text string) bool {
	const quotes = `'"\`
	hasLiteral := false
	for _, name := range programLookups {
		for _, rest, found := strings.Cut(text, name); found; _, rest, found = strings.Cut(rest, name) {
			after := strings.TrimLeft(rest, quotes)
			term, isCall := strings.CutPrefix(strings.TrimLeft(after, " "), ",")
			if !isCall || len(after) == len(rest) {
				continue
			}
			term = strings.TrimLeft(term, " \n")
			if strings.IndexAny(term, quotes) != 0 {
				return true
			}
			hasLiteral = true
		}
	}
	return hasLiteral && (strings.Contains(text, ".sh") || clustertool.MentionedIn(text))
}
