package explain

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// This file finds the values that would give a Secret away. A plain value that goes into one has no mark to pass on.

// wouldShow reports whether a value is spelled out, and is not in the report anyway.
func (m masker) wouldShow(value *manifest.Node) bool {
	isSpelledOut := value != nil && !value.Is(manifest.Map) && !slices.ContainsFunc(value.Elements(), isCollection)
	return isSpelledOut && !strings.Contains(m.shown, strings.TrimSpace(textsOf(value)))
}

// isMadeFromSecret reports whether a variable would show what was computed from a value that is masked.
func (m masker) isMadeFromSecret(cause *Cause) bool {
	if len(m.secretValues) == 0 || cause.origin == nil || !m.wouldShow(cause.unmasked) {
		return false
	}
	path := cause.goal.path[:cause.depth]
	key := visit{origin: cause.origin, path: strings.Join(path, "\x00")}
	secrets, isKnown := m.secretInputs[key]
	if !isKnown {
		// The causes that are listed may be only some: a repeated or pruned variable has none.
		whole := &Cause{}
		m.newSlicer().variable(whole, cause.origin, goal{path: path})
		secrets = masker{Run: m.Run}.appendSecrets(nil, whole.Causes[0].Causes)
		m.secretInputs[key] = secrets
	}
	return slices.ContainsFunc(secrets, m.isProtected)
}

// appendSecrets passes over conditions and loops, which choose a value and are no part of it.
func (m masker) appendSecrets(secrets, causes []*Cause) []*Cause {
	for _, cause := range causes {
		switch {
		case cause.Kind == Condition || cause.Kind == Item:
		case m.isProtected(cause):
			secrets = m.appendSecrets(append(secrets, cause), cause.Causes)
		default:
			secrets = m.appendSecrets(secrets, cause.Causes)
		}
	}
	return secrets
}

// mayHideSecret reports whether only a part of a script or a document was used, and the rest may have the value of a
// Secret in a spelling that a search does not find.
func (m masker) mayHideSecret(cause *Cause) bool {
	isPart := cause.goal.within != nil || cause.depth < len(cause.goal.path)
	hasEscapes := strings.ContainsAny(cause.unmasked.Str(), "'\"\\\n")
	return isPart && hasEscapes && len(m.secretValues) > 0 && m.wouldShow(cause.unmasked)
}
