package starter

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/lazy"
)

var environmentName = lazy.Regexp(
	`(^|[-_])(dev|development|test|testing|qa|uat|int|integration|stage|staging|stg|` +
		`preprod|prod|production|prd|sandbox)\d*($|[-_])`,
)

func isEnvironmentName(name string) bool { return environmentName().MatchString(strings.ToLower(name)) }

// sharedNames mark the variables files that every environment takes.
var sharedNames = []string{"common", "shared", "global", "globals", "default", "defaults", "secret", "secrets"}

// variableFiles returns the environments that a module's tfvars files make, and the files that all of them take.
// They lie in the module, in a folder of it, or in a folder beside it or above.
func (r *repository) variableFiles(module string) (environments map[string]*environment, shared []string) {
	for _, dir := range append([]string{module}, r.subfolders(module)...) {
		environments, shared = r.filePerEnvironment(dir)
		if len(environments) > 1 {
			return environments, shared
		}
	}
	for _, above := range ancestors(module) {
		for _, dir := range append([]string{above}, r.subfolders(above)...) {
			environments = r.folderPerEnvironment(dir, module, above == module)
			if len(environments) > 1 {
				return environments, nil
			}
		}
	}
	return nil, nil
}

func (r *repository) filePerEnvironment(dir string) (environments map[string]*environment, shared []string) {
	environments = map[string]*environment{}
	for _, file := range r.tfvars(dir) {
		name := stem(path.Base(file))
		switch {
		case name == "terraform" || strings.Contains(path.Base(file), ".auto.") || sniff.IsTrialName(name):
		case slices.Contains(sharedNames, name):
			shared = append(shared, file)
		default:
			name = project.ToName(name)
			environments[name] = environments[name].withVarFile(file)
		}
	}
	if !areEnvironments(dir, slices.Collect(maps.Keys(environments))) {
		return nil, nil
	}
	return environments, shared
}

// folderPerEnvironment reads the folders in dir as environments. Outside the module, only the files that have its
// name or a shared one are for it.
func (r *repository) folderPerEnvironment(dir, module string, inModule bool) map[string]*environment {
	environments := map[string]*environment{}
	for _, folder := range r.subfolders(dir) {
		if sniff.IsTrialName(path.Base(folder)) || r.isModule(folder) {
			continue
		}
		var shared, own []string
		for _, file := range r.tfvars(folder) {
			if name := stem(path.Base(file)); slices.Contains(sharedNames, name) {
				shared = append(shared, file)
			} else if inModule || name == path.Base(module) {
				own = append(own, file)
			}
		}
		if len(own)+len(shared) > 0 {
			environments[project.ToName(path.Base(folder))] = &environment{varFiles: append(shared, own...)}
		}
	}
	if !areEnvironments(dir, slices.Collect(maps.Keys(environments))) {
		return nil
	}
	return environments
}

// areEnvironments tells environments from other things that lie side by side in a folder, such as applications.
func areEnvironments(dir string, names []string) bool {
	return sniff.HoldsEnvironments(path.Base(dir)) || slices.ContainsFunc(names, isEnvironmentName)
}

func (r *repository) subfolders(dir string) []string {
	var folders []string
	for _, entry := range r.entries(dir) {
		if entry.IsDir() {
			folders = append(folders, path.Join(dir, entry.Name()))
		}
	}
	return folders
}

func (r *repository) tfvars(dir string) []string {
	var files []string
	for _, entry := range r.entries(dir) {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tfvars") {
			files = append(files, path.Join(dir, entry.Name()))
		}
	}
	return files
}

func (r *repository) isModule(dir string) bool {
	return slices.ContainsFunc(r.entries(dir), sniff.IsModuleFile)
}

// rootsOfOneModule returns the root modules whose paths differ from a module's in one name, and that call a module
// that it calls, by that name. It also returns the path without the name.
func rootsOfOneModule(module source, all []source) (roots map[string]source, rest string) {
	parts := strings.Split(module.path, "/")
	for at := range parts {
		roots = map[string]source{}
		for _, other := range all {
			theirs := strings.Split(other.path, "/")
			alike := len(theirs) == len(parts) && slices.Equal(theirs[:at], parts[:at]) &&
				slices.Equal(theirs[at+1:], parts[at+1:])
			if alike && other.kind == module.kind && slices.ContainsFunc(other.calls, module.callsToo) {
				roots[project.ToName(theirs[at])] = other
			}
		}
		if len(roots) > 1 && areEnvironments(path.Join(parts[:at]...), slices.Collect(maps.Keys(roots))) {
			return roots, path.Join(slices.Delete(slices.Clone(parts), at, at+1)...)
		}
	}
	return nil, ""
}

func (s source) callsToo(module string) bool { return slices.Contains(s.calls, module) }
