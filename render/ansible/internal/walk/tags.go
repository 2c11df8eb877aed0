package walk

import (
	"slices"

	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func (w *walk) runTags() []string {
	if len(w.config.Tags) == 0 {
		return []string{"all"}
	}
	return w.config.Tags
}

// tagsOf returns a task's own tags, and those that it inherits.
func (w *walk) tagsOf(t *playbook.Task, f *frame) []string {
	var tags []string
	for _, raw := range lists.Extend(f.context.Keywords.Tags, t.Tags...) {
		if !py.Is[string](raw) {
			raw = w.session.WithPlaceholders(w.staticTemplar(f.with(t.Keywords), t.At).Value(raw))
		}
		tags = append(tags, lists.Map(task.Listed(raw), w.session.Str)...)
	}
	return tags
}

// isChosen applies --tags and --skip-tags.
func (w *walk) isChosen(t *playbook.Task, f *frame) bool {
	tags := w.tagsOf(t, f)
	tagged := len(tags) > 0
	if !tagged {
		tags = []string{"untagged"}
	}
	run := w.runTags()
	skip := w.config.SkipTags
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	named := has("always") || slices.ContainsFunc(run, has)
	implied := !has("never") && (slices.Contains(run, "all") || tagged && slices.Contains(run, "tagged"))
	switch {
	case !named && !implied:
		return false
	case slices.Contains(skip, "all"):
		return has("always") && !slices.Contains(skip, "always")
	}
	return !slices.ContainsFunc(skip, has) && (!tagged || !slices.Contains(skip, "tagged"))
}
