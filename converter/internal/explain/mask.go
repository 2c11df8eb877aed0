package explain

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
)

// minSecretPart keeps a value such as "1" from counting as a part of each Secret.
const minSecretPart = 4

// literal finds the texts and numbers in an expression. A condition may spell out what a masked value is equal to.
var literal = lazy.Regexp(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\b\d{2,}\b`)

func maskLiteral(text string) string {
	if text == `""` || text == `''` {
		return text
	}
	return secret.Masked
}

// protectedTexts marks the values of a Secret, and returns an object's protected values as variables may hold them.
func protectedTexts(root *manifest.Node) (texts []string) {
	secret.MarkSecretValues(root)
	root.Walk(func(node *manifest.Node) {
		if !node.Marks.Has(rendered.Protected) || node.Text == "" {
			return
		}
		texts = append(texts, node.Text)
		if decoded, err := base64.StdEncoding.DecodeString(node.Text); err == nil {
			texts = append(texts, string(decoded))
		}
	})
	return texts
}

// hasProtected looks at each value once, since each item of a long loop asks about the whole list.
func (r *Run) hasProtected(value *manifest.Node) bool {
	has, isKnown := r.protected[value]
	if !isKnown {
		has = value.Contains(rendered.Protected)
		r.protected[value] = has
	}
	return has
}

// isUnderProtectedKey reports whether a path leads through a map whose keys are protected.
func isUnderProtectedKey(node *manifest.Node, path []string) bool {
	for _, key := range path {
		if node != nil && node.Marks.Has(rendered.Protected) {
			return true
		}
		node = trace.Part(node, key)
	}
	return false
}

// masker makes the causes of one value fit to be shown.
type masker struct {
	*Run
	// shown has the texts that the report shows anyway, as the value or the name of the object.
	shown string
}

// finish masks an explanation, and spells its places as the caller would.
func (r *Run) finish(answer *Explanation) {
	protected := answer.Value.Contains(rendered.Protected) ||
		slices.ContainsFunc(answer.Steps, func(step Step) bool { return step.Value.Contains(rendered.Protected) })
	m := masker{Run: r, shown: answer.Object}
	answer.Value = m.field(answer.Value, protected && !isCollection(answer.Value))
	m.shown += "\n" + textsOf(answer.Value)
	answer.Range = m.place(answer.Range)
	m.causes(answer.Causes, protected)
	m.causes(answer.Overrides, protected)
	for i := range answer.Steps {
		step := &answer.Steps[i]
		step.Name = m.text(step.Name)
		step.Range = m.place(step.Range)
		step.Written = m.place(step.Written)
		step.Value = m.field(step.Value, protected)
		m.causes(step.Causes, protected)
	}
}

func textsOf(node *manifest.Node) string {
	var texts strings.Builder
	node.Walk(func(part *manifest.Node) { texts.WriteString(part.Text + "\n") })
	return texts.String()
}

func (m masker) place(at render.Range) render.Range {
	at = m.Recorder.Source(at)
	if strings.HasPrefix(at.File, "<") && at.File != "<stdin>" {
		at.Line = 0
	}
	at.File = m.DisplayPath(at.File)
	return at
}

func (m masker) text(text string) string {
	if m.ShowSecrets {
		return text
	}
	return m.Secrets.Mask(text)
}

// field masks the protected parts of a value of an object, or all of it.
func (m masker) field(value *manifest.Node, whole bool) *manifest.Node {
	switch {
	case m.ShowSecrets || value == nil:
		return value
	case whole:
		return manifest.NewString(secret.Masked)
	}
	return secret.Mask(value)
}

func (m masker) causes(causes []*Cause, protected bool) {
	for _, cause := range causes {
		m.cause(cause, protected)
	}
}

// cause masks a cause. What a protected value was made from is protected, and so is what it overrode.
func (m masker) cause(cause *Cause, protected bool) {
	value := cause.unmasked
	protected = !m.ShowSecrets && (protected || m.isProtected(cause))
	cause.Name = m.text(cause.Name)
	cause.Key = m.text(cause.Key)
	cause.Note = m.text(cause.Note)
	cause.Range = m.place(cause.Range)
	switch {
	case value == nil:
	case cause.Kind == Condition:
		cause.Value = value
	case protected || !m.ShowSecrets && m.isMadeFromSecret(cause):
		cause.Value = manifest.NewString(secret.Masked)
	case !m.ShowSecrets && m.mayHideSecret(cause):
		cause.Summary = "a text with " + phrase.Count(strings.Count(strings.TrimSpace(value.Text), "\n")+1, "line")
	case value.Is(manifest.Map) && len(value.Fields) > 0:
		cause.Summary = "a map with " + phrase.Count(len(value.Fields), "key")
	case slices.ContainsFunc(value.Elements(), isCollection):
		cause.Summary = "a list with " + phrase.Count(len(value.Items), "item")
	default:
		cause.Value = value
	}
	m.causes(cause.Causes, protected)
	isMasked := func(inner *Cause) bool { return inner.Value.Str() == secret.Masked }
	readsSecret := slices.ContainsFunc(cause.Causes, isMasked)
	if cause.Kind == Condition && readsSecret || cause.Kind == Item && protected {
		cause.Name = literal().ReplaceAllStringFunc(cause.Name, maskLiteral)
	}
	if protected && cause.Key != "" && !isIndex(cause.Key) {
		cause.Key = secret.Masked
	}
	overridesSecret := slices.ContainsFunc(cause.Overrides, func(lost *Cause) bool { return lost.protected })
	m.causes(cause.Overrides, protected || overridesSecret)
}

func (m masker) isProtected(cause *Cause) bool {
	return cause.protected || m.hasProtected(cause.unmasked) || m.holdsSecret(cause.unmasked)
}

// holdsSecret reports whether a plain value that would be spelled out also goes into a Secret, or is a known secret.
func (m masker) holdsSecret(value *manifest.Node) bool {
	if value.Is(manifest.List) {
		return slices.ContainsFunc(value.Items, m.holdsSecret)
	}
	if !value.Is(manifest.String) && !value.Is(manifest.Number) || strings.Contains(m.shown, value.Text) {
		return false
	}
	if decoded, err := base64.StdEncoding.DecodeString(value.Text); err == nil && len(decoded) >= minSecretPart {
		if m.holdsSecret(manifest.NewString(string(decoded))) {
			return true
		}
	}
	return m.Secrets.Mask(value.Text) != value.Text || slices.ContainsFunc(m.secretValues, func(text string) bool {
		isPart := len(value.Text) >= minSecretPart && strings.Contains(text, value.Text)
		hasIt := len(text) >= minSecretPart && strings.Contains(value.Text, text)
		return text == value.Text || isPart || hasIt
	})
}
