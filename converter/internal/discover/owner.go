package discover

import (
	"path/filepath"
	"slices"
	"strings"
)

type moduleText struct{ dir, text string }

// moduleThatNames returns the nearest module above a file that seems to read it, or "".
func moduleThatNames(modules []moduleText, path, text string) string {
	for _, module := range slices.Backward(modules) {
		folder := filepath.Base(filepath.Dir(path))
		if module.names(path) ||
			strings.Contains(text, "${") &&
				(strings.Contains(module.text, folder+"/*") || strings.Contains(module.text, folder+"/${")) {
			return module.dir
		}
	}
	return ""
}

// names reports whether a quoted path of the module may mean the file, going by as much of its end as is written out.
func (m moduleText) names(path string) bool {
	name := filepath.Base(path)
	for before, rest, found := strings.Cut(m.text, name+`"`); found; before, rest, found = strings.Cut(rest, name+`"`) {
		start := strings.LastIndexAny(before, "\"}%*\n") + 1
		head := before[:start]
		folders := before[start:]
		if strings.HasSuffix(head, `"${path.module}`) {
			if filepath.Join(m.dir, folders+name) == path {
				return true
			}
			continue
		}
		if !strings.HasSuffix(head, `"`) {
			_, folders, found = strings.Cut(folders, "/")
			if !found {
				continue
			}
		}
		tail := filepath.Join(string(filepath.Separator), folders+name) // from a root, a leading .. falls away
		if strings.HasSuffix(path, tail) {
			return true
		}
	}
	return false
}
