package rendered

import (
	"slices"
	"sort"

	"github.com/kubeplain/kubeplain/render"
)

// LineMap leads from lines of rendered text to the source lines that a person must edit.
// The zero value is empty and ready for use.
type LineMap struct {
	runs  []lineRun
	files []string
}

// lineRun covers the rendered lines from start to the next run. It has no pointer, so that a long map costs the
// garbage collector nothing.
type lineRun struct {
	file, start, source int32
	copied              bool
}

// Copy records that the rendered lines from line on are the file's lines from sourceLine on, as for literal text.
// Calls of Copy and Point come in order of line; a second call for the same line replaces the first.
func (m *LineMap) Copy(line int, file string, sourceLine int) {
	m.add(lineRun{m.index(file), int32(line), int32(sourceLine), true})
}

// Point records that the rendered lines from line on all come from one source line, as for an expression's value.
func (m *LineMap) Point(line int, file string, sourceLine int) {
	m.add(lineRun{m.index(file), int32(line), int32(sourceLine), false})
}

// index returns the number of a file. Only the latest ones are searched, so a name may be listed twice.
func (m *LineMap) index(file string) int32 {
	for i := len(m.files) - 1; i >= max(0, len(m.files)-8); i-- {
		if m.files[i] == file {
			return int32(i)
		}
	}
	m.files = append(m.files, file)
	return int32(len(m.files) - 1)
}

func (m *LineMap) add(run lineRun) {
	if n := len(m.runs); n > 0 && m.runs[n-1].start >= run.start {
		m.runs = m.runs[:n-1]
	}
	if n := len(m.runs); n > 0 {
		last := m.runs[n-1]
		if last.copied == run.copied && last.file == run.file && last.sourceOf(run.start) == run.source {
			return
		}
	}
	if len(m.runs) == cap(m.runs) {
		m.runs = slices.Grow(m.runs, len(m.runs)+8) // append would grow a long map by only a quarter
	}
	m.runs = append(m.runs, run)
}

func (r lineRun) sourceOf(line int32) int32 {
	if r.copied {
		return r.source + line - r.start
	}
	return r.source
}

// Embed records that the rendered lines from line on are those of another text, whose map is inner.
func (m *LineMap) Embed(line int, inner LineMap) {
	for _, run := range inner.runs {
		run.file = m.index(inner.files[run.file])
		run.start += int32(line) - 1
		m.add(run)
	}
}

// Source returns where a rendered line, counted from 1, came from, or the zero Range if nothing is recorded.
func (m LineMap) Source(line int) render.Range {
	index := sort.Search(len(m.runs), func(i int) bool { return int(m.runs[i].start) > line }) - 1
	if index < 0 {
		return render.Range{}
	}
	run := m.runs[index]
	return render.Range{File: m.files[run.file], Line: int(run.sourceOf(int32(line)))}
}
