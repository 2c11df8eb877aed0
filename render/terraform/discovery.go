package terraform

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/render/terraform/internal/resources"
)

// Each pattern starts with a literal, which lets the search skip to it. A word's start is checked afterwards.
var (
	resourceType   = lazy.Regexp(`resource\s+"?([\w-]+)`)
	providerSource = lazy.Regexp(`source"?\s*[=:]\s*"((?:[\w.-]+\.[\w.-]+/)?[\w-]+/[\w-]+)"`)
	removedType    = lazy.Regexp(`from"?\s*[=:]\s*"?(?:module\.[\w-]+\.)*([\w-]+)\.`)
	fileArgument   = lazy.Regexp(`file\(\s*"(?:\$\{path\.\w+\}/)?([^"$]+)"`)
	// In JSON, a resource's type is a key.
	blockKey = lazy.Regexp(`"([\w-]+)"\s*:\s*[\[{]`)
)

// MayChangeCluster is a cheap test of whether the text of a configuration file may declare a step of its own: a
// resource of a cluster's provider, a removed block for one, or a block that runs commands. It errs towards yes. The
// modules that the file calls are not looked at.
func MayChangeCluster(text string) bool {
	if strings.Contains(text, "local-exec") || strings.Contains(text, "remote-exec") ||
		clustertool.MentionsWatchedFolder(text) {
		return true
	}
	isStep := func(name string) bool {
		scripts := resources.ScriptsOf("resource", name)
		return resources.ChangesCluster(name) || scripts != nil && (scripts.Always != "" || scripts.Commands != nil)
	}
	isRemovedStep := func(name string) bool { return name == "module" || resources.ChangesCluster(name) }
	return captures(text, resourceType, isStep) ||
		(strings.Contains(text, `"external"`) || hasBootScript(text)) && clustertool.MentionedIn(text) ||
		captures(text, providerSource, resources.IsClusterProvider) ||
		captures(text, removedType, isRemovedStep) ||
		strings.Contains(text, `"resource"`) && captures(text, blockKey, resources.ChangesCluster)
}

func hasBootScript(text string) bool {
	return slices.ContainsFunc(resources.BootScripts, func(name string) bool { return strings.Contains(text, name) })
}

// BootScriptFiles returns the files that the text of a module may give a machine to run, relative to its folder.
func BootScriptFiles(text string) (paths []string) {
	if !hasBootScript(text) {
		return nil
	}
	for _, match := range fileArgument().FindAllStringSubmatch(text, -1) {
		paths = append(paths, match[1])
	}
	return paths
}

// captures reports whether a pattern's group passes a test, in a match that does not start inside a word.
func captures(text string, pattern func() *regexp.Regexp, test func(string) bool) bool {
	for _, match := range pattern().FindAllStringSubmatchIndex(text, -1) {
		startsWord := match[0] == 0 || !isWordByte(text[match[0]-1])
		if startsWord && test(text[match[2]:match[3]]) {
			return true
		}
	}
	return false
}

func isWordByte(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z'
}
