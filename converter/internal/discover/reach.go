package discover

import (
	"cmp"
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

func (f *folder) lookAtModule(entries []fs.DirEntry, text string, sources []string) *moduleLooks {
	looks := &moduleLooks{upwards: upwardPaths(text)}
	for _, entry := range entries {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tfvars") {
			values, _ := f.files.ReadText(filepath.Join(f.dir, entry.Name())) // a render reports what is wrong
			looks.upwards = append(looks.upwards, upwardPaths(values)...)
		}
	}
	for _, source := range sources {
		looks.isOpen = looks.isOpen || strings.ContainsAny(source, `$\`) || filepath.IsAbs(source)
		switch path := filepath.Join(f.dir, source); {
		case !strings.HasPrefix(source, "."):
		case f.files.IsFile(path): // such as the source of an upload
			looks.upwards = append(looks.upwards, upwardPaths(source)...)
		default:
			looks.calls = append(looks.calls, path)
		}
	}
	isHardToRead := func(entry fs.DirEntry) bool {
		return entry.Type()&fs.ModeSymlink != 0 || sniff.IsModuleFile(entry) && filepath.Ext(entry.Name()) == ".json"
	}
	looks.isOpen = looks.isOpen || strings.Contains(text, "dirname(") || hasComputedSource(text) ||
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
		if !inCall || !strings.Contains(line, "source") {
			continue
		}
		if len(sniff.ModuleSources(line)) > 0 {
			inCall = false
		} else if strings.HasPrefix(strings.ReplaceAll(line, " ", ""), "source=") {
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

// LoneModules returns the folders of the modules whose data files decide nothing: neither they nor the modules that
// they call name a file that is a candidate, or that is about Kubernetes.
func (s *Search) LoneModules() map[string]bool {
	var files []string
	for path, isRelevant := range s.relevant {
		if isRelevant && sniff.ByName(path) != sniff.Terraform {
			files = append(files, path)
		}
	}
	for _, c := range s.Candidates {
		if path := cmp.Or(c.Entry, c.Path); !s.folders[path] {
			files = append(files, path)
		}
	}
	return s.modulesApartFrom(files)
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
