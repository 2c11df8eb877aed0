package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// Text is what one run of a template printed, or what a file holds.
type Text struct {
	Content string
	// File is the name of the file, unless the template is only a value in one.
	File string
	// Lines may lead into other texts: see [Recorder.Register].
	Lines  rendered.LineMap
	Pieces []Piece
	// IsValue says that the text is one value, such as a word of a command line, and is not read as YAML.
	IsValue bool
}

// Start returns the offset of the piece with an index.
func (t *Text) Start(i int) int {
	if i == 0 {
		return 0
	}
	return t.Pieces[i-1].End
}

// Whole returns all that was printed for the piece with an index.
func (t *Text) Whole(i int) string {
	return cmp.Or(t.Pieces[i].Whole, t.Content[t.Start(i):t.Pieces[i].End])
}

// Piece is the part of a text from the end of the piece before it. An empty one is for a branch or loop that printed
// nothing.
type Piece struct {
	End int
	// Origin is nil for literal text.
	Origin *Origin
	Guards *Guard
	// Untaken is the source of a branch whose condition is false.
	Untaken string
	// Whole, unless empty, is what was printed, of which the piece has only the bytes from Offset on.
	Whole  string
	Offset int
}

// Step is what went into a step.
type Step struct {
	// Inputs are its arguments.
	Inputs []*Origin
	Guards *Guard
}

// Skipped is a step, or a part of a template, that a condition or an empty loop switched off.
type Skipped struct {
	// Name is empty for a part of a template.
	Name string
	At   render.Range
	// Guard is what switched it off.
	Guard *Origin
	// Sources returns its source text, and that of the files that it names.
	Sources func() []string
}

// Recorder keeps what cannot be reached from a step. It is safe for concurrent use.
type Recorder struct {
	mutex   sync.Mutex
	texts   []*Text
	skipped []Skipped
}

// textPrefix starts the name of a registered text. No path has a NUL.
const textPrefix = "\x00text "

// Register returns a map of lines that leads to the text itself in place of its source.
//
// A source line runs many times, in loops and in other steps. A node that is read with this map tells which run
// wrote it, and keeps that through patches and normal forms as it would keep its source line.
func (r *Recorder) Register(text *Text) rendered.LineMap {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var lines rendered.LineMap
	lines.Copy(1, textPrefix+strconv.Itoa(len(r.texts)), 1)
	r.texts = append(r.texts, text)
	return lines
}

// TextAt returns the registered text that a place lies in, or nil for a place in a source.
func (r *Recorder) TextAt(at render.Range) *Text {
	if number, isText := textNumber(at); isText {
		return r.text(number)
	}
	return nil
}

func textNumber(at render.Range) (int, bool) {
	digits, isText := strings.CutPrefix(at.File, textPrefix)
	number, err := strconv.Atoi(digits)
	return number, isText && err == nil
}

func (r *Recorder) text(number int) *Text {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.texts[number]
}

// Source follows a place out of the registered texts.
func (r *Recorder) Source(at render.Range) render.Range {
	for text := r.TextAt(at); text != nil; text = r.TextAt(at) {
		at = text.Lines.Source(at.Line)
	}
	return render.Range{File: at.File, Line: at.Line}
}

// Skip records what is switched off.
func (r *Recorder) Skip(skipped Skipped) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.skipped = append(r.skipped, skipped)
}

// Skipped returns what is switched off, in order of place.
func (r *Recorder) Skipped() []Skipped {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.SortedStableFunc(slices.Values(r.skipped), func(a, b Skipped) int { return a.At.Compare(b.At) })
}
