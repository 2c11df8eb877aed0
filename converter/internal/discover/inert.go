package discover

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
)

// moduleLooks is what the text of a module says of the files that it can reach.
type moduleLooks struct {
	// calls has the absolute folders of its local calls.
	calls []string
	// isOpen says that it may reach files that are neither below its folder nor in those calls.
	isOpen bool
}

func lookAtModule(dir string, entries []fs.DirEntry, text string) moduleLooks {
	var looks moduleLooks
	sources := sniff.ModuleSources(text)
	upwards := strings.Count(text, "../") + strings.Count(text, `/.."`) + strings.Count(text, "dirname(")
	for _, source := range sources {
		upwards -= strings.Count(source, "../")
		looks.isOpen = looks.isOpen || strings.ContainsAny(source, `$\`) || filepath.IsAbs(source)
		if strings.HasPrefix(source, ".") {
			looks.calls = append(looks.calls, filepath.Join(dir, source))
		}
	}
	isHardToRead := func(entry fs.DirEntry) bool {
		return entry.Type()&fs.ModeSymlink != 0 || sniff.IsModuleFile(entry) && filepath.Ext(entry.Name()) == ".json"
	}
	looks.isOpen = looks.isOpen || upwards > 0 || hasComputedSource(text) || slices.ContainsFunc(entries, isHardToRead)
	return looks
}

// hasComputedSource reports whether a module call's source may be an expression, as OpenTofu allows.
func hasComputedSource(text string) bool {
	inCall := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if after, found := strings.CutPrefix(
			line,
			"module",
		); found && after != "" &&
			strings.ContainsAny(after[:1], " \t\"") {
			if inCall {
				return true
			}
			inCall = !strings.Contains(after, "=") || strings.Contains(after, "source")
		}
		if inCall && strings.Contains(line, "source") && len(sniff.ModuleSources(line)) > 0 {
			inCall = false
		}
		if inCall && strings.HasPrefix(strings.ReplaceAll(line, " ", ""), "source=") {
			return true
		}
	}
	return inCall
}

// InertModules returns the folders of the modules that cannot turn out to be sources, unless a state or a data folder
// elsewhere tells of their remote calls: neither they nor the modules that they call have anything of Kubernetes
// in or below their folders, and they name nothing outside of those.
func (s *Search) InertModules() map[string]bool {
	holdsRelevant := map[string]bool{}
	for path, isRelevant := range s.relevant {
		for dir := filepath.Dir(path); isRelevant && !holdsRelevant[dir]; dir = filepath.Dir(dir) {
			holdsRelevant[dir] = true
		}
	}
	isInert := func(root string) bool {
		reached := []string{root}
		for i := 0; i < len(reached); i++ {
			looks, found := s.modules[reached[i]]
			if !found || looks.isOpen || holdsRelevant[reached[i]] {
				return false
			}
			for _, dir := range looks.calls {
				if !slices.Contains(reached, dir) {
					reached = append(reached, dir)
				}
			}
		}
		return !s.Files.IsDir(filepath.Join(root, ".terraform"))
	}
	inert := map[string]bool{}
	for dir := range s.modules {
		inert[dir] = isInert(dir)
	}
	return inert
}
