package value

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// A text with a placeholder is known to cty, but only so that it can be printed. Whatever it would decide (a branch,
// a key, a path, or that an operation fails) is unknown.

var placeholders = lazy.Regexp(`(?i)` + render.PlaceholderPrefix + `[\w.-]*__`)

// HoldsPlaceholder reports whether a value is a text with a placeholder in it. The mark alone does not say so, since
// a map with a placeholder for a key passes it on to all its parts.
func HoldsPlaceholder(v cty.Value) bool {
	if !v.IsMarked() {
		return false
	}
	bare, marks := v.Unmark()
	return isPlain(bare, cty.String) && MarksOf(marks).Has(rendered.Placeholder) && showsPlaceholder(bare.AsString())
}

func showsPlaceholder(text string) bool {
	return strings.Contains(text, render.PlaceholderPrefix) ||
		strings.Contains(text, strings.ToLower(render.PlaceholderPrefix))
}

// HasPlaceholder reports whether a text, a key of a map or an item of a list holds a placeholder.
func HasPlaceholder(v cty.Value) bool {
	bare, marks := v.Unmark()
	if !bare.IsKnown() || bare.IsNull() || !bare.CanIterateElements() {
		return HoldsPlaceholder(v)
	}
	for key, item := range bare.Elements() {
		if IsMapping(bare.Type()) {
			item = key
		}
		if HoldsPlaceholder(item.WithMarks(marks)) {
			return true
		}
	}
	return false
}

// IsProvisional reports whether the marks are those of a value that a real run may have otherwise.
func IsProvisional(marks cty.ValueMarks) bool {
	return marks.Has(Guessed) || MarksOf(marks).Has(rendered.Placeholder)
}

// MayGain reports whether a real run may have an attribute or element that a value lacks here.
func MayGain(v cty.Value) bool {
	return v.HasMark(Guessed) || len(Causes(v.Marks())) > 0 && HasPlaceholder(v)
}

// SurelyDiffers reports whether a text with placeholders differs from another value, whatever they stand for.
func SurelyDiffers(text, other cty.Value) bool {
	bare, _ := text.Unmark()
	if !HoldsPlaceholder(text) || text.HasMark(Guessed) || !other.IsKnown() || IsProvisional(other.Marks()) {
		return false
	}
	other, _ = other.Unmark()
	if !isPlain(other, cty.String) || other.AsString() == "" {
		return placeholders().ReplaceAllString(bare.AsString(), "") != ""
	}
	pieces := strings.Split(blankSpans(bare.AsString(), Spans(text), rendered.Placeholder), blank)
	if len(pieces) == 1 {
		return false
	}
	rest, starts := strings.CutPrefix(other.AsString(), pieces[0])
	rest, ends := strings.CutSuffix(rest, pieces[len(pieces)-1])
	lacks := func(piece string) bool { return !strings.Contains(rest, piece) }
	return !starts || !ends || slices.ContainsFunc(pieces[1:len(pieces)-1], lacks)
}

// WithSecrecyOf gives a result that no missing value can change those marks of its inputs that keep it secret.
func WithSecrecyOf(result cty.Value, inputs ...cty.Value) cty.Value {
	for _, input := range inputs {
		result = WithNodeMarks(result, MarksOf(input.Marks())&rendered.Protected)
		for _, mark := range []label{Sensitive, Ephemeral} {
			if input.HasMark(mark) {
				result = result.Mark(mark)
			}
		}
	}
	return result
}

// PartMarks returns the marks that a part takes over from a known collection. One that is unknown for a cause of its
// own takes no other, so that its placeholder keeps its name.
func PartMarks(part cty.Value, marks cty.ValueMarks) cty.ValueMarks {
	if marks == nil || part.IsKnown() || AsDeferred(part) == nil && len(Causes(part.Marks())) == 0 {
		return marks
	}
	marks = maps.Clone(marks)
	for _, cause := range Causes(marks) {
		if !cause.IsFailure() {
			delete(marks, cause)
		}
	}
	return marks
}
