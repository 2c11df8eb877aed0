package walk

import (
	"slices"

	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func (w *walk) runTags() []string {
	if len(w.config.Tags) == 0 {
		return []string{"all"}
	}
	return w.config.Tags
}

// isChosen applies --tags and --skip-tags.
func (w *walk) isChosen(task *playbook.Task, f *frame) bool {
	var tags []string
	for _, raw := range lists.Extend(f.Tags, task.Tags...) {
		if w.Step(1); !py.Is[string](raw) {
			raw = w.WithPlaceholders(w.staticTemplar(f.with(task.Keywords), task.At).Value(raw))
		}
		for _, tag := range listed(raw) {
			tags = append(tags, w.Str(tag))
		}
	}
	tagged := len(tags) > 0
	if !tagged {
		tags = []string{"untagged"}
	}
	run, skip := w.runTags(), w.config.SkipTags
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	switch {
	case !has("always") && !slices.ContainsFunc(run, has) &&
		(has("never") || !slices.Contains(run, "all") && (!tagged || !slices.Contains(run, "tagged"))):
		return false
	case slices.Contains(skip, "all"):
		return has("always") && !slices.Contains(skip, "always")
	}
	return !slices.ContainsFunc(skip, has) && (!tagged || !slices.Contains(skip, "tagged"))
}
