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
	rootLooks
}

func (f *folder) lookAtModule(entries []fs.DirEntry, text string, sources sourceArguments) *moduleLooks {
	looks := &moduleLooks{upwards: upwardPaths(text), isOpen: sources.isComputed}
	looks.rootLooks = f.lookForRoot(entries, text)
	for _, source := range sources.ofResources {
		looks.upwards = append(looks.upwards, upwardPaths(source)...)
	}
	for _, entry := range entries {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tfvars") {
			values, _ := f.files.ReadEntry(f.dir, entry) // a render reports what is wrong
			looks.upwards = append(looks.upwards, upwardPaths(values)...)
		}
	}
	for _, source := range sources.others {
		looks.isOpen = looks.isOpen || strings.ContainsAny(source, `$\`) || filepath.IsAbs(source)
		switch path := filepath.Join(f.dir, source); {
		case !strings.HasPrefix(source, "."):
		case f.files.IsFile(path):
			looks.upwards = append(looks.upwards, upwardPaths(source)...)
		default:
			looks.calls = append(looks.calls, path)
		}
	}
	isHardToRead := func(entry fs.DirEntry) bool {
		return entry.Type()&fs.ModeSymlink != 0 || sniff.IsModuleFile(entry) && filepath.Ext(entry.Name()) == ".json"
	}
	looks.isOpen = looks.isOpen || strings.Contains(text, "dirname(") || slices.ContainsFunc(entries, isHardToRead)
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

// sourceArguments has the arguments named source in the text of a module.
type sourceArguments struct {
	// ofResources name no module, but such things as a file to upload.
	ofResources []string
	others      []string
	// isComputed says that the source of a module call may be an expression, as OpenTofu allows.
	isComputed bool
}

func sourcesIn(text string) (found sourceArguments) {
	inResource := false
	// lacksSource says that a module call has begun, and its source is still to come.
	lacksSource := false
	for line := range strings.Lines(text) {
		if line[0] == '}' || line[0] == 'r' {
			inResource = strings.HasPrefix(line, `resource "`)
		}
		line = strings.TrimLeft(line, " \t")
		after, isModule := strings.CutPrefix(line, "module")
		if isModule && after != "" && strings.ContainsAny(after[:1], " \t\"") {
			found.isComputed = found.isComputed || lacksSource
			lacksSource = !strings.Contains(after, "=") || strings.Contains(after, "source")
			inResource = false
		}
		if !strings.Contains(line, "source") {
			continue
		}
		switch sources := sniff.ModuleSources(line); {
		case inResource:
			found.ofResources = append(found.ofResources, sources...)
		case len(sources) > 0:
			found.others = append(found.others, sources...)
			lacksSource = false
		case lacksSource && strings.HasPrefix(strings.ReplaceAll(line, " ", ""), "source="):
			found.isComputed = true
		}
	}
	found.isComputed = found.isComputed || lacksSource
	return found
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
