package modules

import (
	"errors"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// looksLikeManifest judges a template that could not be rendered by how it is written.
func looksLikeManifest(source string, namedAsYAML bool) bool {
	if strings.Contains(source, "apiVersion") {
		return strings.Contains(source, "metadata")
	}
	for line := range strings.Lines(source) {
		line = strings.TrimSpace(line)
		if line != "" && line != "---" && line[0] != '#' {
			return namedAsYAML && (line[0] == '{' || strings.Contains(source, "include"))
		}
	}
	return false
}

// mayWriteManifest judges a template or copy task that is not carried out by the files that it names.
func mayWriteManifest(run *task.Run, world *World) bool {
	toYAML := isYAML(sketch(run, "dest"))
	if run.RawArgument("content") != nil {
		text := sketch(run, "content")
		return looksLikeManifest(text, false) || toYAML && strings.HasPrefix(text, render.PlaceholderPrefix)
	}
	sources := world.namedFiles(run)
	if len(sources) == 0 {
		name := sketch(run, "src")
		mayBeYAML := toYAML || isYAML(name) || strings.HasSuffix(name, "__")
		return strings.Contains(name, render.PlaceholderPrefix) && mayBeYAML
	}
	return slices.ContainsFunc(sources, func(source string) bool {
		paths := []string{source}
		if world.Disk.IsDir(source) {
			paths = world.Disk.FilesUnder(source, 0)
		}
		return slices.ContainsFunc(paths, func(path string) bool {
			text, _ := world.Disk.peek(path)
			return looksLikeManifest(text, toYAML || isYAML(path))
		})
	})
}

var errNoManifest = errors.New("no manifest")

// isManifest reports whether a text has documents, and each is an object with a name, or a list of such.
func (d *Disk) isManifest(run *task.Run, c content) bool {
	text := c.document.Text
	if !strings.Contains(text, "apiVersion") || !strings.Contains(text, "metadata") {
		return false
	}
	err := d.checkManifest(text)
	if err != nil && !errors.Is(err, errNoManifest) && c.missing == nil && !run.Harmless {
		cause := render.Diagnose(err, render.Range{}, "")
		message := "the file that " + run.Task.Title() + " writes looks like a manifest, but yields nothing: "
		at := c.document.Lines.Source(max(cause.Range.Line, 1))
		run.Log.Warn(run.Context.Trail, at, templar.CodePassedOver, message+cause.Message, "")
	}
	return err == nil
}

func (d *Disk) checkManifest(text string) error {
	nodes, err := d.session.Engine.ReadYAML(text)
	if err != nil {
		return err
	}
	isEmpty := func(node *pyyaml.Node) bool { return node.Kind == pyyaml.Scalar && node.Value == nil }
	nodes = slices.DeleteFunc(slices.Clone(nodes), isEmpty)
	if !areObjects(nodes) {
		return errNoManifest
	}
	return nil
}

func areObjects(nodes []*pyyaml.Node) bool {
	isOther := func(node *pyyaml.Node) bool {
		if !hasField(node, "apiVersion") || !hasField(node, "kind") {
			return true
		}
		if items := node.Get("items"); node.Get("kind").Value == "List" && items != nil {
			return !areObjects(items.Items)
		}
		return !hasField(node.Get("metadata"), "name")
	}
	return len(nodes) > 0 && !slices.ContainsFunc(nodes, isOther)
}

func hasField(node *pyyaml.Node, key string) bool {
	return node != nil && node.Get(key) != nil && py.Truth(node.Get(key).Value)
}
