package sniff

import (
	"slices"
	"strings"
)

// ModuleSources returns the sources of the module calls in a Terraform or Terragrunt file. It goes by lines, since a
// file that cannot be parsed still says what it is meant to call. A provider's source is not among them.
func ModuleSources(text string) []string {
	var sources []string
	for rest := text; ; {
		before, after, found := strings.Cut(rest, "source")
		if !found {
			return sources
		}
		rest = after
		lead := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
		value, _, _ := strings.Cut(after, "\n")
		value = strings.TrimSpace(strings.TrimPrefix(value, `"`))
		isKey := lead == "" || strings.ContainsAny(lead[len(lead)-1:], `{,"`)
		isComment := strings.HasPrefix(lead, "#") || strings.HasPrefix(lead, "//")
		if !isKey || isComment || value == "" || value[0] != '=' && value[0] != ':' {
			continue
		}
		source, quoted := strings.CutPrefix(strings.TrimSpace(value[1:]), `"`)
		source, _, _ = strings.Cut(source, `"`)
		if quoted && !isProviderSource(source) {
			sources = append(sources, source)
		}
	}
}

// isProviderSource knows NAMESPACE/TYPE and HOST/NAMESPACE/TYPE. A module in a registry has one part more.
func isProviderSource(source string) bool {
	if strings.HasPrefix(source, ".") || strings.ContainsAny(source, ":$?@") ||
		strings.HasPrefix(source, "github.com/") {
		return false
	}
	first, _, _ := strings.Cut(source, "/")
	slashes := strings.Count(source, "/")
	return slashes < 2 || slashes == 2 && strings.Contains(first, ".")
}

// UnitSources returns the quoted values of the keys whose names have "source" in them, such as base_source_url.
func UnitSources(text string) []string {
	var sources []string
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, "=")
		value = strings.TrimSpace(value)
		end := strings.LastIndexByte(value, '"')
		words := strings.FieldsFunc(key, func(r rune) bool { return strings.ContainsRune(" \t_{", r) })
		if slices.Contains(words, "source") && !strings.Contains(key, "#") && end > 0 && value[0] == '"' {
			sources = append(sources, value[1:end])
		}
	}
	return sources
}
