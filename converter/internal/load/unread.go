package load

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
)

const codeUnreadVariable = "unread-variable"

// Variables is the set of names that some sources read or declare.
type Variables map[string]bool

// Add takes in those of the outcomes.
func (v Variables) Add(outcomes ...*Outcome) {
	for _, outcome := range outcomes {
		for _, name := range outcome.Variables {
			v[name] = true
		}
	}
}

// has also takes a name that lies above or below one that is read, as module.vpc does for module.vpc.id.
func (v Variables) has(name string) bool {
	for known := range v {
		if name == known || isBelow(name, known) || isBelow(known, name) {
			return true
		}
	}
	return false
}

func isBelow(name, above string) bool {
	rest, found := strings.CutPrefix(name, above)
	return found && (strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "["))
}

// Unread names each supplied variable that is not in the set.
func (v Variables) Unread(severity render.Severity, supplied []render.Var) render.Diagnostics {
	var diagnostics render.Diagnostics
	for _, variable := range supplied {
		// Ansible itself reads its connection settings.
		if v.has(strings.TrimPrefix(variable.Name, "var.")) || strings.HasPrefix(variable.Name, "ansible_") {
			continue
		}
		d := render.Diagnostic{
			Severity: severity,
			Code:     codeUnreadVariable,
			Message:  "the variable " + variable.Name + " is supplied, but nothing reads it",
			Hint:     "check its name, or leave it out",
		}
		if nearest := suggest.Nearest(variable.Name, maps.Keys(v)); nearest != "" {
			d.Hint = "did you mean " + nearest + "?"
		}
		diagnostics = append(diagnostics, d)
	}
	return diagnostics
}

// CommandLineVars returns the variables that flags set one by one, with a text for each value.
func (s *Session) CommandLineVars() []render.Var {
	supplied := slices.Clone(s.Job.Vars)
	for _, file := range s.Job.VarFiles {
		if file.Variable != "" {
			supplied = append(supplied, render.Var{Name: file.Variable})
		}
		if file.Path != project.ExtraVarsName {
			continue
		}
		values, _, _ := manifest.ReadFirstValue(
			s.NewBudget(),
			&rendered.Document{Text: file.Text},
		) // a renderer reports errors
		for _, entry := range values.Entries() {
			supplied = append(
				supplied,
				render.Var{Name: entry.Key, Value: string(manifest.AppendJSON(nil, entry.Value))},
			)
		}
	}
	return supplied
}

// UnusedFlags warns of the variables and patterns of the command line that no outcome has used, and of a value that
// too many have.
func (s *Session) UnusedFlags(outcomes []*Outcome) render.Diagnostics {
	if slices.ContainsFunc(outcomes, func(outcome *Outcome) bool { return outcome.Diagnostics.HasErrors() }) {
		return nil // a source that stops early has not read all that it would
	}
	variables := Variables{}
	variables.Add(outcomes...)
	return slices.Concat(
		variables.Unread(render.Warning, s.CommandLineVars()),
		UnmatchedPatterns(s.Selection(), outcomes),
		warnOfSharedValue(outcomes),
	)
}
