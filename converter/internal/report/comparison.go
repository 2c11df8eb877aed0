package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// contextLines is how many equal lines stand around a change in a line diff.
const contextLines = 3

// Comparison is a comparison's result with the names of its sides.
type Comparison struct {
	diff.Result
	Left  string
	Right string
}

// difference is an object or a step that differs.
type difference struct {
	*diff.Object
	isStep bool
}

func (c *Comparison) differences() []difference {
	var all []difference
	for i := range c.Objects {
		all = append(all, difference{Object: &c.Objects[i]})
	}
	for i := range c.Steps {
		all = append(all, difference{Object: &c.Steps[i], isStep: true})
	}
	return all
}

func (d difference) title() string {
	title := fmt.Sprintf("%s (%s)", manifest.Identity{Kind: d.Kind, Namespace: d.Namespace, Name: d.Name}, d.APIVersion)
	if d.isStep || d.APIVersion == "" { // a file has none
		title = fmt.Sprintf("%s (%s)", d.Name, d.Kind)
	}
	if d.Cluster != "" {
		title += " in the cluster " + d.Cluster
	}
	if d.Target != "" {
		title += " of " + d.Target
	}
	return title
}

func (c *Comparison) count(status diff.Status) int {
	n := 0
	for i := range c.Objects {
		if c.Objects[i].Status == status {
			n++
		}
	}
	return n
}

// Summary is the verdict: it counts the objects of each status, and then the steps.
func (c *Comparison) Summary() string {
	text := fmt.Sprintf("%d the same", c.Same)
	if len(c.Objects) > 0 {
		text = fmt.Sprintf("%d changed, %d only in %s, %d only in %s, %s",
			c.count(diff.Changed), c.count(diff.Removed), c.Left, c.count(diff.Added), c.Right, text)
	}
	if n := c.count(diff.Unknown); n > 0 {
		text += fmt.Sprintf(", %d unknown because of placeholders", n)
	}
	return text + c.stepCounts()
}

func (c *Comparison) stepCounts() string {
	text := ""
	if c.ByKeysOnly > 0 {
		text += "; " + phrase.Count(c.ByKeysOnly, "Secret") + " compared with an ExternalSecret, by keys only"
	}
	if n := len(c.Steps); n > 0 {
		text += "; " + phrase.Count(n, "step") + " not rendered, and different"
	}
	if n := len(c.Unchanged); n > 0 {
		text += "; " + phrase.Count(n, "step") + " not rendered, and unchanged"
	}
	if c.Deletions > 0 {
		text += "; " + phrase.Count(c.Deletions, "deletion") + " on both sides"
	}
	if c.LeftOut > 0 {
		text += "; " + phrase.Count(c.LeftOut, "step") + " left out"
	}
	return text
}

// isSilent reports whether all that both sides do is rendered or left out knowingly, and is the same.
func (c *Comparison) isSilent() bool { return c.Equal() && len(c.Unchanged)+c.ByKeysOnly == 0 }

// Text prints the changed paths of each object with their values and source lines, and then the verdict.
func (c *Comparison) Text(w io.Writer, color bool) error {
	if c.isSilent() {
		return nil
	}
	t := newTerminal(w, color)
	for _, d := range c.differences() {
		c.difference(t, d)
		t.line(plain, "")
	}
	t.line(bold, c.Summary())
	return t.Flush()
}

func (c *Comparison) difference(t terminal, d difference) {
	switch d.Status {
	case diff.Added:
		t.put(bold+";"+green, "+ "+d.title())
		t.line(faint, "  only in "+c.Right+", at "+d.Right.Range.String())
	case diff.Removed:
		t.put(bold+";"+red, "- "+d.title())
		t.line(faint, "  only in "+c.Left+", at "+d.Left.Range.String())
	case diff.Unknown:
		t.line(bold+";"+yellow, "? "+d.title())
	default:
		t.line(bold+";"+yellow, "~ "+d.title())
	}
	t.changeCauses("    ", d.Causes)
	for i := range d.Changes {
		t.change(&d.Changes[i])
	}
}

func (t terminal) change(change *diff.Change) {
	t.changedValues(change)
	t.changeCauses("      ", change.Causes)
}

func (t terminal) changedValues(change *diff.Change) {
	t.put(bold, "    "+change.Path)
	t.line(faint, "  "+cmp.Or(change.Left.Range.String(), "-")+" → "+cmp.Or(change.Right.Range.String(), "-"))
	left := change.Left.Value
	right := change.Right.Value
	if change.Status == diff.Unknown {
		t.value(yellow, "      ? ", right)
		return
	}
	if len(change.Inside) > 0 {
		for _, inner := range change.Inside {
			t.line(bold, "      "+inner.Path)
			t.value(red, "      - ", inner.Left.Value)
			t.value(green, "      + ", inner.Right.Value)
		}
		return
	}
	if left.Is(manifest.String) && right.Is(manifest.String) && strings.Contains(left.Text+right.Text, "\n") {
		if _, hunks, found := strings.Cut(lineDiff("", "", left.Text, right.Text), "\n@@"); found {
			t.lineDiff("      ", "@@"+hunks)
			return
		}
	}
	t.value(red, "      - ", left)
	t.value(green, "      + ", right)
}

func (t terminal) value(shade tone, prefix string, value *manifest.Node) {
	for line := range strings.Lines(yamlText(value)) {
		t.line(shade, prefix+strings.TrimSuffix(line, "\n"))
	}
}

func yamlText(value *manifest.Node) string {
	if value == nil {
		return ""
	}
	return string(manifest.AppendYAML(nil, value))
}

func lineDiff(leftName, rightName, left, right string) string {
	// The error is for edits that do not fit the text, and these come from it.
	text, _ := udiff.ToUnified(leftName, rightName, left, udiff.Lines(left, right), contextLines)
	return text
}

func (t terminal) lineDiff(indent, text string) {
	tones := map[byte]tone{'-': red, '+': green, '@': cyan}
	for line := range strings.Lines(text) {
		t.line(tones[line[0]], indent+strings.TrimSuffix(line, "\n"))
	}
}

// Unified prints a line diff of the canonical form of each object that differs. The verdict follows as a comment,
// if it says more than the diff does.
func (c *Comparison) Unified(w io.Writer, color bool) error {
	t := newTerminal(w, color)
	for _, d := range c.differences() {
		name := visible(d.title())
		left := yamlText(d.Left.Value)
		right := yamlText(d.Right.Value)
		t.lineDiff("", lineDiff(visible(c.Left)+": "+name, visible(c.Right)+": "+name, left, right))
	}
	if len(c.Steps)+len(c.Unchanged)+c.ByKeysOnly+c.count(diff.Unknown) > 0 {
		t.line(faint, "# "+c.Summary())
	}
	return t.Flush()
}

// Markdown prints the differences for a pull request's comment.
func (c *Comparison) Markdown(w io.Writer) error {
	if c.isSilent() {
		_, err := fmt.Fprintf(w, "No differences between %s and %s: %s.\n",
			prose(c.Left), prose(c.Right), phrase.Count(c.Same, "object")+c.stepCounts())
		return err
	}
	var out strings.Builder
	out.WriteString("**" + prose(c.Summary()) + "**\n")
	for _, d := range c.differences() {
		fmt.Fprintf(&out, "\n#### %s: %s\n\n%s", prose(d.title()), d.Status, fenced("diff", details(d)))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// details returns an object's changes with the signs in the first column, where diff highlighting wants them.
func details(object difference) string {
	var text strings.Builder
	t := newTerminal(&text, false)
	for i := range object.Changes {
		t.change(&object.Changes[i])
	}
	if len(object.Changes) == 0 {
		t.line(plain, "    "+cmp.Or(object.Left.Range.String(), object.Right.Range.String()))
		t.changeCauses("      ", object.Causes)
		t.value(red, "      - ", object.Left.Value)
		t.value(green, "      + ", object.Right.Value)
	}
	_ = t.Flush() // a strings.Builder takes every write
	return strings.NewReplacer("\n      ", "\n", "\n    ", "\n# ").Replace("\n" + text.String())[1:]
}
