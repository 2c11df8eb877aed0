package diff

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
)

// suffixes follow the mask of a value that differs, as in kubectl diff.
var suffixes = [2]string{" (before)", " (after)"}

func anyProtected(values []*manifest.Node) bool {
	return slices.ContainsFunc(values, func(value *manifest.Node) bool { return value.Contains(rendered.Protected) })
}

// protectAll protects the scalars of each value, and the whole of one whose counterpart is protected as a whole.
func protectAll(values []*manifest.Node) {
	whole := slices.ContainsFunc(values, func(value *manifest.Node) bool {
		return value.Kind >= manifest.List && value.Marks.Has(rendered.Protected)
	})
	for _, value := range values {
		value.Walk(func(node *manifest.Node) {
			if whole || node.Kind < manifest.List {
				node.Marks |= rendered.Protected
			}
		})
	}
}

// protectMoved covers a protected value that has moved to another key or place: where one side alone has a protected
// value, what the other side alone has there may be its earlier or later form.
func protectMoved(unpaired [2][]*manifest.Node) {
	switch protected := [2]bool{anyProtected(unpaired[0]), anyProtected(unpaired[1])}; {
	case protected[0] && !protected[1]:
		protectAll(unpaired[1])
	case protected[1] && !protected[0]:
		protectAll(unpaired[0])
	}
}

// shareProtection gives two equal values each other's protection.
func shareProtection(left, right *manifest.Node) {
	if left == nil {
		return
	}
	shared := (left.Marks | right.Marks) & rendered.Protected
	left.Marks |= shared
	right.Marks |= shared
	for i, item := range left.Items {
		shareProtection(item, right.Items[i])
	}
	inRight := right.Finder()
	for _, entry := range left.Fields {
		shareProtection(entry.Value, inRight(entry.Key))
	}
}

// mask hides the protected values of a difference. What differed still differs afterwards.
func mask(difference *Object) {
	for i := range difference.Changes {
		change := &difference.Changes[i]
		if change.Left.Value.Contains(rendered.Protected) || change.Right.Value.Contains(rendered.Protected) {
			change.Inside = nil
		}
		masked := nodes{secret.Mask(change.Left.Value), secret.Mask(change.Right.Value)}
		looksSame := change.Status == Changed && masked[0].Equal(masked[1])
		for k, side := range change.sides() {
			if side.Value == nil {
				continue
			}
			masked[k].Walk(func(node *manifest.Node) {
				if looksSame && node.Marks.Has(rendered.Protected) {
					node.Text += suffixes[k]
				}
				node.Marks &^= rendered.Protected
			})
			*side.Value = *masked[k] // in place, so that the whole object shows it too
		}
	}
	for _, side := range difference.sides() {
		side.Value = secret.Mask(side.Value)
	}
}
