package walk

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/internal/lazy"
)

// gatheredFacts says which facts a real run would have by now. Their values are unknown.
type gatheredFacts struct {
	// gathered stands for those of the setup module.
	gathered bool
	// ofModules has the first words of the others.
	ofModules []string
	// ownModules has the paths of the repository's own modules that have run, and ofOwnModules their facts.
	ownModules   map[string]bool
	ofOwnModules map[string]bool
}

// factsOfModule has the first word of the facts that each module sets, besides the setup module.
var factsOfModule = map[string]string{
	"package_facts":      "packages",
	"service_facts":      "services",
	"mount_facts":        "mount_points",
	"getent":             "getent",
	"ec2_metadata_facts": "ansible_ec2",
}

// setupFacts matches the facts of the setup module, after ansible_. The last line has the usual network interfaces.
var setupFacts = lazy.Regexp(`^((all_ipv|apparmor|architecture|bios|board|chassis|cmdline|date_time|` +
	`default_ipv|device|distribution|dns|domain|effective|env$|fibre|fips|flags|form_factor|fqdn|hostname|hostnqn|` +
	`interfaces|is_chroot|iscsi|kernel|loadavg|local$|locally|lsb|lvm|machine|mem|mounts|nodename|os_|pkg_mgr|proc|` +
	`product|python$|python_version|real_|selinux|service_mgr|ssh_host_key_.*public|swap|system|uptime|` +
	`user_(id|uid|gid|gecos|dir|shell)$|userspace|virtualization)\w*|` +
	`lo|(eth|en[ospx]?|em|wl[aops]\w*?|bond|br|ib|tun|tunl|wg|vlan|docker|cni|flannel_|tailscale)\d\w*)$`)

// noteModule notes the facts that a module would set.
func (f *gatheredFacts) noteModule(action string) {
	module := clustertool.WithoutCollection(action)
	if module == "setup" || module == "gather_facts" {
		f.gathered = true
	}
	if word := factsOfModule[module]; word != "" && !slices.Contains(f.ofModules, word) {
		f.ofModules = append(f.ofModules, word)
	}
}

// has reports whether a variable is one that a real run would have gathered.
func (f *gatheredFacts) has(name string) bool {
	if name == "ansible_facts" {
		return f.gathered || len(f.ofModules) > 0
	}
	if rest, prefixed := strings.CutPrefix(name, "ansible_"); prefixed && f.gathered && setupFacts().MatchString(rest) {
		return true
	}
	return f.ofOwnModules[name] || slices.ContainsFunc(f.ofModules, func(word string) bool {
		return name == word || (word == "getent" || word == "ansible_ec2") && strings.HasPrefix(name, word+"_")
	})
}
