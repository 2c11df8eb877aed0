package lookups

import (
	"iter"
	"strings"
)

// csvRows yields the rows that are not empty, as Python's csv module reads them. Go's reader differs where text
// follows a closing quote, which Python takes as more of that cell.
func csvRows(text string, delimiter rune) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		rest := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		for rest = strings.TrimLeft(rest, "\n"); rest != ""; rest = strings.TrimLeft(rest, "\n") {
			var row []string
			for more := true; more; {
				var cell string
				cell, rest = cutCell(rest, delimiter)
				row = append(row, cell)
				rest, more = strings.CutPrefix(rest, string(delimiter))
			}
			if !yield(row) {
				return
			}
		}
	}
}

// cutCell returns the cell at the start of a text, and the text from the delimiter or line break that ends it.
func cutCell(text string, delimiter rune) (cell, rest string) {
	var quoted []string
	for strings.HasPrefix(text, `"`) { // a doubled quote closes one part and opens the next
		var part string
		part, text, _ = strings.Cut(text[1:], `"`)
		quoted = append(quoted, part)
	}
	end := strings.IndexFunc(text, func(r rune) bool { return r == delimiter || r == '\n' })
	if end < 0 {
		end = len(text)
	}
	return strings.Join(quoted, `"`) + text[:end], text[end:]
}
