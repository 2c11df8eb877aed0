package helm

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// copyChart copies a local chart into helm's folder, so that helm reads nothing but what lies under the root, and
// reads a revision's files where one is compared. It returns the copy's path, and flags.
func (c *conversion) copyChart(dir string) (reference string, flags []string, err error) {
	source := c.Chart.Name.Text
	reference = "./chart"
	if c.files.IsFile(source) {
		reference += ".tgz"
	}
	copier := chartCopier{conversion: c}
	if err := copier.copy(source, filepath.Join(dir, reference), 0); err != nil {
		return "", nil, new(render.Diagnose(err, c.Chart.Name.Range(), render.CodeFile))
	}
	// With a dependency at a path, helm would read outside the copy.
	if c.take(DependencyUpdate).IsTrue() && !copier.namesPath {
		flags = []string{"--dependency-update"}
	}
	return reference, flags, nil
}

type chartCopier struct {
	*conversion
	count int
	bytes int
	// namesPath says that the chart may have a dependency with a file:// repository.
	namesPath bool
}

func (c *chartCopier) copy(source, target string, depth int) error {
	c.budget.Descend(depth)
	c.count++
	c.budget.Count(c.count, "files of a chart")
	if !c.files.IsDir(source) {
		data, err := c.files.ReadData(source)
		if err != nil {
			return err
		}
		c.bytes += len(data)
		c.budget.Reserve(c.bytes)
		if depth == 1 {
			c.namesPath = c.namesPath || hasPathDependency(c.budget, filepath.Base(source), string(data))
		}
		return os.WriteFile(target, data, 0o600)
	}
	entries, err := c.files.ReadDir(source)
	if err != nil {
		return err
	}
	if err := os.Mkdir(target, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if name == ".terraform" {
			continue
		}
		if err := c.copy(filepath.Join(source, name), filepath.Join(target, name), depth+1); err != nil {
			return err
		}
	}
	return nil
}

// hasPathDependency reports whether a file at the top of a chart lists a dependency that is read from a path.
func hasPathDependency(b *budget.Budget, name, text string) bool {
	if name != "Chart.yaml" && name != "requirements.yaml" {
		return false
	}
	root, _, _ := manifest.ReadFirstValue(b, rendered.FromFile(name, text))
	found := root == nil
	root.Walk(func(node *manifest.Node) { found = found || strings.HasPrefix(node.Text, "file://") })
	return found
}
