package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// contextLines is how many equal lines stand around a change in a line diff.
const contextLines = 3

// Comparison is a comparison's result with the names of its sides.
type Comparison struct {
	diff.Result
	Left, Right string
}

func (c *Comparison) count(status diff.Status) (n int) {
	for i := range c.Objects {
		if c.Objects[i].Status == status {
			n++
		}
	}
	return n
}

// Summary counts the objects of each status.
func (c *Comparison) Summary() string {
	return fmt.Sprintf("%d changed, %d only in %s, %d only in %s, %d the same",
		c.count(diff.Changed), c.count(diff.Removed), c.Left, c.count(diff.Added), c.Right, c.Same)
}

// title names an object of a comparison.
func title(object *diff.Object) string {
	return fmt.Sprintf("%s (%s)", manifest.Identity{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}, object.APIVersion)
}

// Text prints the changed paths of each object with their values and source lines, and nothing for equal sides.
func (c *Comparison) Text(w io.Writer, color bool) error {
	if len(c.Objects) == 0 {
		return nil
	}
	t := newTerminal(w, color)
	for i := range c.Objects {
		c.object(t, &c.Objects[i])
		t.line(plain, "")
	}
	t.line(bold, c.Summary())
	return t.Flush()
}

func (c *Comparison) object(t terminal, object *diff.Object) {
	switch object.Status {
	case diff.Added:
		t.put(bold+";"+green, "+ "+title(object))
		t.line(faint, "  only in "+c.Right+", at "+object.Right.Range.String())
	case diff.Removed:
		t.put(bold+";"+red, "- "+title(object))
		t.line(faint, "  only in "+c.Left+", at "+object.Left.Range.String())
	default:
		t.line(bold+";"+yellow, "~ "+title(object))
		for i := range object.Changes {
			t.change(&object.Changes[i])
		}
	}
}

func (t terminal) change(change *diff.Change) {
	t.put(bold, "    "+change.Path)
	t.line(faint, "  "+cmp.Or(change.Left.Range.String(), "-")+" → "+cmp.Or(change.Right.Range.String(), "-"))
	left, right := change.Left.Value, change.Right.Value
	if strings.Contains(left.Str(), "\n") && right.Is(manifest.String) || strings.Contains(right.Str(), "\n") && left.Is(manifest.String) {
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

// Unified prints a line diff of the canonical form of each object that differs.
func (c *Comparison) Unified(w io.Writer, color bool) error {
	t := newTerminal(w, color)
	for i := range c.Objects {
		object := &c.Objects[i]
		name := visible(title(object))
		t.lineDiff("", lineDiff(visible(c.Left)+": "+name, visible(c.Right)+": "+name,
			yamlText(object.Left.Value), yamlText(object.Right.Value)))
	}
	return t.Flush()
}

// Markdown prints the differences for a pull request's comment.
func (c *Comparison) Markdown(w io.Writer) error {
	if len(c.Objects) == 0 {
		_, err := fmt.Fprintf(w, "No differences between %s and %s: %s.\n", prose(c.Left), prose(c.Right), Count(c.Same, "object"))
		return err
	}
	var out strings.Builder
	out.WriteString("**" + prose(c.Summary()) + "**\n")
	for i := range c.Objects {
		object := &c.Objects[i]
		fmt.Fprintf(&out, "\n#### %s: %s\n\n%s", prose(title(object)), object.Status, fenced("diff", c.details(object)))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// details returns an object's changes with the signs in the first column, where diff highlighting wants them.
func (c *Comparison) details(object *diff.Object) string {
	var text strings.Builder
	t := newTerminal(&text, false)
	for i := range object.Changes {
		t.change(&object.Changes[i])
	}
	if object.Status != diff.Changed {
		t.line(plain, "    "+cmp.Or(object.Left.Range.String(), object.Right.Range.String()))
		t.value(red, "      - ", object.Left.Value)
		t.value(green, "      + ", object.Right.Value)
	}
	_ = t.Flush() // a strings.Builder takes every write
	return strings.NewReplacer("\n      ", "\n", "\n    ", "\n# ").Replace("\n" + text.String())[1:]
}
