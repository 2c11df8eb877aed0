// Package helm is the one [Release] that Terraform and Ansible both install. It merges [Values] as Helm does, finds
// out where a [Chart] comes from, and turns a release into objects: Flux's, Argo CD's, or the chart's own.
// Reading a release from a resource or a task is left to the renderers.
package helm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
)

// The codes of this package's diagnostics.
const (
	// CodeNoCounterpart names the arguments of a release that its form cannot express.
	CodeNoCounterpart = "no-counterpart"
	// CodeCredentials names a Secret that the user must create.
	CodeCredentials = "helm-credentials"
	// CodeUnpinned marks a release that follows the newest version of its chart.
	CodeUnpinned = "unpinned-chart"
	codeRefused  = "helm"
)

// Form is what a release becomes.
type Form string

// The forms. With the zero value, a release is a step that is not rendered.
const (
	Flux    Form = "flux"
	ArgoCD  Form = "argocd"
	Objects Form = "objects"
)

// The reason and the hint of a release that has no form.
const (
	NoFormReason = "it is a Helm release"
	NoFormHint   = "pass --helm flux, --helm argocd or --helm objects"
)

// Options say how releases become objects.
type Options struct {
	Form Form
	// KubeVersion, unless empty, is the version that a chart sees.
	KubeVersion string
	// GitRoot is the absolute folder from which Flux and Argo CD count the path of a local chart.
	GitRoot string
	// GitURL gives the address of that repository without credentials, or "". Argo CD needs it for a local chart.
	GitURL func() string
	// GitBranch is empty for the repository's default.
	GitBranch string
}

// Release is a chart that is installed under a name, with values.
type Release struct {
	// Step and At name the resource or task in messages.
	Step      string
	At        render.Range
	Name      *manifest.Node
	Namespace *manifest.Node
	Chart     Chart
	Values    *Values
	Arguments []Argument

	// hasEarlierValues says that Values has those of the installed release.
	hasEarlierValues bool
}

// Reuse adds the values of the installed release below its own, as Helm does. A null takes an earlier value away.
func (r *Release) Reuse(earlier *manifest.Node) {
	r.hasEarlierValues = true
	values := r.Values
	own := values.Root
	values.Root = earlier.Clone()
	dropNulled(values.Root, own)
	clear(values.positions)
	values.merge(values.Root, own)
}

// Result is a release in one form.
type Result struct {
	Objects []*manifest.Object
	// Namespace, unless nil, is what Helm creates if the cluster lacks it.
	Namespace *manifest.Object
	// LocalChart, unless empty, is the absolute path of a chart that the objects only name.
	LocalChart string
	// NotRendered, unless empty, is the reason why there are no objects, as a clause.
	NotRendered string
	// HasPostRenderer says that the objects lack the changes of one. That is a step of its own: [PostRendererStep].
	HasPostRenderer bool
	Diagnostics     render.Diagnostics
}

// PostRendererStep is the action of a post-renderer whose release is converted.
var PostRendererStep = cluster.NotRendered{
	Reason: "it is a program that changes the chart's objects, and the converted release does not run it",
	Hint:   "make its changes in another way before you apply the release, and then leave it out with --skip",
}

// Documents prints the objects.
func (r Result) Documents() []rendered.Document {
	var documents []rendered.Document
	for _, object := range slices.Concat([]*manifest.Object{r.Namespace}, r.Objects) {
		if object == nil {
			continue
		}
		document := rendered.Document{Text: string(manifest.AppendYAML(nil, object.Root)), Origin: object.Origin}
		if object.Root.Contains(rendered.Protected) {
			document.Spans = []rendered.Span{{End: len(document.Text), Marks: rendered.Protected}}
		}
		documents = append(documents, document)
	}
	return documents
}

// conversion is the work on one release.
type conversion struct {
	*Release
	options Options
	files   *rootfs.Files
	budget  *budget.Budget
	// carried has the settings that the form has expressed.
	carried map[Setting]bool
	result  Result
}

// Render returns the release in the form that the options ask for.
func (r *Release) Render(options Options, files *rootfs.Files, b *budget.Budget) Result {
	c := &conversion{Release: r, options: options, files: files, budget: b, carried: map[Setting]bool{}}
	err := r.checkName()
	c.result.HasPostRenderer = c.take(PostRenderer) != nil
	if err == nil && c.result.HasPostRenderer && options.Form == Objects {
		return Result{NotRendered: "it has a post-renderer, which is never run"}
	}
	if err == nil {
		switch options.Form {
		case Flux:
			err = c.flux()
		case ArgoCD:
			err = c.argoCD()
		case Objects:
			err = c.template()
		}
	}
	if err != nil {
		return Result{Diagnostics: render.Diagnostics{render.Diagnose(err, r.At, codeRefused)}}
	}
	if r.Chart.Kind == Local && options.Form != Objects {
		c.result.LocalChart = r.Chart.Name.Text
	}
	return c.result
}

// Action returns that of the step which installs the release.
func (r Result) Action(id cluster.ReleaseID) cluster.Release {
	return cluster.Release{ID: id, Objects: r.Objects, Namespace: r.Namespace, LocalChart: r.LocalChart}
}

const maxNameLength = 53

var validName = lazy.Regexp(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)

func (r *Release) checkName() error {
	name := r.Name.Text
	if r.Name.Marks.Has(rendered.Placeholder) || len(name) <= maxNameLength && validName().MatchString(name) {
		return nil
	}
	return render.Errorf(r.Name.Range(), render.CodeEvaluation, "Helm refuses the release name %q", shown(r.Name)).
		WithHint("a name has up to %d lower-case letters, digits, dashes and dots", maxNameLength)
}

// nodes returns all that decides which objects the chart gives.
func (r *Release) nodes() []*manifest.Node {
	return []*manifest.Node{r.Name, r.Namespace, r.Chart.Repository, r.Chart.Name, r.Chart.Version, r.Values.Root}
}

func anyHas(marks rendered.Marks, nodes ...*manifest.Node) bool {
	return slices.ContainsFunc(nodes, func(node *manifest.Node) bool { return node.Contains(marks) })
}

// shown returns a text as a message may quote it.
func shown(node *manifest.Node) string {
	if node.Marks.Has(rendered.Protected) {
		return manifest.Masked
	}
	return node.Text
}

func (c *conversion) report(severity render.Severity, code, message, hint string) {
	diagnostic := render.Diagnostic{Severity: severity, Code: code, Range: c.At, Message: message, Hint: hint}
	c.result.Diagnostics = append(c.result.Diagnostics, diagnostic)
}

// reportLeftovers names the arguments that the form has not expressed, and a chart that is not pinned.
func (c *conversion) reportLeftovers(tool string) {
	var names []string
	for _, argument := range c.Arguments {
		if !c.carried[argument.Setting] && !argument.IsDefault {
			names = append(names, argument.Name)
		}
	}
	if len(names) > 0 {
		slices.Sort(names)
		message := tool + " has no counterpart of " + strings.Join(slices.Compact(names), ", ") + " in " + c.Step
		c.report(render.Notice, CodeNoCounterpart, message, "")
	}
	if c.Chart.Kind != Local && c.Chart.Version.Str() == "" && c.Chart.Digest == "" {
		c.report(render.Warning, CodeUnpinned,
			c.Step+" names no chart version, so "+tool+" upgrades it to each new one",
			"set the version that is installed")
	}
}

// add yields an object. Its nodes that no argument wrote lead to the release.
func (c *conversion) add(root *manifest.Node) {
	c.result.Objects = append(c.result.Objects, c.object(root))
}

func (c *conversion) object(root *manifest.Node) *manifest.Object {
	root.Walk(func(node *manifest.Node) { node.At(cmp.Or(node.Range(), c.At)) })
	return &manifest.Object{Root: root, Origin: c.At}
}
