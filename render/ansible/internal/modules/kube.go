package modules

import (
	"cmp"
	"errors"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kubectl"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
)

const kubeModule = "kubernetes_sigs.kubespray.kube"

const kubeOptions = "name filename files file filenames namespace resource label server kubeconfig kubectl force " +
	"wait all log_level state recursive"

func kubeFiles(run *task.Run) []string {
	names := run.Texts("filename", "files", "file", "filenames")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

// followKube is the kube module of kubespray and its forks, which calls kubectl.
func followKube(run *task.Run, world *World) error {
	run.Bind(kubeOptions)
	if run.InCheckMode() {
		return errNotFollowed
	}
	script := newScript(run, world)
	add := func(texts ...string) {
		for _, text := range texts {
			script.Words = append(script.Words, kubectl.Word{Text: text})
		}
	}
	addOption := func(option string, flags ...string) {
		if word := wordOption(run, world, option); word.Text != "" {
			add(flags...)
			script.Words = append(script.Words, word)
		}
	}
	add("kubectl")
	addOption("server", "--server")
	addOption("kubeconfig", "--kubeconfig")
	addOption("namespace", "--namespace")
	files := kubeFiles(run)
	if len(files) > 0 {
		add("--filename", strings.Join(files, ","))
	}
	if run.Flag(run.Argument("recursive"), false) {
		add("--recursive")
	}
	switch cmp.Or(run.Text("state"), "present") {
	case "present", "latest", "reloaded":
		add("apply", "--force")
	case "absent":
		add("delete")
		force := run.Flag(run.Argument("force"), false)
		if len(files) == 0 {
			addOption("resource")
			addOption("name")
			addOption("label", "--selector")
			add("--ignore-not-found")
		}
		if len(files) == 0 && run.Flag(run.Argument("all"), false) {
			add("--all")
		}
		if !force && findsNothing(script) {
			return skipKube(run, world, files)
		}
	case "exists":
		run.Result.Value = withUnknowns(run, "msg")
		return nil
	default:
		return errors.New("its state is not followed")
	}
	if _, err := followScript(run, world, script); err != nil {
		return err
	}
	run.Result.Value = withUnknowns(run, "msg")
	return nil
}

// findsNothing reports whether one of the objects of a deletion is absent. The module then deletes none.
func findsNothing(script kubectl.Script) (isAbsent bool) {
	script.State.Transact(func() bool {
		result, err := kubectl.Run(script)
		isAbsent = err == nil && result.MissesObject
		return false
	})
	return isAbsent
}

func skipKube(run *task.Run, world *World, files []string) error {
	if run.Guessed != nil || world.Steps.hasNotRendered {
		return errNotFollowed
	}
	for _, name := range files {
		world.Steps.applied(world.Disk.seenBy(run).path(name))
	}
	run.Result.Value = withUnknowns(run, "msg")
	return nil
}
