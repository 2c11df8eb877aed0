package discover

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/lazy"
)

// moduleLooks is what the text of a module says of the files that it can reach.
type moduleLooks struct {
	// calls has the absolute folders of its local calls.
	calls []string
	// upwards has what follows the last ../ in its other paths. Where those start is not known.
	upwards []string
	// isOpen says that it may reach files that are neither below its folder, nor in those calls, nor on those paths.
	isOpen bool
}

func lookAtModule(dir string, entries []fs.DirEntry, text string, sources []string) moduleLooks {
	looks := moduleLooks{upwards: upwardPaths(text)}
	for _, source := range sources {
		looks.isOpen = looks.isOpen || strings.ContainsAny(source, `$\`) || filepath.IsAbs(source)
		if strings.HasPrefix(source, ".") {
			looks.calls = append(looks.calls, filepath.Join(dir, source))
		}
	}
	isHardToRead := func(entry fs.DirEntry) bool {
		return entry.Type()&fs.ModeSymlink != 0 || sniff.IsModuleFile(entry) && filepath.Ext(entry.Name()) == ".json"
	}
	// A script may name any file.
	runsScript := strings.Contains(text, "local-exec") || strings.Contains(text, "remote-exec") ||
		strings.Contains(text, "data.external.")
	looks.isOpen = looks.isOpen || runsScript || strings.Contains(text, "dirname(") || hasComputedSource(text) ||
		slices.ContainsFunc(entries, isHardToRead)
	return looks
}

var upwardPath = lazy.Regexp(`\.\./[\w./-]*|["/]\.\."`)

// upwardPaths returns, for each path with .. that is not a module's source, as much as is written out after the last.
// That starts with a slash, and may be no more.
func upwardPaths(text string) []string {
	var ends []string
	for line := range linesWith(text, "..") {
		for _, source := range sniff.ModuleSources(line) {
			line = strings.Replace(line, source, "", 1)
		}
		for _, match := range upwardPath().FindAllString(line, -1) {
			end := strings.TrimSuffix(match[strings.LastIndex(match, "..")+len(".."):], `"`)
			ends = append(ends, filepath.Join(string(filepath.Separator), end))
		}
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

// hasComputedSource reports whether a module call's source may be an expression, as OpenTofu allows.
func hasComputedSource(text string) bool {
	inCall := false
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, " \t")
		after, found := strings.CutPrefix(line, "module")
		if found && after != "" && strings.ContainsAny(after[:1], " \t\"") {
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
// elsewhere tells of their remote calls: neither they nor the modules that they call can reach anything of Kubernetes.
func (s *Search) InertModules() map[string]bool {
	var relevant []string
	for path, isRelevant := range s.relevant {
		if isRelevant {
			relevant = append(relevant, path)
		}
	}
	return s.modulesApartFrom(relevant)
}

// modulesApartFrom returns the folders of the modules that can reach none of some files, nor can those that they call.
func (s *Search) modulesApartFrom(files []string) map[string]bool {
	holdsFile := map[string]bool{}
	for _, path := range files {
		for dir := filepath.Dir(path); !holdsFile[dir]; dir = filepath.Dir(dir) {
			holdsFile[dir] = true
		}
	}
	allPaths := strings.Join(files, "\n")
	mayNameFile := func(end string) bool { return len(end) == 1 || strings.Contains(allPaths, end) }
	isApartItself := map[string]bool{}
	for dir, looks := range s.modules {
		isApartItself[dir] = !looks.isOpen && !holdsFile[dir] && !slices.ContainsFunc(looks.upwards, mayNameFile)
	}
	isApart := func(root string) bool {
		reached := []string{root}
		for i := 0; i < len(reached); i++ {
			if !isApartItself[reached[i]] {
				return false
			}
			for _, dir := range s.modules[reached[i]].calls {
				if !slices.Contains(reached, dir) {
					reached = append(reached, dir)
				}
			}
		}
		return !s.Files.IsDir(filepath.Join(root, ".terraform"))
	}
	apart := map[string]bool{}
	for dir := range s.modules {
		apart[dir] = isApart(dir)
	}
	return apart
}
