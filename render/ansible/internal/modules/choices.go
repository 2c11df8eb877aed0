package modules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/wordlist"
	"github.com/kubeplain/kubeplain/render/ansible/internal/describe"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// choices is what tasks have chosen for the later ones, as `oc login` and `kubectl config use-context` do.
type choices struct {
	made []choice
	// skipped has the steps for the choices that --skip names.
	skipped []cluster.Step
	// first has, for each form of command, the cluster that it chose as the default one.
	first map[string]string
	// cluster is the name of the one that steps go to unless they name one. It is empty for the default one.
	cluster string
	// latest and beforeLatest are the last two moves, for kubectx -.
	latest       move
	beforeLatest move
	// unnamed has the clusters whose names may not be shown.
	unnamed []string
}

// move is the choice of a cluster.
type move struct {
	clustertool.Choice
	isProtected bool
}

type choice struct {
	task *playbook.Task
	host string
	line *manifest.Node
	// details is the task's description, if the line does not tell all and the walk describes.
	details *manifest.Node
	// describes says that the walk does.
	describes bool
}

// accountVariables choose among clusters of the same name.
var accountVariables = []string{"AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "CLOUDSDK_CORE_PROJECT"}

// noteChoices records what a task that is not followed chooses.
func noteChoices(run *task.Run, world *World) {
	noteKubeconfigFile(run, world)
	for _, command := range world.allCommandsOf(run) {
		if chosen, isChoice := command.Choice(); isChoice {
			world.choose(run, chosen)
		}
	}
}

// noteKubeconfigFile records a module that writes the default kubeconfig.
func noteKubeconfigFile(run *task.Run, world *World) {
	if !wordlist.Has("copy template fetch get_url file", run.Action) {
		return
	}
	dest := run.RawArgument("dest", "path")
	if source, isSource := dest.(*templar.Source); isSource {
		dest = source.Text // to evaluate it again would slow every such task
	}
	path, _ := dest.(string)
	if !clustertool.IsOwnKubeconfig(path) || run.RawArgument("src", "content", "url") == nil {
		return
	}
	chosen := clustertool.Choice{Form: clustertool.CopiedKubeconfig, IsOpaque: true}
	if name := sketch(run, "src"); name != "" {
		chosen.Values = []string{name}
	}
	world.choose(run, chosen)
}

func (w *World) choose(run *task.Run, chosen clustertool.Choice) {
	c := &w.Steps.choices
	if chosen.Form == clustertool.CopiedKubeconfig && slices.ContainsFunc(chosen.Values, cluster.IsNodeKubeconfig) {
		return
	}
	if step := newStep(run, chosen.Form); run.Templar.Engine.Steps.Skips(step.Name) {
		step.Action = cluster.LeftOut{}
		if !slices.ContainsFunc(c.skipped, func(other cluster.Step) bool { return other.At == step.At }) {
			c.skipped = append(c.skipped, step)
		}
		return
	}
	made := choice{task: run.Task, host: run.Host, line: lineOf(run, chosen), describes: w.Describes()}
	if w.Describes() && (chosen.IsOpaque || run.Doubt != nil) {
		made.details = w.describe(run).Finish()
		made.details.Mark(rendered.Protected) // it has the credentials too
	}
	for _, earlier := range slices.Backward(c.made) {
		if earlier.task != made.task {
			break
		}
		if earlier.host != made.host && earlier.line.Text == made.line.Text {
			return
		}
	}
	c.made = append(c.made, made)
	if chosen.Cluster != "" && run.Doubt == nil && environmentVariable(run, []string{"KUBECONFIG"}) == nil {
		c.move(move{chosen, made.line.Marks.Has(rendered.Protected)}, w.Steps.hasActed)
	}
}

// move sends later steps to a cluster of their own, if a command of the same form has chosen another for earlier ones.
// Commands of two forms may well spell one cluster in two ways.
func (c *choices) move(chosen move, hasActed bool) {
	if chosen.Cluster == "-" {
		chosen = c.beforeLatest
	}
	c.beforeLatest = c.latest
	c.latest = chosen
	if chosen.Cluster == "" { // back to where the run began
		c.cluster = ""
		return
	}
	if c.first == nil {
		c.first = map[string]string{}
	}
	if !hasActed || c.first[chosen.Form] == "" && c.cluster == "" {
		c.first[chosen.Form] = chosen.Cluster
	}
	switch {
	case c.first[chosen.Form] == "":
	case c.first[chosen.Form] == chosen.Cluster:
		c.cluster = ""
	case chosen.isProtected || chosen.IsOpaque:
		if !slices.Contains(c.unnamed, chosen.Cluster) {
			c.unnamed = append(c.unnamed, chosen.Cluster)
		}
		c.cluster = "chosen-" + strconv.Itoa(slices.Index(c.unnamed, chosen.Cluster)+1)
	default:
		c.cluster = chosen.Cluster
	}
}

// lineOf spells a choice as a command without its credentials.
func lineOf(run *task.Run, chosen clustertool.Choice) *manifest.Node {
	t := run.Templar
	values := slices.Clone(chosen.Values)
	raws := run.Sources()
	program, _, _ := strings.Cut(chosen.Form, " ")
	for _, name := range accountVariables {
		raw := environmentVariable(run, []string{name})
		if raw != nil && wordlist.Has("aws eksctl gcloud", program) {
			values = append(values, name+"="+describe.Sketch(t, raw))
			raws = append(raws, raw)
		}
	}
	text := strings.Join(append([]string{chosen.Form}, values...), " ")
	line := manifest.NewString(describe.Portable(t, run.Context).Replace(text)).At(run.Task.At)
	if run.Holds(run.Context.Keywords.NoLog) || describe.ProtectsAny(t, py.NewList(raws...), values) {
		line.Mark(rendered.Protected)
	}
	return line
}
