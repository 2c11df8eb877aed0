// Package operator knows what an Ansible operator does around its roles: how watches.yaml and a custom resource
// become one run with its variables, and what the cluster shows that run. It walks no task; package ansible does.
//
// [Open] reads an operator's folder, and [Operator.Reconcile] prepares the run for one resource.
package operator

import (
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
)

// WatchesName is the file that makes a folder an operator.
const WatchesName = "watches.yaml"

// AnsibleVersion is the version of ansible-core in the operator's image.
const AnsibleVersion = "2.18"

// Code is that of the messages about watches and resources.
const Code = "operator"

// imageHome is where the image has the operator's folder.
const imageHome = "/opt/ansible"

// Operator is a folder with a watches.yaml.
type Operator struct {
	// Dir is absolute.
	Dir string

	files   *rootfs.Files
	budget  *budget.Budget
	env     renderer.Environment
	watches []*watch
	// hidden has the variables that watches.yaml names and that sources may not see.
	hidden []string
}

// Open reads the watches of a folder, and checks them as the operator does when it starts.
func Open(files *rootfs.Files, b *budget.Budget, env renderer.Environment, dir string) (*Operator, render.Diagnostics) {
	o := &Operator{Dir: files.Abs(dir), files: files, budget: b, env: env}
	o.addDeployedEnv()
	if problems := o.readWatches(); problems.HasErrors() {
		return nil, problems
	}
	return o, nil
}

// Local turns a path under the image's home into the path in an operator's folder. Any other stays as it is.
func Local(dir, path string) string {
	if rest, inside := rootfs.Within(imageHome, path); inside && !isUnder(dir, path) {
		return filepath.Join(dir, rest)
	}
	return path
}

func isUnder(dir, path string) bool {
	_, inside := rootfs.Within(dir, path)
	return inside
}

// resolve returns the absolute path for one that starts at the image's home.
func (o *Operator) resolve(path string) string {
	if filepath.IsAbs(path) {
		return Local(o.Dir, filepath.Clean(path))
	}
	return filepath.Join(o.Dir, path)
}

// SearchPath returns the folders in an environment variable such as ANSIBLE_ROLES_PATH.
func (o *Operator) SearchPath(variable string) []string {
	var folders []string
	for _, folder := range filepath.SplitList(o.env.Visible[variable]) {
		folders = append(folders, o.resolve(folder))
	}
	return folders
}

// CollectionPaths returns the folders that may hold collections.
func (o *Operator) CollectionPaths() []string {
	return append(o.SearchPath("ANSIBLE_COLLECTIONS_PATH"), o.resolve(".ansible/collections"), o.resolve("collections"))
}

// Parts returns the absolute paths of its playbooks and roles, and of the SDK's folders that install and test it.
// They need not exist.
func (o *Operator) Parts() []string {
	var parts []string
	for _, folder := range []string{"roles", "playbooks", "config", "deploy", "bundle", "molecule"} {
		parts = append(parts, o.resolve(folder))
	}
	for _, watch := range o.watches {
		parts = append(parts, watch.source)
		if watch.finalizerSource != "" {
			parts = append(parts, watch.finalizerSource)
		}
	}
	return parts
}

// readValue reads the first document of a file.
func (o *Operator) readValue(name, text string) (*manifest.Node, render.Diagnostics) {
	o.budget.Admit(len(text))
	value, _, problems := manifest.ReadFirstValue(o.budget, rendered.FromFile(name, text))
	return value, withoutRendered(problems)
}

func (o *Operator) readObjects(name, text string) ([]*manifest.Object, render.Diagnostics) {
	o.budget.Admit(len(text))
	objects, problems := manifest.Read(o.budget, rendered.FromFile(name, text))
	return objects, withoutRendered(problems)
}

// withoutRendered drops the rendered text from messages about a plain file, whose source line says it all.
func withoutRendered(problems render.Diagnostics) render.Diagnostics {
	for i := range problems {
		problems[i].Rendered = nil
	}
	return problems
}

// manifestsIn returns the YAML and JSON files in a folder, down to a depth, in order of name.
func (o *Operator) manifestsIn(folder string, depth int) []string {
	entries, _ := o.files.ReadDir(folder) // an operator has only some of the usual folders
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case entry.IsDir() && depth > 0:
			paths = append(paths, o.manifestsIn(path, depth-1)...)
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)):
			paths = append(paths, path)
		}
	}
	return paths
}
