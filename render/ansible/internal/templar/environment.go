package templar

import (
	"slices"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Getenv returns an environment variable, and notes one that is not set in UnsetEnv. It unwinds if the variable is
// hidden.
func (s *Session) Getenv(name string) (value string, isSet bool) {
	value, isSet = s.Engine.Env.Visible[name]
	if isSet {
		return value, true
	}
	if s.Engine.Env.Hides(name) {
		s.Missing(py.Unknown, render.Unknown{
			Name:   "$" + name,
			Reason: "the environment variable " + name + " is not passed to the sources",
			Hint:   "pass it with --env " + name,
		}).Trip()
	}
	use := render.Unknown{Name: name, Range: s.Here()}
	isSame := func(other render.Unknown) bool { return other.Name == use.Name && other.Range == use.Range }
	if !slices.ContainsFunc(s.UnsetEnv, isSame) {
		s.UnsetEnv = append(s.UnsetEnv, use)
	}
	return "", false
}
