package describe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
)

// A step that is not rendered has no schema to say what is secret, so these go by the usual names.
var secretObject = regexp.MustCompile(`kind['"]?:\s*['"]?Secret\b`)

const assigned = `['"]?[ \t]*[=:][ \t]*\S`

// secretTexts match lines in lower case. Each has a word of its matches, which spares it most lines.
var secretTexts = []struct {
	word    string
	pattern *regexp.Regexp
}{
	{"passw", regexp.MustCompile(`passw(or)?d` + assigned)},
	{"token", regexp.MustCompile(`token` + assigned)},
	{"secret", regexp.MustCompile(`secret` + assigned)},
	{"key", regexp.MustCompile(`(api|access|secret|private|client)[-_]?key(-data)?` + assigned)},
	{"private key", regexp.MustCompile(`private key`)},
	{"--", regexp.MustCompile(`--(from-literal|[\w-]*(password|token)\s)`)},
	{"login", regexp.MustCompile(`\blogin\b.* -p\b`)},
	{"bearer ", regexp.MustCompile(`bearer \S`)},
	{"@", regexp.MustCompile(`://[^/\s]*:[^/\s]*@`)},
	{"patch", regexp.MustCompile(`\bpatch\s+secrets?\b`)},
}

// secretEndings end the names of secrets. Every key is tested, and a regular expression is too slow for that.
var secretEndings = func() []string {
	endings := strings.Fields("pass password passwd passphrase pwd token secret credential credentials " +
		"authorization dockerconfigjson stringdata")
	for owner := range strings.FieldsSeq("api access secret private client") {
		for _, separator := range []string{"", "-", "_"} {
			endings = append(endings, owner+separator+"key", owner+separator+"key-data")
		}
	}
	return endings
}()

func isSecretKey(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

func showsSecret(text string) bool {
	if anyLineMatches(text, "Secret", secretObject) {
		return true
	}
	lower := strings.ToLower(text)
	for _, secret := range secretTexts {
		if anyLineMatches(lower, secret.word, secret.pattern) {
			return true
		}
	}
	return false
}

// anyLineMatches tries a pattern on each line that has a word, with the line's end.
func anyLineMatches(text, word string, pattern *regexp.Regexp) bool {
	for {
		at := strings.Index(text, word)
		if at < 0 {
			return false
		}
		start := strings.LastIndexByte(text[:at], '\n') + 1
		line, _, _ := strings.Cut(text[start:], "\n")
		end := min(len(text), start+len(line)+1)
		if pattern.MatchString(text[start:end]) {
			return true
		}
		text = text[end:]
	}
}

// namesObject reports whether a key of a Secret, or of a module's arguments for one, only says which one is meant.
func namesObject(key string) bool {
	return lists.HasWord("apiVersion api_version kind metadata name namespace type state", key)
}

// protectSecret marks a text that shows a secret, and the entries of a map that are secrets.
func protectSecret(node *manifest.Node) {
	if showsSecret(node.Text) {
		node.Mark(rendered.Protected)
	}
	inSecret := strings.EqualFold(node.Get("kind").Str(), "Secret")
	isPair := isSecretKey(node.Get("name").Str()) // as in env
	for _, field := range node.Fields {
		isCredential := isSecretKey(field.Key) && !field.Value.Is(manifest.Bool)
		isKubeconfig := field.Key == "kubeconfig" && field.Value.Is(manifest.Map)
		if isCredential || isKubeconfig || inSecret && !namesObject(field.Key) || isPair && field.Key == "value" {
			field.Value.Mark(rendered.Protected)
		}
	}
}
