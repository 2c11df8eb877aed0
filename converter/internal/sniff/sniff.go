// Package sniff tells the languages of inputs apart by their names and by the look of their text. It parses nothing,
// so a broken file is still sent to the renderer that can say what is wrong with it.
package sniff

import (
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
)

// Language is what an input is written in, spelled as --from takes it.
type Language string

// The languages.
const (
	Jinja     Language = "jinja"
	Terraform Language = "terraform"
	Ansible   Language = "ansible"
	Manifests Language = "yaml"
)

// ConfigName is the name of a repository's configuration file, which is no source.
const ConfigName = "kubeplain.yaml"

var (
	hclBlock = lazy.Regexp(
		`^(resource|data|variable|module|output|provider|locals|terraform|moved|import|removed|check)` +
			`(\s+"?[\w-]+"?)*\s*\{`,
	)
	playKey     = lazy.Regexp(`(?m)(^[ -]{0,6}|[{,]\s*)["']?(hosts|(ansible\.builtin\.)?import_playbook)["']?\s*:`)
	kubectlName = lazy.Regexp(`(^|\.)v\d+((alpha|beta)\d+)?\.[A-Z]\w*\.[a-z0-9-]*\.`)
	jinjaName   = lazy.Regexp(`\{\{-?\s*[A-Za-z_]\w*`)
)

// ByName returns the language that a file's name implies, or "". A name that implies Manifests may still be that of
// a playbook or template.
func ByName(path string) Language {
	switch name := strings.ToLower(path); filepath.Ext(name) {
	case ".j2", ".jinja", ".jinja2":
		return Jinja
	case ".tf", ".tofu":
		return Terraform
	case ".json":
		if strings.HasSuffix(name, ".tf.json") || strings.HasSuffix(name, ".tofu.json") {
			return Terraform
		}
		return Manifests
	case ".yaml", ".yml":
		return Manifests
	}
	return ""
}

// IsKubectlDiffFile reports whether a name is one that `kubectl diff` gives an object:
// [group.]version.Kind.namespace.name. The object's name may end in any extension.
func IsKubectlDiffFile(name string) bool {
	return strings.Count(name, ".") >= 3 && kubectlName().MatchString(name)
}

// IsKubectlDiffFolder reports whether a folder is named like one of the two that `kubectl diff` fills.
func IsKubectlDiffFolder(path string) bool {
	name, _, _ := strings.Cut(filepath.Base(path), "-")
	return name == "LIVE" || name == "MERGED"
}

// ByText returns Terraform or Ansible where a text looks like one, and else Manifests.
func ByText(text string) Language {
	first := firstContent(text)
	switch {
	case first == "":
		return Manifests
	case (first[0] == '-' || first[0] == '[') && isPlaybook(text, first):
		return Ansible
	case strings.Contains(first, "{") && hclBlock().MatchString(first):
		return Terraform
	case first[0] == '{' && !strings.Contains(text, `"apiVersion":`) && strings.Contains(text, `"kubectl_manifest"`):
		return Terraform
	}
	return Manifests
}

// isPlaybook looks for a play's key at the depth of the list's items, since tasks and objects have hosts keys too.
func isPlaybook(text, first string) bool {
	if first[0] == '[' || strings.HasPrefix(strings.TrimLeft(first, "- "), "{") {
		return playKey().MatchString(text)
	}
	depth := -1
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, "- ")
		if strings.TrimSpace(content) == "" || content[0] == '#' || content[0] == '%' {
			continue
		}
		if depth < 0 {
			depth = len(line) - len(content)
		}
		if len(line)-len(content) == depth {
			key, _, _ := strings.Cut(content, ":")
			key = strings.Trim(key, `"' `)
			if key == "hosts" || strings.HasSuffix(key, "import_playbook") {
				return true
			}
		}
	}
	return false
}

// firstContent returns the first line that is not blank, a comment of YAML or HCL, or a document's start.
func firstContent(text string) string {
	inComment := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if inComment || strings.HasPrefix(line, "/*") {
			inComment = !strings.Contains(line, "*/")
			continue
		}
		if line != "" && line[0] != '#' && line[0] != '%' && !strings.HasPrefix(line, "//") &&
			!strings.HasPrefix(line, "---") {
			return line
		}
	}
	return ""
}

// HasJinja reports whether a text holds Jinja markup.
func HasJinja(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#") ||
		strings.HasPrefix(text, "#jinja2:")
}

// JinjaVariable returns the first line on which a text seems to print a Jinja variable, with its name. Go templates,
// as in {{ $labels.pod }} and {{ .Value }}, do not count.
func JinjaVariable(text string) (name string, line int) {
	if !strings.Contains(text, "{{") {
		return "", 0
	}
	span := jinjaName().FindStringIndex(text)
	if span == nil {
		return "", 0
	}
	return strings.TrimLeft(text[span[0]:span[1]], "{- \t\n"), 1 + strings.Count(text[:span[0]], "\n")
}
