package walk_test

import (
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render/ansible"
)

func TestWhatOnlyARealRunHas(t *testing.T) {
	const factless = "-- site.yml --\n- hosts: localhost\n  gather_facts: false\n  tasks:\n"
	prompt := func(entry string) string {
		return play + named("{{ pw | default('a') }}") + "  vars_prompt: [" + entry + "]\n"
	}
	const rescued = play + "  - block: [debug: {msg: '{{ 1 / 0 }}'}]\n    rescue:\n  "
	check(t, []example{
		{name: "a fact beside a cached one", files: play + "  - set_fact: {a: 1, cacheable: true}\n" + named("{{ ansible_facts.b is defined }}"), want: []string{"unknown ansible_facts [b]"}},
		{name: "a hashed prompt", files: prompt("{name: pw, default: plum, encrypt: sha512_crypt}"), want: []string{"unknown pw", "!plum"}},
		{name: "a prompt without default", files: prompt("{name: pw}"), want: []string{"unknown pw"}},
		{name: "the owner of a written file", files: play + "  - {copy: {content: a, dest: f}, register: r}\n" + named("{{ r.owner | default('a') }}"), want: []string{"unknown r [owner]"}},
		{name: "the wording of an error", files: rescued + named("{{ ansible_failed_result.msg }}"), want: []string{"unknown"}},
		{name: "that wording in a message", files: rescued + "  - fail: {msg: '{{ ansible_failed_result.msg }}'}\n", want: []string{"division by zero", "!unknown"}},
		{name: "that wording inside a message", files: rescued + "  - fail: {msg: 'a: {{ ansible_failed_result.msg }}'}\n", want: []string{"division by zero"}},
		{name: "a module that only registers", files: factless + "  - ec2_vpc_net_facts:\n" + named("{{ ansible_x | default('a') }}"), want: []string{"!facts are not gathered"}},
		{
			name: "the folder that add_host gives", want: []string{"name: given"},
			files: factless + "  - add_host: {name: n, inventory_dir: given}\n" + named("{{ hostvars.n.inventory_dir }}"),
		},
		{name: "the playbook's Python", files: factless + named("{{ ansible_playbook_python is defined }}"), want: []string{"unknown ansible_playbook_python"}},
		{
			name:  "facts of other modules",
			files: factless + "  - package_facts:\n  - getent: {database: passwd}\n" + named("{{ [ansible_facts.packages is defined, packages is defined, getent_passwd is defined, services is defined] }}"),
			want:  []string{"unknown ansible_facts [packages]", "unknown packages", "unknown getent_passwd", "!unknown services"},
		},
	})
}

func TestLoneTemplateHasNoHostsToLookUp(t *testing.T) {
	engine := newRenderer(t, "-- t.j2 --\n{{ query('inventory_hostnames', 'all') }}\n", ansible.Options{})
	result := engine.Template(budget.New(t.Context(), budget.DefaultLimits()), renderer.Input{Raw: true, Path: "t.j2"})
	if len(result.Unknowns) != 1 {
		t.Errorf("want one unknown value in:\n%s", describe(result))
	}
}
