package walk_test

import (
	"testing"

	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render/ansible"
)

func TestSettings(t *testing.T) {
	const tagged = play + "  - {k8s: {kind: Pod, name: '{{ 1 }}'}, tags: a}\n  - {k8s: {kind: Pod, name: two}, tags: b}\n  - k8s: {kind: Pod, name: three}\n-- ansible.cfg --\n"
	const managed = play + "  - k8s: {kind: Pod, name: \"{{ lookup('template', 't') | trim }}\"}\n-- t --\n{{ ansible_managed }}.\n-- ansible.cfg --\n[defaults]\nansible_managed = "
	early, env := ansible.Options{Version: "2.16"}, renderer.Options{Env: renderer.Environment{Visible: map[string]string{"ANSIBLE_JINJA2_EXTENSIONS": "jinja2.ext.do"}}}
	check(t, []example{
		{name: "skip", files: tagged + "[tags]\nskip = a, b", want: []string{"!name: 1", "!two", "three"}},
		{name: "run", files: tagged + "[tags]\nrun = a", options: ansible.Options{Tags: []string{"b"}}, want: []string{"name: 1", "two", "!three"}},
		{name: "managed", files: managed + "'Hands off {file}, 100%%'", want: []string{"name: Hands off t, 100%.", "!warning"}},
		{name: "managed by whom", files: managed + "by {uid}", options: early, want: []string{"name: by {uid}.", "are not filled in"}},
		{name: "k8s sets no ansible_managed", files: play + "  - k8s: {template: t}\n-- t --\n{kind: Pod, a: {{ ansible_managed | d('plum') }} }", want: []string{"a: plum"}},
		{name: "native", files: tagged + "[defaults]\nallow_unsafe_lookups = true", options: early, want: []string{"warning passed-over ansible.cfg:2 the setting allow_unsafe_lookups"}},
		{name: "native anyway", files: tagged + "[defaults]\nallow_unsafe_lookups = true", want: []string{"!warning"}},
		{name: "usual", files: tagged + "[defaults]\njinja2_native = no\nerror_on_undefined_vars = True\nplaybook_vars_root = top", options: early, want: []string{"!warning"}},
		{name: "variable", files: tagged, options: ansible.Options{Options: env}, want: []string{"the setting ANSIBLE_JINJA2_EXTENSIONS"}},
	})
}
