package templar

import (
	"cmp"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// managed returns the variable ansible_managed for the template of that name, as raw data.
func (e *Engine) managed(name string) py.Value {
	if !strings.ContainsAny(e.Managed, "{}%") {
		return cmp.Or(e.Managed, "Ansible managed")
	}
	return Computed(func(t *Templar) py.Value {
		// It mostly stands in a comment, where an unknown value would refuse a template for nothing.
		if fields := strings.NewReplacer("{{", "", "%%", "").Replace(e.Managed); strings.Contains(fields, "%") ||
			strings.Contains(fields, "{host}") || strings.Contains(fields, "{uid}") {
			t.Warn(CodePassedOver,
				"the host, user and time in the setting ansible_managed are not filled in: they differ from run to run")
		}
		t.Budget().ReserveEach(strings.Count(e.Managed, "{file}"), len(name))
		text := strings.NewReplacer("{{", "{", "}}", "}", "%%", "%", "{file}", name).Replace(e.Managed)
		if e.Early {
			return text
		}
		return t.resolve(RawText(text, render.Range{File: "<ansible_managed>", Line: 1}))
	})
}
