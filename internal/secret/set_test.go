package secret

import "testing"

func TestQuotedSecretsAreMasked(t *testing.T) {
	var secrets Set
	secrets.Add(`it's "a\b" <c>`)
	for _, quoted := range []string{
		`"it's \"a\\b\" <c>"`, `"it's \"a\\b\" \u003cc\u003e"`, `'it\'s "a\\b" <c>'`, `'it''s "a\b" <c>'`,
	} {
		if got, want := secrets.Mask(quoted), quoted[:1]+Masked+quoted[:1]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSecretsAreMaskedInEveryForm(t *testing.T) {
	var secrets, merged Set
	secrets.Add("hunter2")
	secrets.Add("first line\n  second line\n")
	secrets.Add("1")
	merged.Merge(&secrets)
	if got := merged.Mask("hunter2, aHVudGVyMg==, second line, 1"); got != "***, ***, ***, 1" {
		t.Error(got)
	}
}
