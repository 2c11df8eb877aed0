package manifest

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/rendered"
)

// withSpans returns a document in which what stands between « and » is protected.
func withSpans(text string) *rendered.Document {
	document := rendered.FromFile("m.yaml", "")
	for piece := range strings.SplitSeq(text, "«") {
		if marked, rest, found := strings.Cut(piece, "»"); found {
			start := len(document.Text)
			document.Spans = append(document.Spans, rendered.Span{
				Start: start,
				End:   start + len(marked),
				Marks: rendered.Protected,
			})
			piece = marked + rest
		}
		document.Text += piece
	}
	return document
}

func TestSpansMarkTheScalarsThatTheyTouch(t *testing.T) {
	for text, want := range map[string]string{
		header + "a: one\nb: x«two»\nc: three\n":                     "xtwo",
		header + "a: {é: one, b: \"u:«two»\", c: three}\n":           "u:two",
		header + "a: one\r\nb: two\r\nc: «three»\r\nd: four\r\n":     "three",
		"title.yml\n" + header + "a: one\nb: «two»\n":                "two",
		header + "a: |\n  one\n  «two»\nb: three\n":                  "one\ntwo\n",
		header + "a:\n- one\n«- two\n- three\n»b: four\n":            "two three",
		header + "a: {«key»: one, b: two}\nc: three\n":               "one two",
		header + "a: &x «one»\nb: *x\nc: two\n":                      "one one",
		header + "a: one\n---\n" + header + "a: «12»\nb: two\n":      "12",
		`{"apiVersion":"v1","kind":"A","a":["one","«two»"],"b":"c"}`: "two",
	} {
		objects, problems := Read(newBudget(), withSpans(text))
		var marked []string
		for _, object := range objects {
			object.Root.Walk(func(node *Node) {
				if node.Marks.Has(rendered.Protected) && node.Text != "" {
					marked = append(marked, node.Text)
				}
			})
		}
		if got := strings.Join(marked, " "); got != want || problems.HasErrors() {
			t.Errorf("%q: got %q and %v, want %q", text, got, problems, want)
		}
	}
}
