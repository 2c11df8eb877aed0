package settings

import (
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
)

// unreadSetting is a setting that can change what Ansible gives, and that has no effect here.
type unreadSetting struct {
	// variable is the name after ANSIBLE_, and usual the value with which the answers agree.
	key, variable, usual string
}

func unreadSettings(early bool) []unreadSetting {
	list := []unreadSetting{
		{"defaults.jinja2_extensions", "JINJA2_EXTENSIONS", ""},
		{"defaults.precedence", "PRECEDENCE", "all_inventory,groups_inventory,all_plugins_inventory," +
			"all_plugins_play,groups_plugins_inventory,groups_plugins_play"},
		{"defaults.playbook_vars_root", "PLAYBOOK_VARS_ROOT", "top"},
		{"defaults.vars_plugins_enabled", "VARS_ENABLED", "host_group_vars"},
		{"defaults.yaml_valid_extensions", "YAML_FILENAME_EXT", ".yml,.yaml,.json"},
		{"defaults.force_valid_group_names", "TRANSFORM_INVALID_GROUP_CHARS", "never"},
		{"defaults.inventory_ignore_patterns", "INVENTORY_IGNORE_REGEX", ""},
		{"inventory.ignore_patterns", "INVENTORY_IGNORE_REGEX", ""},
	}
	if !early {
		return append(list, unreadSetting{"defaults.allow_broken_conditionals", "ALLOW_BROKEN_CONDITIONALS", "false"})
	}
	return append(list,
		unreadSetting{"defaults.error_on_undefined_vars", "ERROR_ON_UNDEFINED_VARS", "true"},
		unreadSetting{"defaults.null_representation", "NULL_REPRESENTATION", ""},
		unreadSetting{"defaults.allow_unsafe_lookups", "", "false"},
		unreadSetting{"jinja2.dont_type_filters", "STRING_TYPE_FILTERS",
			"string,to_json,to_nice_json,to_yaml,to_nice_yaml,ppretty,json"},
	)
}

// isUsual reports whether a value leaves the answers as they are without it.
func (u unreadSetting) isUsual(value string) bool {
	if usual, isBoolean := templar.Boolean(u.usual); isBoolean {
		return value == "" || isTrue(value) == usual
	}
	value = strings.ReplaceAll(strings.Join(commaList(value), ","), "ansible.builtin.", "")
	return value == "" || value == u.usual || u.usual == "never" && value == "ignore"
}

// unread has a warning for each setting that would change the answers.
func (c config) unread(file string, early bool) (warnings render.Diagnostics) {
	warned := map[string]bool{}
	for _, setting := range unreadSettings(early) {
		if setting.isUsual(c.value(setting.key, setting.variable)) || warned[setting.variable] {
			continue
		}
		_, name, _ := strings.Cut(setting.key, ".")
		at := render.Range{File: file, Line: c.entries[setting.key].line}
		if c.variable(setting.variable) != "" {
			name = "ANSIBLE_" + setting.variable
			at = render.Range{}
		}
		warned[setting.variable] = true
		warnings = append(warnings, render.Diagnostic{
			Severity: render.Warning,
			Code:     templar.CodePassedOver,
			Range:    at,
			Message:  "the setting " + name + " has no effect here, so Ansible's answer can differ",
			Hint:     "the answer is that of Ansible without this setting",
		})
	}
	return warnings
}
