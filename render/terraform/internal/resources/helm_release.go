package resources

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// HelmRelease is the type of resource that is rendered only under --helm.
const HelmRelease = "helm_release"

const postRender = "postrender"

// releaseReader reads a helm_release as version 2.17 or 3.1 of the hashicorp/helm provider does.
type releaseReader struct {
	*Instance
	// unusable says that an argument has failed, or lacks a value while placeholders are off.
	unusable bool
}

func renderHelmRelease(i *Instance) cluster.Action {
	r := &releaseReader{Instance: i}
	release := &helm.Release{
		Step:      i.Address,
		At:        i.Block.At,
		Arguments: r.settings(),
		Name:      r.required("name"),
		Namespace: r.namespace(),
		Chart:     r.chart(),
		Values:    r.values(),
	}
	if r.unusable || i.Diagnostics.HasErrors() {
		return nil
	}
	result := release.Render(i.Eval.Options.Helm, i.Eval.Files, i.Eval.Budget)
	i.Diagnostics = append(i.Diagnostics, result.Diagnostics...)
	i.HasPostRenderer = result.HasPostRenderer
	switch {
	case result.Diagnostics.HasErrors():
		return nil
	case result.NotRendered != "":
		return cluster.NotRendered{Reason: result.NotRendered}
	case i.Raw:
		i.Documents = append(i.Documents, result.Documents()...)
		return nil
	}
	return result.Action(cluster.ReleaseID{Namespace: release.Namespace.Text, Name: release.Name.Text})
}

// DescribeRelease puts the merged values among the arguments of a release that is not rendered. Unless all of them
// are known, the arguments that they come from stay too. It returns the values, or nil, and reports nothing.
func DescribeRelease(i *Instance, arguments *manifest.Node) *manifest.Node {
	r := &releaseReader{Instance: i}
	for _, name := range []string{"repository", "chart"} {
		if arguments.Get(name).Is(manifest.String) && r.hideLogin(arguments.Get(name)) {
			arguments.Get(name).Mark(rendered.Protected)
		}
	}
	values := r.values().Root
	if i.Diagnostics.HasErrors() {
		return nil
	}
	written := arguments.Delete("values")
	if r.unusable || len(i.Causes) > 0 {
		if written != nil {
			arguments.Set("(values as written)", written)
		}
		values.Walk(func(node *manifest.Node) { node.Marks &^= rendered.Placeholder })
	} else {
		for _, name := range setterArguments {
			arguments.Delete(name)
		}
	}
	arguments.Set("values", values)
	return values
}

// filled is [Instance.Require] for a reader that goes on, to name all that is missing. It gives null for a failure.
func (r *releaseReader) filled(name string, v cty.Value) cty.Value {
	v, usable := r.Require(name, v)
	r.unusable = r.unusable || !usable
	if !usable && !v.IsWhollyKnown() {
		return cty.NullVal(cty.String)
	}
	return v
}

// tree returns a value with placeholders, or nil for null.
func (r *releaseReader) tree(name string, v cty.Value, origin Origin) *manifest.Node {
	v = r.filled(name, v)
	r.Eval.Budget.Reserve(r.Eval.Measure(v).Indented())
	node := Tree(v, origin)
	if node == nil {
		r.Report(render.Errorf(origin.At, render.CodeEvaluation, "%s has an infinite number", name))
	}
	if node.Is(manifest.Null) {
		return nil
	}
	return node
}

func (r *releaseReader) argument(name string, ty cty.Type) *manifest.Node {
	return r.tree(name, r.Argument(name, ty), r.OriginOf(r.Written(name), r.RangeOf(name)))
}

func (r *releaseReader) required(name string) *manifest.Node {
	if r.Argument(name, cty.String).IsNull() {
		r.reportAbsent(name)
	}
	return cmp.Or(r.argument(name, cty.String), manifest.NewString(""))
}

// ReleaseNamespace returns the namespace of a release, or the provider's default for it.
func ReleaseNamespace(i *Instance) cty.Value {
	const variable = "HELM_NAMESPACE"
	namespace := i.Argument("namespace", cty.String)
	if bare, _ := namespace.Unmark(); !bare.IsNull() && !bare.RawEquals(cty.StringVal("")) {
		return namespace
	}
	env := i.Eval.Options.Env
	if env.Hides(variable) && !env.Closed {
		return i.Eval.HiddenEnv(variable)
	}
	return cty.StringVal(cmp.Or(env.Visible[variable], "default"))
}

func (r *releaseReader) namespace() *manifest.Node {
	const name = "namespace"
	return r.tree(name, ReleaseNamespace(r.Instance), r.OriginOf(r.Written(name), r.RangeOf(name)))
}

func (r *releaseReader) chart() helm.Chart {
	repository := r.argument("repository", cty.String)
	name := r.required("chart")
	version := r.argument("version", cty.String)
	r.hideLogin(repository)
	r.hideLogin(name)
	if version.Str() == "" {
		if devel := r.argument("devel", cty.Bool); devel.IsTrue() {
			version = manifest.NewString(">0.0.0-0").From(devel)
		}
	}
	// The provider takes a repository that is no URL for the start of the chart's name: an alias or a folder.
	start := repository.Str()
	if start != "" && !strings.Contains(start, "://") && !strings.HasPrefix(start, render.PlaceholderPrefix) {
		if !strings.Contains(name.Text, "/") {
			name = manifest.NewString(start + "/" + name.Text).From(name).From(repository)
		}
		repository = nil
	}
	chart := helm.Locate(r.Eval.Files, r.Eval.Base(name.Text), repository, name, version)
	if chart.Kind == helm.Local {
		r.Eval.Use(filepath.Join(chart.Name.Text, "Chart.yaml"), 0)
	}
	return chart
}

// hideLogin keeps the password in a URL out of messages, and reports whether the URL has a login.
func (r *releaseReader) hideLogin(address *manifest.Node) bool {
	return helm.HideLogin(r.Eval.Options.Secrets, address.Str())
}

// releaseSetting is an argument that says how a release is installed.
type releaseSetting struct {
	setting helm.Setting
	// fallback is the provider's default, and gives the type.
	fallback cty.Value
}

var releaseSettings = map[string]releaseSetting{
	"atomic":                     {helm.Atomic, cty.False},
	"cleanup_on_fail":            {helm.CleanupOnFail, cty.False},
	"create_namespace":           {helm.CreateNamespace, cty.False},
	"dependency_update":          {helm.DependencyUpdate, cty.False},
	"disable_openapi_validation": {helm.DisableOpenAPIValidation, cty.False},
	"disable_webhooks":           {helm.DisableHooks, cty.False},
	"force_update":               {helm.Force, cty.False},
	"max_history":                {helm.MaxHistory, cty.Zero},
	"pass_credentials":           {helm.PassCredentials, cty.False},
	"replace":                    {helm.Replace, cty.False},
	"reuse_values":               {helm.ReuseValues, cty.False},
	"skip_crds":                  {helm.SkipCRDs, cty.False},
	"take_ownership":             {helm.TakeOwnership, cty.False},
	"timeout":                    {helm.Timeout, cty.NumberIntVal(300)},
	"wait":                       {helm.Wait, cty.True},
	"wait_for_jobs":              {helm.WaitForJobs, cty.False},
}

// mereArguments count by being there, so they need no values. All that are not listed anywhere are [helm.Other].
var mereArguments = map[string]helm.Setting{
	postRender:             helm.PostRenderer,
	"repository_ca_file":   helm.Certificate,
	"repository_cert_file": helm.Certificate,
	"repository_key_file":  helm.Certificate,
	"repository_password":  helm.Password,
	"repository_username":  helm.Username,
}

// readElsewhere are the arguments that are Terraform's own, or give the name, the chart and the values.
var readElsewhere = append([]string{
	"count", "depends_on", "for_each", "lifecycle", "provider", "provisioner", "connection",
	"name", "namespace", "repository", "chart", "version", "devel", "values", "set_wo_revision",
}, setterArguments...)

func (r *releaseReader) settings() (arguments []helm.Argument) {
	for _, name := range slices.Sorted(maps.Keys(releaseSettings)) {
		row := releaseSettings[name]
		fallback := Tree(row.fallback, Origin{})
		node := cmp.Or(r.argument(name, row.fallback.Type()), fallback)
		argument := helm.Argument{Name: name, Setting: row.setting, Value: node, IsDefault: node.Equal(fallback)}
		if row.setting == helm.Timeout {
			argument.Value = manifest.NewString(node.Text + "s").From(node)
		}
		arguments = append(arguments, argument)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Block.Body.Attributes)) {
		if _, isRead := releaseSettings[name]; !isRead && !slices.Contains(readElsewhere, name) && r.isSet(name) {
			arguments = append(arguments, r.mereArgument(name))
		}
	}
	for _, block := range r.Eval.NestedBlocks(r.Block) {
		if !slices.Contains(readElsewhere, block.Type) && !r.runsNoProgram(block) {
			arguments = append(arguments, r.mereArgument(block.Type))
		}
	}
	return arguments
}

// isSet reports whether an argument may be other than null, empty, or the default of a switch.
func (r *releaseReader) isSet(name string) bool {
	v, _ := r.Argument(name, cty.DynamicPseudoType).Unmark()
	if !v.IsKnown() {
		return true
	}
	if name == postRender && !v.IsNull() {
		return !r.lacksBinaryPath(v)
	}
	return !v.IsNull() && !v.RawEquals(cty.StringVal("")) && !v.RawEquals(cty.BoolVal(name == "render_subchart_notes"))
}

// runsNoProgram reports whether a block is a postrender that the provider passes over.
func (r *releaseReader) runsNoProgram(block eval.Block) bool {
	return block.Type == postRender && r.lacksBinaryPath(BodyValue(r.Eval, block))
}

// lacksBinaryPath reports whether a post-renderer surely names no program. Wrapper modules switch it off that way.
func (r *releaseReader) lacksBinaryPath(postRenderer cty.Value) bool {
	path, err := r.Eval.Index(postRenderer, cty.StringVal("binary_path"), r.Block.At)
	path, marks := path.Unmark()
	return err == nil && !value.IsProvisional(marks) && (path.IsNull() || path.RawEquals(cty.StringVal("")))
}

func (r *releaseReader) mereArgument(name string) helm.Argument {
	argument := helm.Argument{Name: name, Setting: mereArguments[name], Value: manifest.NewBool(true)}
	if argument.Setting != helm.Username && argument.Setting != helm.Password {
		return argument
	}
	// Only helm needs a login, and only for some charts. It says so if it is given a placeholder.
	aside := *r.Instance
	aside.Causes = nil
	aside.Diagnostics = nil
	login := (&releaseReader{Instance: &aside}).argument(name, cty.String)
	argument.Value = cmp.Or(login, &manifest.Node{Marks: rendered.Placeholder})
	if argument.Setting == helm.Password {
		aside.protectNode(argument.Value)
	}
	return argument
}
