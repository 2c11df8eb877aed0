package converter

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// CodeEmpty is the code of the warning that the inputs yield no object at all.
const CodeEmpty = "no-objects"

// Format is a way to print a result. Each result's Write method names those that it takes.
type Format string

// The formats.
const (
	FormatYAML     Format = "yaml"
	FormatJSON     Format = "json"
	FormatKYAML    Format = "kyaml"
	FormatText     Format = "text"
	FormatUnified  Format = "unified"
	FormatMarkdown Format = "markdown"
	FormatSARIF    Format = "sarif"
	FormatGitHub   Format = "github"
	FormatGitLab   Format = "gitlab"
	FormatJUnit    Format = "junit"
)

func unknownFormat(format Format) error { return fmt.Errorf("this result has no format %q", format) }

// Objects are rendered Kubernetes objects.
type Objects struct {
	list []*manifest.Object
}

// Len returns the number of objects.
func (o *Objects) Len() int { return len(o.list) }

// Write prints the objects as [FormatYAML], [FormatKYAML], or [FormatJSON], which is always one v1 List.
func (o *Objects) Write(w io.Writer, format Format) error {
	switch format {
	case FormatYAML:
		return manifest.WriteYAML(w, o.list)
	case FormatJSON:
		return manifest.WriteJSON(w, o.list)
	case FormatKYAML:
		return manifest.WriteKYAML(w, o.list)
	}
	return unknownFormat(format)
}

// Render returns the objects that the paths yield. A path is a template, a playbook, a role, a Terraform file or
// module, manifests, a folder of manifests, or "-" for [Options.Stdin].
func Render(ctx context.Context, paths []string, options Options) (*Objects, render.Diagnostics) {
	s, problems := openSession(ctx, paths, options, nil)
	if s == nil {
		return nil, problems
	}
	defer s.close()
	objects, diagnostics := s.objects(paths)
	if diagnostics.HasErrors() {
		return nil, s.finish(diagnostics)
	}
	diagnostics = append(diagnostics, s.normalize(objects, s.catalog(objects))...)
	if len(objects) == 0 {
		diagnostics = append(diagnostics, noObjects(paths))
	}
	return &Objects{objects}, s.finish(diagnostics)
}

// RenderRaw returns the text that each path yields, without reading it as YAML. For a template that is what
// Ansible's template module would write. A module or playbook gives its documents parted by ---.
func RenderRaw(ctx context.Context, paths []string, options Options) ([]string, render.Diagnostics) {
	s, problems := openSession(ctx, paths, options, nil)
	if s == nil {
		return nil, problems
	}
	defer s.close()
	outcomes, diagnostics := s.run(paths, s.loadRaw)
	if diagnostics.HasErrors() {
		return nil, s.finish(diagnostics)
	}
	texts := make([]string, len(outcomes))
	for i, out := range outcomes {
		parts := make([]string, len(out.documents))
		for j, document := range out.documents {
			if parts[j] = document.Text; out.kind == Terraform || out.kind == Ansible {
				parts[j] = "---\n" + strings.TrimSuffix(document.Text, "\n") + "\n"
			}
		}
		texts[i] = strings.Join(parts, "")
	}
	return texts, s.finish(diagnostics)
}

// run loads the named paths, and gathers all messages about them.
func (s *session) run(paths []string, load func(input) *outcome) ([]*outcome, render.Diagnostics) {
	inputs, diagnostics := s.expand(paths, s.options.From)
	outcomes := s.loadAll(inputs, load)
	return outcomes, append(diagnostics, s.gather(outcomes)...)
}

// gather returns the outcomes' messages, with those about their unknown values.
func (s *session) gather(outcomes []*outcome) (diagnostics render.Diagnostics) {
	var unknowns []render.Unknown
	for _, out := range outcomes {
		diagnostics, unknowns = append(diagnostics, out.diagnostics...), append(unknowns, out.unknowns...)
	}
	return append(append(diagnostics, s.missing(unknowns)...), s.howToSupply(unknowns)...)
}

func (s *session) objects(paths []string) ([]*manifest.Object, render.Diagnostics) {
	outcomes, diagnostics := s.run(paths, s.load)
	return objectsOf(outcomes), diagnostics
}

func objectsOf(outcomes []*outcome) (objects []*manifest.Object) {
	for _, out := range outcomes {
		objects = append(objects, out.objects...)
	}
	// Playbooks that are given together often share roles.
	if len(outcomes) > 1 && !slices.ContainsFunc(outcomes, func(out *outcome) bool { return out.kind != Ansible }) {
		return manifest.WithoutRepeats(objects)
	}
	return objects
}

func (s *session) catalog(objects []*manifest.Object) *kube.Catalog {
	return kube.NewCatalog(append(s.crds[:len(s.crds):len(s.crds)], objects...))
}

func (s *session) upgrade(objects []*manifest.Object) (diagnostics render.Diagnostics) {
	if s.options.UpgradeAPIs {
		for _, object := range objects {
			diagnostics = append(diagnostics, kube.Upgrade(object, s.version)...)
		}
	}
	return diagnostics
}

// normalize brings objects to the form that the options ask for, in place.
func (s *session) normalize(objects []*manifest.Object, catalog *kube.Catalog) render.Diagnostics {
	diagnostics := s.upgrade(objects)
	if s.options.Normalize == AsWritten {
		return diagnostics
	}
	for _, object := range objects {
		if s.options.Normalize == Canonical {
			catalog.Canonical(object)
		} else {
			kube.Clean(object)
		}
	}
	kube.Sort(objects)
	return diagnostics
}

func noObjects(paths []string) render.Diagnostic {
	return render.Diagnostic{
		Severity: render.Warning, Code: CodeEmpty, Message: "no Kubernetes object comes from " + some(paths),
	}
}
