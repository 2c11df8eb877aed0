package modules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// hiddenKey finds each key of a field such as metadata.annotations[example.com/a] or spec.ports[0].name.
var hiddenKey = lazy.Regexp(`\[[^\]]*\]|[^.\[]+`)

// hideFields takes what the option hidden_fields names out of a result.
func hideFields(run *task.Run, objects ...py.Value) {
	var paths [][]string
	for _, field := range run.Texts("hidden_fields") {
		keys := hiddenKey().FindAllString(field, -1)
		for i, key := range keys {
			keys[i] = strings.Trim(key, "[]")
		}
		paths = append(paths, keys)
	}
	for _, object := range objects {
		hide(object, paths)
	}
}

// hide returns a value without the fields, and reports whether it stays. What it has emptied does not.
func hide(v py.Value, paths [][]string) (rest py.Value, stays bool) {
	if len(paths) == 0 {
		return v, true
	}
	if slices.ContainsFunc(paths, func(path []string) bool { return len(path) == 0 }) {
		return nil, false
	}
	switch v := v.(type) {
	case *py.List:
		kept := py.NewList()
		for i, item := range v.Items() {
			if item, stays := hide(item, pathsBelow(paths, strconv.Itoa(i))); stays {
				kept.Append(item)
			}
		}
		return kept, kept.Len() > 0
	case *py.Dict:
		for _, key := range lists.Distinct(lists.Map(paths, func(path []string) string { return path[0] })) {
			item, isListed := v.Named(key)
			if item, stays := hide(item, pathsBelow(paths, key)); !stays {
				v.Delete(key)
			} else if isListed {
				v.Set(key, item)
			}
		}
		return v, v.Len() > 0
	}
	return v, true
}

func pathsBelow(paths [][]string, key string) (below [][]string) {
	for _, path := range paths {
		if path[0] == key {
			below = append(below, path[1:])
		}
	}
	return below
}
