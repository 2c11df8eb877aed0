package project

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/renderer"
)

// SourceEnv returns the environment as sources see it.
func (s *Settings) SourceEnv() renderer.Environment {
	env := renderer.Environment{Visible: map[string]string{}, Hidden: map[string]bool{}, Closed: s.NoEnv}
	for _, pair := range s.HiddenEnv {
		name, value, _ := strings.Cut(pair, "=")
		if slices.ContainsFunc(s.AllowEnv, func(pattern string) bool { return cluster.Matches(pattern, name) }) {
			env.Visible[name] = value
		} else {
			env.Hidden[name] = true
		}
	}
	for _, pair := range s.Env {
		name, value, _ := strings.Cut(pair, "=")
		env.Visible[name] = value
	}
	return env
}
