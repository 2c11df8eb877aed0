package ansible_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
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

func inlineVault(t *testing.T, text string) string {
	return "!vault |\n  " + strings.ReplaceAll(encrypted(t, text), "\n", "\n  ") + "\n"
}

// withMarks returns a document's text with « and » around the bytes that have the marks.
func withMarks(document rendered.Document, marks rendered.Marks) string {
	var text strings.Builder
	inside := false
	for i := range len(document.Text) + 1 {
		marked := slices.ContainsFunc(document.Spans, func(span rendered.Span) bool {
			return span.Marks.Has(marks) && span.Start <= i && i < span.End
		})
		if marked && !inside {
			text.WriteString("«")
		} else if inside && !marked {
			text.WriteString("»")
		}
		inside = marked
		text.WriteString(document.Text[i:min(i+1, len(document.Text))])
	}
	return text.String()
}

func vaultRenderer(t *testing.T, version string) *ansible.Renderer {
	options := withVars("db: {host: h, password: '{{ pw }}'}\npw: " + inlineVault(t, "p@ss"))
	options.VarFiles = append(options.VarFiles, render.VarFile{
		Name: "vault.yml",
		Text: encrypted(t, "{pin: 42, debug: true, users: {ann: a1}, words: [x, z]}"),
	})
	options.VaultPasswords = []string{"open"}
	options.Version = version
	return newRenderer(t, folderWith(t, map[string]string{
		"two.j2":     "a: {{ pw }}\nb: plain\n",
		"key.txt":    encrypted(t, "k1\nk2\n"),
		"vaulted.j2": encrypted(t, "v={{ db.host }}"),
		"table.csv":  encrypted(t, "k,cell\n"),
	}), options)
}

func TestProtectionFollowsValues(t *testing.T) {
	cases := [][2]string{
		{"u:{{ pw | urlencode }}@{{ db.host }}", "u:«p%40ss»@h"},
		{"{{ ('u:' ~ pw) | b64encode }} {{ 'u:' ~ pw ~ '!' }}", "«dTpwQHNz» u:«p@ss»!"},
		{"{{ pw[0] }} {{ pw[1:] }} {{ pw.upper() }} {{ pw | length }}", "«p» «@ss» «P@SS» «4»"},
		{"{{ pin }} {{ pin + 1 }} {{ -pin }} {{ '%s-x' % pin }}", "«42» «43» «-42» «42»-x"},
		{"{{ ['a', pw] | join(',') }} {{ '-'.join(['a', pw]) }}", "a,«p@ss» a-«p@ss»"},
		{"{{ db | to_nice_yaml | indent(1) }}", "host: h\n password: «p@ss»\n"},
		{"x {{ db | to_json }}", `x {"host": "h", "password": "«p@ss»"}`},
		{"x {{ db }}", "x {'host': 'h', 'password': '«p@ss»'}"},
		{"{{ (db | combine({'n': 1})).host }} {{ (db | combine({'n': 1})).password }}", "h «p@ss»"},
		{"{{ db | dict2items | map(attribute='value') | join(' ') }}", "h «p@ss»"},
		{"{{ db | json_query('host') }} {{ db | json_query('password') }}", "h «p@ss»"},
		{"{% set d = lookup('template', 'two.j2') | from_yaml %}{{ d.a }} {{ d.b }}", "«p@ss» plain"},
		{"{% include 'two.j2' %}", "a: «p@ss»\nb: plain"},
		{"{{ lookup('file', 'key.txt') }} {{ lookup('template', 'vaulted.j2') }}", "«k1\nk2» «v=h»"},
		{"x {{ lookup('csvfile', 'k file=table.csv delimiter=,') }}", "x «cell»"},
		{"{% macro m(v) %}<{{ v }}>{% endmacro %}{{ m(pw) }}{{ m(1) }}", "<«p@ss»><1>"},
		{"{% for k, v in users.items() %}{{ k }}={{ v }};{% endfor %}", "«ann»=«a1»;"},
		{"{{ users | list | first }} {{ users | sort | join }} {{ words | sort | last }}", "«ann» «ann» «z»"},
		{"{% for c in pw %}{{ c }}{% endfor %}.", "«p@ss»."},
		{
			"{% if pw == 'p@ss' %}yes{% endif %} {{ 'a' if debug else 'b' }} {{ debug | ternary(1, 2) }}",
			"«yes» «a» «1»",
		},
		{"{% if pin > 50 %}{% set x = 1 %}{% else %}{% set x = 2 %}{% endif %}x {{ x }}", "x «2»"},
		{"{% if pw and pw is string and pw is defined and pw | length > 0 and pw != '' %}set{% endif %}", "set"},
		{"{{ db.host | default(pw) }} {{ none_such | default(pw) }}", "h «p@ss»"},
		{"x {{ {'p@ss': 'hit'}[pw] }} {{ {'p@ss': 'hit'}.get(pw) }} {{ pw in ['a'] }}", "x «hit» «hit» «False»"},
		{"{% set l = [] %}{% set _ = l.append(pw) %}{% set _ = l.append('b') %}{{ l[0] }} {{ l[1] }}", "«p@ss» b"},
		{"{% set n = namespace(v=pw) %}{{ n.v }} {{ dict(a=pw, b=1).b }}", "«p@ss» 1"},
		{"x {{ 'z' | vault('k', salt='s') | unvault('k') }}", "x «z»"},
	}
	for _, version := range []string{"2.16", "2.20"} {
		engine := vaultRenderer(t, version)
		for _, c := range cases {
			result := renderText(t, engine, c[0])
			if textOf(t, result) == "" {
				continue
			}
			if got := withMarks(result.Documents[0], rendered.Protected); got != c[1] {
				t.Errorf("%s: %s: got %q, want %q", version, c[0], got, c[1])
			}
		}
	}
}

func TestMessagesQuoteNoProtectedValue(t *testing.T) {
	engine := vaultRenderer(t, "")
	for _, template := range []string{
		"{{ db[pw | upper] }}",
		"{{ [{'a': 1}] | items2dict(key_name=pw | upper) }}",
		"{{ lookup('file', pw | upper) }}",
		"{{ lookup('vars', pw | upper) }}",
		"{% include pw | upper %}",
		"{{ {}.pop(pw | upper) }}",
		"{{ nothing | mandatory(pw | upper) }}",
	} {
		result := renderText(t, engine, template)
		var messages string
		for _, d := range result.Diagnostics {
			messages += d.Message + d.Hint
		}
		for _, use := range result.Unknowns {
			messages += use.Name + use.Key + use.Hint
		}
		if messages == "" || strings.Contains(messages, "P@SS") {
			t.Errorf("%s: %q", template, messages)
		}
	}
}

func TestVaultDataWithoutAPasswordIsMissing(t *testing.T) {
	options := withVars("pw: " + inlineVault(t, "p@ss"))
	options.Placeholders = true
	result := renderText(t, newRenderer(t, t.TempDir(), options), "a: {{ pw | b64encode }}\nb: x{{ n }}")
	protected := withMarks(result.Documents[0], rendered.Protected)
	if want := "a: «__MISSING_pw__»\nb: x__MISSING_n__"; protected != want {
		t.Errorf("got %q, want %q", protected, want)
	}
	placeholders := withMarks(result.Documents[0], rendered.Placeholder)
	if want := "a: «__MISSING_pw__»\nb: x«__MISSING_n__»"; placeholders != want {
		t.Errorf("got %q, want %q", placeholders, want)
	}
}

func TestAGuessedBranchIsAPlaceholder(t *testing.T) {
	options := withVars("{}")
	options.Placeholders = true
	result := renderText(t, newRenderer(t, t.TempDir(), options), "a: {% if big %}3{% else %}1{% endif %}, b")
	if got, want := withMarks(result.Documents[0], rendered.Placeholder), "a: «3», b"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAVaultFileWithoutAPasswordIsNeverGuessed(t *testing.T) {
	options := withVars("lower: 1")
	options.VarFiles = append(options.VarFiles, render.VarFile{Name: "vault.yml", Text: encrypted(t, "a: 1")})
	options.Vars = []render.Var{{Name: "higher", Value: "2"}}
	engine := newRenderer(t, t.TempDir(), options)
	if got := textOf(t, renderText(t, engine, "{{ higher }}{{ range(1) | first }}")); got != "20" {
		t.Errorf("got %q", got)
	}
	for template, secret := range map[string]bool{
		"{{ a | default(1) }}": true,
		"{{ a is defined }}":   true,
		"{{ lower }}":          false,
	} {
		unknowns := renderText(t, engine, template).Unknowns
		if len(unknowns) != 1 || unknowns[0].Secret != secret {
			t.Errorf("%s: %v", template, unknowns)
		}
	}
}

func TestAHiddenEnvironmentVariableIsMissing(t *testing.T) {
	options := withVars("{}")
	options.Env = renderer.Environment{Hidden: map[string]bool{"TOKEN": true, "HOME": true}}
	engine := newRenderer(t, t.TempDir(), options)
	for _, template := range []string{
		"{{ lookup('env', 'TOKEN') | default('x', true) }}",
		"{{ lookup('env', 'TOKEN', default='x', errors='ignore') }}",
		"{{ '$TOKEN' | expandvars }}",
		"{{ '~/a' | expanduser }}",
	} {
		unknowns := renderText(t, engine, template).Unknowns
		if len(unknowns) != 1 || !strings.Contains(unknowns[0].Hint, "--env ") {
			t.Errorf("%s: %v", template, unknowns)
		}
	}
}

func TestProtectionChangesNoAnswer(t *testing.T) {
	for _, topic := range answerTopics {
		shared, answers := readAnswers(t, topic)
		files := []render.VarFile{{Name: "vault.yml", Text: encrypted(t, shared)}}
		for _, version := range []string{"2.16", "2.20"} {
			options := withVars(shared)
			options.Version = version
			plain := newRenderer(t, t.TempDir(), options)
			options.VarFiles = files
			options.VaultPasswords = []string{"open"}
			protected := newRenderer(t, t.TempDir(), options)
			for _, a := range answers {
				want := outcome(renderText(t, plain, a.Template))
				if got := outcome(renderText(t, protected, a.Template)); got != want {
					t.Errorf("%s in %s:\n got %q\nwant %q", a.Template, version, got, want)
				}
			}
		}
	}
}

func outcome(result renderer.Result) string {
	if result.Diagnostics.HasErrors() || len(result.Unknowns) > 0 {
		return "(refused)"
	}
	return result.Documents[0].Text
}
