package terraform

import (
	"regexp"
	"strings"

	"github.com/kubeplain/kubeplain/render/terraform/internal/resources"
)

var (
	// A resource's type follows the keyword in native syntax, and is a key in JSON.
	resourceType   = regexp.MustCompile(`\bresource\s+"?([\w-]+)|"([\w-]+)"\s*:\s*[\[{]`)
	providerSource = regexp.MustCompile(`\bsource"?\s*[=:]\s*"((?:[\w.-]+\.[\w.-]+/)?[\w-]+/[\w-]+)"`)
	removedType    = regexp.MustCompile(`\bfrom"?\s*[=:]\s*"?(?:module\.[\w-]+\.)*([\w-]+)\.`)
)

// MayChangeCluster is a cheap test of whether the text of a configuration file may declare a step of its own: a
// resource of a cluster's provider, a removed block for one, or a provisioner. It errs towards yes. The modules that
// the file calls are not looked at.
func MayChangeCluster(text string) bool {
	if strings.Contains(text, "local-exec") || strings.Contains(text, "remote-exec") {
		return true
	}
	for _, match := range resourceType.FindAllStringSubmatch(text, -1) {
		if resources.ChangesCluster(match[1] + match[2]) {
			return true
		}
	}
	for _, match := range providerSource.FindAllStringSubmatch(text, -1) {
		if resources.IsClusterProvider(match[1]) {
			return true
		}
	}
	for _, match := range removedType.FindAllStringSubmatch(text, -1) {
		if match[1] == "module" || resources.ChangesCluster(match[1]) {
			return true
		}
	}
	return false
}
