package walk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// opaque stands in for a module that is not run. It is taken to succeed, and its arguments are not evaluated.
func (r *run) opaque() {
	r.harmless, r.ranModules = true, true
	r.noteModule(r.action)
	if r.isNews(render.CodeNotRendered, r.task.At) {
		if tool := r.clusterTool(); tool != "" {
			r.notRendered(r.task.Title() + " changes the cluster with " + tool + ", which is not rendered")
		}
	}
	if r.noteEdit(); r.task.Register != "" || r.frame.Notify != nil {
		r.unknownResult()
	}
}

func (r *run) notRendered(message string) {
	r.Diagnostics = append(r.Diagnostics, render.Diagnostic{
		Severity: render.Notice, Code: render.CodeNotRendered, Message: message, Range: r.task.At, Notes: r.frame.notes(nil),
	})
}

// unknownResult gives the task the result that was supplied for it, or else an unknown one.
func (r *run) unknownResult() {
	name := r.task.Register
	use := render.Unknown{Name: name, Key: name, Reason: "it is the result of " + r.task.Title() + ", which is not run"}
	use.Hint = `supply it as an extra variable, which wins over register: -e '{"` + name + `": {"rc": 0, "stdout": "..."}}'`
	if name == "" {
		use = render.Unknown{Name: "whether " + r.task.Title() + " changes anything", Reason: "it is not run", Range: r.task.At}
		use.Hint = "give the task a changed_when, or a register whose value you supply with -e"
	} else if r.task.Loop != nil {
		use.Path = []string{"results", render.EachItem}
	}
	unknown := &py.Marker{Kind: py.Unknown, Uses: []render.Unknown{use}, Fields: py.DictOf("failed", false)}
	r.result.value, r.result.changed = unknown, derived(unknown.Below("changed").Computed(render.ShapeBool))
	if r.doubt == nil {
		unknown.Fields.Set("skipped", false)
	}
	if raw, supplied := r.config.Extra.Lookup(name); supplied {
		if result, ok := r.t.Value(raw).(*py.Dict); ok {
			r.result.value = result
			if changed, ok := rawArgument(result, "changed").(bool); ok {
				r.result.changed = changed
			}
		}
	}
}

// clusterTool returns the module or program by which the task would change a cluster, if it does.
func (r *run) clusterTool() string {
	const modules = "helm k8s kube kubectl oc k8s_raw openshift_raw k8s_json_patch k8s_scale k8s_rollback k8s_drain k8s_taint k8s_service " +
		"openshift_process openshift_route oc_obj oc_process"
	module := r.action[strings.LastIndexByte(r.action, '.')+1:]
	if lists.HasWord(modules, module) {
		return r.action
	} else if module != "command" && module != "shell" && module != "raw" {
		return ""
	}
	var line []string
	for _, raw := range listed(rawArgument(r.task.Args, playbook.FreeForm, "cmd", "argv")) {
		if source, ok := raw.(*templar.Source); ok {
			raw = source.Text
		}
		line = append(line, r.Str(raw))
	}
	return commandTool(strings.Join(line, " "))
}

// commandTool looks in a command line, as it is written, for kubectl, oc or helm with a verb that changes something.
func commandTool(line string) (tool string) {
	const verbs = "apply create replace patch edit set label annotate taint scale expose run delete install upgrade uninstall rollback"
	for _, word := range strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t\n/{}()\"'|;&", c) }) {
		parts := strings.Split(word, "_") // a variable such as kubectl_bin or kubectl_apply_stdin
		if i := slices.IndexFunc(parts, func(part string) bool { return part == "kubectl" || part == "oc" || part == "helm" }); i >= 0 {
			tool = cmp.Or(tool, parts[i])
			word = parts[min(i+1, len(parts)-1)]
		}
		if tool != "" && lists.HasWord(verbs, word) {
			return tool + " " + word
		}
	}
	return ""
}
