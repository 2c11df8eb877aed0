package ansible_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render/ansible"
	"github.com/kubeplain/kubeplain/render/ansible/internal/filters"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lookups"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
)

// callsWithSecrets returns a call of every filter, test and lookup with each way to hand it a protected value.
func callsWithSecrets() []string {
	var calls []string
	values := []string{
		"pw", "pin", "('a ' ~ pw)", "[pw, 'a']", "[pin, 5]", "{'k': pw}", "[{'k': pw}, {'k': 'm'}]", "users", "[users]",
	}
	for _, value := range values {
		forms := []string{value + " %s", value + " %s('k')", value + " %s(2)", "'k' %s(" + value + ")",
			"['k'] %s(" + value + ")", "{'k': 1} %s(" + value + ")"}
		for _, form := range forms {
			for _, filter := range slices.Concat(jinja.Filters(), filters.Filters()) {
				if filter.Name != "password_hash" && filter.Name != "vault" { // slow, and like any other hash
					calls = append(calls, fmt.Sprintf(form, "| "+filter.Name))
				}
			}
			for _, test := range slices.Concat(jinja.Tests(), filters.Tests()) {
				calls = append(calls, fmt.Sprintf(form, "is "+test.Name))
			}
		}
		for _, lookup := range lookups.All() {
			calls = append(calls, fmt.Sprintf("query('%s', %s)", lookup.Name, value))
		}
	}
	return calls
}

var protectedText = regexp.MustCompile("(?s)«.*?»")

// shows reports whether the unprotected part of an output has a character that the other text lacks.
func shows(output, other string) bool {
	return strings.ContainsFunc(protectedText.ReplaceAllString(output, ""), func(character rune) bool {
		return !strings.ContainsRune(other, character)
	})
}

func TestUnprotectedOutputDoesNotDependOnSecrets(t *testing.T) {
	dir := t.TempDir()
	var engines []*ansible.Renderer
	for _, secrets := range []string{
		"{pw: alpha/one.x, pin: 7, users: {ann: p1}}",
		"{pw: Beta/2.yz, pin: 10, users: {bob: q22}}",
	} {
		options := withVars(encrypted(t, secrets))
		options.Version = "2.18" // spares the second render that a refusal brings in the default dialect
		options.VaultPasswords = []string{"open"}
		engines = append(engines, newRenderer(t, dir, options))
	}
	limits := budget.DefaultLimits()
	limits.Work = 2000 // a number can name a network with millions of addresses
	limits.Size = 4000
	for _, call := range callsWithSecrets() {
		var public []string
		for _, engine := range engines {
			template := "x {{ " + call + " }}"
			result := engine.Template(budget.New(t.Context(), limits),
				renderer.Input{Raw: true, Path: "t.j2", Text: &template})
			if outcome(result) != "(refused)" {
				public = append(public, withMarks(result.Documents[0], rendered.Protected))
			}
		}
		if len(public) == 2 && (shows(public[0], public[1]+call) || shows(public[1], public[0]+call)) {
			t.Errorf("%s: %q, %q", call, public[0], public[1])
		}
	}
}
