package modules

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

const (
	helmModule  = "helm"
	helmOptions = "chart_ref chart_repo_url chart_version dependency_update dep_up release_name name " +
		"release_namespace namespace release_state state release_values values values_files update_repo_cache " +
		"disable_hook force purge wait wait_timeout timeout atomic create_namespace post_renderer replace skip_crds " +
		"history_max set_values reuse_values reset_values reset_then_reuse_values insecure_skip_tls_verify " +
		"skip_tls_certs_check plain_http take_ownership skip_schema_validation binary_path context kube_context " +
		"kubeconfig kubeconfig_path host ca_cert ssl_ca_cert validate_certs verify_ssl api_key"
	// defaultHistory is helm's own limit on revisions.
	defaultHistory = 10
)

// installRelease is the helm module, under --helm.
func installRelease(run *task.Run, world *World) {
	run.Bind(helmOptions)
	step := newStep(run, moduleName(run))
	step.Cluster = world.clusterOf(run)
	release := &helm.Release{
		Step:      run.Task.Title(),
		At:        run.Task.At,
		Name:      requiredText(run, "release_name", "name"),
		Namespace: requiredText(run, "release_namespace", "namespace"),
	}
	id := cluster.ReleaseID{Namespace: release.Namespace.Text, Name: release.Name.Text}
	isAbsent := isReleaseAbsent(run)
	switch {
	case run.InCheckMode():
	case run.LeftOut:
		world.notRendered(run, step.Type, "", "")
	case isAbsent && run.Guessed.Join(run.Doubt) != nil:
		reason := "it removes a release, and needs " + task.Needs(run.Guessed.Join(run.Doubt))
		world.notRendered(run, step.Type, reason, task.SupplyHint)
	case isAbsent:
		step.Action = cluster.Uninstall{ID: id, Marks: release.Name.Marks | release.Namespace.Marks}
		_, err := world.do(run, step, false)
		py.Check(err)
		delete(world.releases, installedRelease{step.Cluster, id})
	case strings.Contains(sketch(run, "values_files"), "://"):
		world.notRendered(run, step.Type, "it reads values from the network", "keep a copy beside the playbook")
	default:
		release.Arguments = releaseSettings(run)
		readChart(run, world, release)
		release.Values, _ = releaseValues(run, world)
		if !world.reuseValues(run, release, installedRelease{step.Cluster, id}) {
			world.notRendered(run, step.Type, "it keeps the values of an earlier step that is not rendered", "")
			break
		}
		run.Matters("its release is included")
		if run.Guessed == nil || run.Templar.Placeholders {
			renderRelease(run, world, release, step, id)
		}
	}
	assumeResult(run, world)
}

func renderRelease(run *task.Run, world *World, release *helm.Release, step cluster.Step, id cluster.ReleaseID) {
	session := world.session
	result := release.Render(session.Engine.Helm, session.Engine.Files, session.Budget())
	if result.NotRendered != "" {
		world.notRendered(run, step.Type, result.NotRendered, "")
		return
	}
	// These are no failures of the task, so ignore_errors must not hide them.
	session.Diagnostics = append(session.Diagnostics, result.Diagnostics...)
	action := result.Action(id)
	action.Upgrade = true
	step.Action = action
	_, err := world.do(run, step, false)
	py.Check(err)
	world.releases[installedRelease{step.Cluster, id}] = release.Values.Root
	if session.Engine.Helm.Form != helm.Objects {
		world.installUnseen(step.Cluster, id.Namespace)
	}
	if result.HasPostRenderer {
		addPostRenderer(run, world, step)
	}
}

// addPostRenderer yields the step TASK.post_renderer.
func addPostRenderer(run *task.Run, world *World, step cluster.Step) {
	step.Type = "post_renderer"
	step.Name += "." + step.Type
	step.Action = cluster.LeftOut{}
	if !run.Templar.Engine.Steps.Skips(step.Name) {
		action := helm.PostRendererStep
		action.Arguments = world.argumentsOf(run)
		step.Action = action
	}
	world.Steps.AddOnce(step, run.Host)
}

func isReleaseAbsent(run *task.Run) bool {
	state := cmp.Or(run.Text("release_state", "state"), "present")
	if state != "present" && state != "absent" && run.Guessed == nil {
		py.Fail("release_state must be present or absent, not %s", state)
	}
	return state == "absent"
}

// optionPlace returns the line of an option.
func optionPlace(run *task.Run, names ...string) render.Range {
	return render.Range{File: run.Task.At.File, Line: run.ArgumentNode(names...).Line}
}

// textNode returns a value as text with placeholders, or nil if it is empty.
func textNode(run *task.Run, v py.Value, at render.Range) *manifest.Node {
	v = releasePart(run, v, render.ShapeText)
	if run.Spell(py.Plain(v)) == "" {
		return nil
	}
	return run.Templar.ToNode(run.Templar.MarkedText(v), at)
}

// releasePart returns a part of a release with placeholders. In a chart's templates it may decide anything.
func releasePart(run *task.Run, v py.Value, shape render.Shape) py.Value {
	if run.Templar.Engine.Helm.Form == helm.Objects {
		run.Shaped(v, shape)
	}
	return run.Printed(v, shape)
}

func optionText(run *task.Run, names ...string) *manifest.Node {
	return textNode(run, run.MarkedArgument(names...), optionPlace(run, names...))
}

func requiredText(run *task.Run, names ...string) *manifest.Node {
	node := optionText(run, names...)
	if node == nil {
		py.Fail("%s needs the option %s", run.Action, names[0])
	}
	return node
}

func readChart(run *task.Run, world *World, release *helm.Release) {
	engine := run.Templar.Engine
	name := requiredText(run, "chart_ref")
	url := optionText(run, "chart_repo_url")
	version := optionText(run, "chart_version")
	helm.HideLogin(engine.Secrets, name.Text)
	helm.HideLogin(engine.Secrets, url.Str())
	if strings.HasPrefix(name.Text, "~/") {
		name.Text = world.Disk.Join("", name.Text)
	}
	release.Chart = helm.Locate(engine.Files, run.Templar.Paths.Base, url, name, version)
	alias, chart, _ := strings.Cut(name.Text, "/")
	if repository := world.repositories[alias]; repository != nil && release.Chart.Kind == helm.Aliased {
		url = cmp.Or(textNode(run, repository.url, repository.at), manifest.NewString(alias).From(name))
		helm.HideLogin(engine.Secrets, url.Str())
		release.Chart = helm.InRepository(url, manifest.NewString(chart).From(name), version)
		release.Arguments = append(release.Arguments, repository.arguments...)
	}
}

// releaseSwitches are the options that are booleans and off by default.
var releaseSwitches = []struct {
	names   string
	setting helm.Setting
}{
	{"atomic", helm.Atomic},
	{"create_namespace", helm.CreateNamespace},
	{"dependency_update dep_up", helm.DependencyUpdate},
	{"disable_hook", helm.DisableHooks},
	{"force", helm.Force},
	{"insecure_skip_tls_verify skip_tls_certs_check", helm.Other},
	{"plain_http", helm.PlainHTTP},
	{"replace", helm.Replace},
	{"reset_then_reuse_values", helm.Other},
	{"skip_crds", helm.SkipCRDs},
	{"skip_schema_validation", helm.SkipSchemaValidation},
	{"take_ownership", helm.TakeOwnership},
	{"wait", helm.Wait},
}

func releaseSettings(run *task.Run) (arguments []helm.Argument) {
	add := func(name string, setting helm.Setting, value *manifest.Node) {
		if value != nil {
			isOff := value.Is(manifest.Bool) && !value.IsTrue()
			arguments = append(arguments, helm.Argument{Name: name, Setting: setting, Value: value, IsDefault: isOff})
		}
	}
	for _, row := range releaseSwitches {
		names := strings.Fields(row.names)
		add(names[0], row.setting, optionSwitch(run, false, names...))
	}
	// Helm ignores --reuse-values beside --reset-values, which the module passes by default.
	if reuse := optionSwitch(run, false, "reuse_values"); !optionSwitch(run, true, "reset_values").IsTrue() {
		add("reuse_values", helm.ReuseValues, reuse)
	}
	add("timeout", helm.Timeout, optionText(run, "timeout"))
	if optionSwitch(run, false, "wait").Text != "false" {
		add("wait_timeout", helm.Timeout, optionText(run, "wait_timeout"))
	}
	add("post_renderer", helm.PostRenderer, optionText(run, "post_renderer"))
	return append(arguments, historyLimit(run))
}

// optionSwitch returns an option as a boolean, or as its placeholder.
func optionSwitch(run *task.Run, otherwise bool, names ...string) *manifest.Node {
	v := run.MarkedArgument(names...)
	at := optionPlace(run, names...)
	if run.Markers(v) != nil {
		return run.Templar.ToNode(releasePart(run, v, render.ShapeBool), at)
	}
	return manifest.NewBool(run.Flag(run.RawArgument(names...), otherwise)).At(at)
}

func historyLimit(run *task.Run) helm.Argument {
	argument := helm.Argument{Name: "history_max", Setting: helm.MaxHistory}
	argument.Value = optionText(run, argument.Name)
	limit, err := strconv.ParseInt(argument.Value.Str(), 10, 64)
	switch {
	case argument.Value == nil:
		argument.Value = manifest.NewInt(defaultHistory)
		argument.IsDefault = true
	case err == nil:
		argument.Value = manifest.NewInt(limit).From(argument.Value)
	case run.Guessed == nil:
		py.Fail("history_max must be a whole number")
	}
	return argument
}
