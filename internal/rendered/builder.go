package rendered

import (
	"sort"
	"strings"
)

// Indexed is a document from which many parts are taken.
type Indexed struct {
	Document
	// breaks has the offset of each line break.
	breaks []int
}

// Index prepares a document for [Builder.Add].
func Index(document Document) *Indexed {
	indexed := &Indexed{Document: document}
	for offset := range len(document.Text) {
		if document.Text[offset] == '\n' {
			indexed.breaks = append(indexed.breaks, offset)
		}
	}
	return indexed
}

// Builder joins parts of documents, and keeps their marks and source lines. The zero value is ready for use.
type Builder struct {
	text     strings.Builder
	lines    LineMap
	spans    []Span
	excerpts []Excerpt
	breaks   int
	// lineHasSource says that the line under way has its source, which is that of its first part.
	lineHasSource bool
}

// Add appends the bytes of a document from start up to end.
func (b *Builder) Add(from *Indexed, start, end int) {
	shift := b.text.Len() - start
	for _, span := range from.Spans {
		if span.Start < end && span.End > start {
			b.spans = append(b.spans, Span{max(span.Start, start) + shift, min(span.End, end) + shift, span.Marks})
		}
	}
	b.addExcerpts(from.Excerpts, start, end)
	sourceLine := sort.SearchInts(from.breaks, start) + 1
	for line := range strings.Lines(from.Text[start:end]) {
		if source := from.Source(sourceLine); !b.lineHasSource && source.File != "" {
			b.lines.Point(b.breaks+1, source.File, source.Line)
			b.lineHasSource = true
		}
		b.text.WriteString(line)
		if strings.HasSuffix(line, "\n") {
			b.breaks++
			b.lineHasSource = false
		}
		sourceLine++
	}
}

// addExcerpts keeps an empty one only for an empty text, which an expression may have printed too.
func (b *Builder) addExcerpts(excerpts []Excerpt, start, end int) {
	first := sort.Search(len(excerpts), func(i int) bool { return excerpts[i].End >= start })
	for _, excerpt := range excerpts[first:] {
		from := max(excerpt.Start, start)
		to := min(excerpt.End, end)
		if from > to {
			return
		}
		if from < to || start == end || excerpt.Start == excerpt.End {
			b.excerpts = append(b.excerpts, Excerpt{
				Start:  b.text.Len() + from - start,
				End:    b.text.Len() + to - start,
				Text:   excerpt.Text,
				Offset: excerpt.Offset + from - excerpt.Start,
			})
		}
	}
}

// AddAll appends a whole document.
func (b *Builder) AddAll(document Document) { b.Add(Index(document), 0, len(document.Text)) }

// AddText appends a text that has no source of its own.
func (b *Builder) AddText(text string) { b.AddAll(Document{Text: text}) }

// Len returns the number of bytes so far.
func (b *Builder) Len() int { return b.text.Len() }

// Document returns what was built. The builder must not be used afterwards.
func (b *Builder) Document() Document {
	return Document{Text: b.text.String(), Lines: b.lines, Spans: b.spans, Excerpts: b.excerpts}
}

// Slice returns the bytes from start up to end as a document.
func (d *Document) Slice(start, end int) Document {
	var part Builder
	part.Add(Index(*d), start, end)
	slice := part.Document()
	slice.Origin = d.Source(1)
	return slice
}

// Marks returns all the marks that any part of the text has.
func (d *Document) Marks() Marks {
	var marks Marks
	for _, span := range d.Spans {
		marks |= span.Marks
	}
	return marks
}
