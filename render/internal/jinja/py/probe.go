package py

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// tokenPrefix starts the word that a probe has in place of a marked value. Letters and digits pass unchanged through
// quoting and escaping. The word ends in the digit of its marks.
const tokenPrefix = "zqmarked"

var tokenPattern = lazy.Regexp(`(?i)` + tokenPrefix + `\d`)

func token(marks rendered.Marks) string { return tokenPrefix + strconv.Itoa(int(marks)) }

// withTokens returns what a probe sees of a marked value.
func withTokens(v *Marked) string {
	if v.Spans == nil {
		return token(v.Marks)
	}
	text := v.Value.(string)
	var probe strings.Builder
	done := 0
	for _, span := range v.Spans {
		probe.WriteString(text[done:span.Start])
		probe.WriteString(token(span.Marks))
		// The line breaks at the end stay, or the next line of a YAML text would join the token's.
		done = span.Start + len(strings.TrimRight(text[span.Start:span.End], "\r\n"))
	}
	probe.WriteString(text[done:])
	return probe.String()
}

// compare marks the parts of a result that differ from the probe's.
func (g *reading) compare(result, probed Value, depth int) Value {
	r := g.runtime
	r.budget.Descend(depth)
	switch actual := result.(type) {
	case Deferred, *Marked:
		return result
	case *Marker:
		other, _ := probed.(*Marker)
		if other == nil {
			return result // it was there before, and the probe did not read it
		}
		return g.withoutQuotes(actual, other)
	case *List:
		other, ok := probed.(*List)
		if ok && other.Len() == actual.Len() {
			return g.compareItems(actual, actual.items, other.items, depth)
		}
	case *Dict:
		other, ok := probed.(*Dict)
		if ok && other.Len() == actual.Len() {
			g.compareKeys(actual, other)
			return g.compareItems(actual, actual.values, other.slots(), depth)
		}
	case string:
		other, ok := probed.(string)
		if ok && !g.keys[result] {
			return g.compareTexts(actual, other)
		}
	default:
		if result == probed && !g.keys[result] {
			return result
		}
	}
	if text, ok := probed.(string); ok && tokenPattern().MatchString(text) {
		g.foundToken = true
	}
	return r.Mark(result, g.marks|g.keyMarks)
}

func (g *reading) compareItems(container Value, slots, probed []Value, depth int) Value {
	if original, ok := g.originals[container]; ok {
		return original
	}
	for i, slot := range slots {
		slots[i] = g.compare(slot, probed[i], depth+1)
	}
	return container
}

func (g *reading) compareKeys(actual, probed *Dict) {
	for i, key := range actual.keys {
		if g.keys[key] || hashKey(key) != hashKey(probed.keys[i]) {
			actual.KeyMarks |= g.marks | g.keyMarks
		}
	}
}

// compareTexts finds the pieces between the probe's tokens in the actual text, and marks the gaps between them.
func (g *reading) compareTexts(actual, probed string) Value {
	tokens := tokenPattern().FindAllStringIndex(probed, -1)
	if tokens == nil && actual == probed {
		return actual
	}
	g.foundToken = g.foundToken || tokens != nil
	var pieces []string
	var gaps []rendered.Span
	done := 0
	for _, at := range tokens {
		pieces = append(pieces, probed[done:at[0]])
		gaps = append(gaps, rendered.Span{Marks: rendered.Marks(probed[at[1]-1] - '0')})
		done = at[1]
	}
	pieces = append(pieces, probed[done:])
	if tokens == nil || !placeGaps(actual, pieces, gaps) {
		return g.runtime.Mark(actual, g.marks|g.keyMarks)
	}
	if len(gaps) == 1 && gaps[0].End-gaps[0].Start == len(actual) {
		return g.runtime.Mark(actual, gaps[0].Marks)
	}
	return g.runtime.MarkText(actual, gaps)
}

// placeGaps sets the bounds of the gaps, and reports whether the text is the pieces with gaps between them. A piece
// may also occur inside a gap, so each gap starts as early and ends as late as it can.
func placeGaps(text string, pieces []string, gaps []rendered.Span) bool {
	start := len(pieces[0])
	end := len(text) - len(pieces[len(gaps)])
	if start > end || !strings.HasPrefix(text, pieces[0]) || !strings.HasSuffix(text, pieces[len(gaps)]) {
		return false
	}
	gaps[0].Start = start
	for i := 1; i < len(gaps); i++ {
		offset := strings.Index(text[start:end], pieces[i])
		if offset < 0 {
			return false
		}
		start += offset + len(pieces[i])
		gaps[i].Start = start
	}
	for i := range slices.Backward(gaps) {
		gaps[i].End = end
		end = strings.LastIndex(text[:end], pieces[i])
	}
	return true
}
