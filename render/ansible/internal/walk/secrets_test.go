package walk_test

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render/ansible"
	"github.com/kubeplain/kubeplain/render/ansible/internal/vault"
)

func encrypted(t *testing.T, text string) string {
	t.Helper()
	data, err := vault.Encrypt(text, "open", "salt", "")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestMessagesMaskVaultValues(t *testing.T) {
	vars := "-- v.yml --\n" + encrypted(t, "slash: 'hun\\ter2Secret'\nquotes: a'b\"cSecret\npin: 48291736\nrate: 4829.25\n")
	for _, task := range []string{
		`debug: {msg: "{{ [{'a': slash}, {'a': slash}] | rekey_on_member('a') }}"}`,
		`debug: {msg: "{{ [{'a': quotes}, {'a': quotes}] | rekey_on_member('a') }}"}`,
		`fail: {msg: "{{ pin }} and {{ rate }}"}`,
	} {
		secrets := &secret.Set{}
		options := ansible.Options{Options: renderer.Options{Secrets: secrets}, VaultPasswords: []string{"open"}}
		got := secrets.Mask(describe(walk(t, newRenderer(t, play+"  - include_vars: v.yml\n  - "+task+"\n"+vars, options))))
		if !strings.Contains(got, secret.Masked) || strings.Contains(got, "Secret") || strings.Contains(got, "4829") {
			t.Errorf("%s gives:\n%s", task, got)
		}
	}
}

func TestAPortInAVaultIsNoSecret(t *testing.T) {
	secrets := &secret.Set{}
	options := ansible.Options{Options: renderer.Options{Secrets: secrets}, VaultPasswords: []string{"open"}}
	walk(t, newRenderer(t, play+"  - include_vars: v.yml\n-- v.yml --\n"+encrypted(t, "port: 5432\npin: 482917\n"), options))
	if got := secrets.Mask("5432 482917"); got != "5432 ***" {
		t.Error(got)
	}
}

func TestSecretsStayShut(t *testing.T) {
	const keep = "  - copy: {src: s.yml, dest: out.yml, decrypt: false}\n"
	secret := "-- s.yml --\n" + encrypted(t, "{apiVersion: v1, kind: Secret, metadata: {name: plum}}\n")
	check(t, []example{
		{name: "no_log", files: play + "  - {block: [fail: {msg: plum}], no_log: true}\n", want: []string{"error task-failed", "no_log", "!plum"}},
		{name: "copy without decrypt", files: play + keep + named("is{{ 'out.yml' is vaulted_file }}") + secret, want: []string{"isTrue", "!plum", "!error"}},
		{
			name: "such a copy is read", files: play + keep + "  - include_vars: out.yml\n" + named("is{{ kind }}") + secret,
			options: ansible.Options{VaultPasswords: []string{"open"}}, want: []string{"isSecret", "!plum"},
		},
	})
}
