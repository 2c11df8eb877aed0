package render

import (
	"slices"
	"sort"
)

// Input is one source to render.
type Input struct {
	// Path is a file or folder, relative to the working folder of [Files] or absolute. Messages spell it as given.
	Path string
	// Text, when not nil, stands in for the file's content: standard input, or a file that was read already.
	Text *string
	// NoLines says that nobody will ask for [Document.Lines], which a renderer may then leave empty.
	NoLines bool
}

// Result is what one input yields. Documents are of no use if Diagnostics has an error, nor if there are Unknowns
// and [Options.Placeholders] is off.
type Result struct {
	Documents   []Document
	Diagnostics Diagnostics
	// Unknowns has an entry for each use of a value that could not be known and that mattered.
	Unknowns []Unknown
	// Used has the absolute paths of the files that took part (templates, task files, .tf files, data), so that a
	// search of the repository does not count them as sources of their own.
	Used []string
}

// Document is text that holds Kubernetes objects, as YAML or JSON.
type Document struct {
	Text  string
	Lines LineMap
	// Origin is the template, task or resource that yielded the text.
	Origin Range
	// Address is the Terraform resource instance, such as module.a["x"].kubectl_manifest.app[0].
	Address string
	// FirstOnly reads the text as the kubectl provider reads yaml_body: no final newline is added, there must be an
	// object, and later documents are dropped with a warning.
	FirstOnly bool
	// Namespace, unless empty, replaces metadata.namespace.
	Namespace string
	// Omit, unless empty, is a string that stands for no value: a key or item that has it is dropped.
	Omit string
}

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
		run.file, run.start = m.index(inner.files[run.file]), run.start+int32(line)-1
		m.add(run)
	}
}

// Source returns where a rendered line, counted from 1, came from, or the zero Range if nothing is recorded.
func (m LineMap) Source(line int) Range {
	index := sort.Search(len(m.runs), func(i int) bool { return int(m.runs[i].start) > line }) - 1
	if index < 0 {
		return Range{}
	}
	run := m.runs[index]
	return Range{File: m.files[run.file], Line: int(run.sourceOf(int32(line)))}
}
