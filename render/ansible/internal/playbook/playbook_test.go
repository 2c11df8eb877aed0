package playbook

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func readPlays(t *testing.T, text string) ([]*Play, error) {
	node, err := pyyaml.ReadOne("site.yml", text)
	if err != nil {
		return nil, err
	}
	return Plays("site.yml", node, budget.New(t.Context(), budget.Limits{Work: 1 << 20, Size: 1 << 20, Memory: 1 << 24}))
}

const play = "- hosts: all\n  tasks:\n  - "

func TestArguments(t *testing.T) {
	for task, want := range map[string]string{
		`ansible.builtin.copy: src=a dest="b c"`:       `copy {'src': 'a', 'dest': 'b c'}`,
		`action: community.okd.k8s name={{ a | b }}`:   `k8s {'name': '{{ a | b }}'}`,
		`local_action: {module: k8s kind=Pod, a: 1}`:   `k8s {'a': 1, 'kind': 'Pod'}`,
		`{shell: "a=1 it's", args: {chdir: b}}`:        `shell {'chdir': 'b', '_raw_params': "a=1 it's"}`,
		`include_vars: "{{ lookup('x', skip=true) }}"`: `include_vars {'_raw_params': "{{ lookup('x', skip=true) }}"}`,
	} {
		plays, err := readPlays(t, play+task)
		if err != nil {
			t.Fatal(err)
		}
		r := py.NewRuntime(budget.New(t.Context(), budget.DefaultLimits()))
		if got := plays[0].Tasks[0].Action + " " + r.Repr(plays[0].Tasks[0].Args); got != want {
			t.Errorf("%s gives %s, want %s", task, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"- tasks: []":                                  "site.yml:1:3: this play has no hosts",
		"- {hosts: a, task: []}":                       "task is not a keyword of a play",
		"- {hosts: a, roles: [{when: x}]}":             "names no role",
		play + "name: alone":                           "site.yml:3:5: this task names no module",
		play + "{k8s: {}, if: x}":                      "k8s and if",
		play + "{block: [], loop: [1]}":                "loop is not a keyword of a block",
		play + "{import_tasks: a.yml, loop: [1]}":      "cannot loop",
		play + "{include_tasks: a.yml, become: true}":  "become is not a keyword of include_tasks",
		play + "{include_role: {name: a, size: 1}}":    "no option size",
		play + "{debug: , loop: [1], with_items: [1]}": "only one loop",
		play + "{debug: , register: a-b}":              "a-b is none",
		play + "include: a.yml":                        "no longer",
	} {
		if _, err := readPlays(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzPlays(f *testing.F) {
	f.Add(play + "{block: [{action: a b=c, with_x: 1, loop_control: {loop_var: i}}], rescue: [include_role: {name: a, apply: {tags: 'a,b'}}]}")
	f.Add("- {hosts: [a], roles: [a, {role: b, c: 1}], vars_prompt: [{name: a, default: 1}], vars_files: [[a]], module_defaults: {k8s: {}}}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := readPlays(t, text); err != nil && !strings.HasPrefix(err.Error(), "site.yml") {
			t.Errorf("the error has no place: %v", err)
		}
	})
}

func TestAliasesShareTheirData(t *testing.T) {
	node, err := pyyaml.ReadOne("f", "- ping: {a: &list [1]}\n- ping: {a: *list}\n")
	if err != nil {
		t.Fatal(err)
	}
	tasks, err := Tasks("f", node, budget.New(t.Context(), budget.DefaultLimits()))
	if err != nil || tasks[0].Args.At(0) != tasks[1].Args.At(0) {
		t.Errorf("each task has its own copy: %v", err)
	}
}
