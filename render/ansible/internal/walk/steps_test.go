package walk_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render/ansible"
	"github.com/kubeplain/kubeplain/render/ansible/internal/vault"
)

func TestStepsThatAreNotRendered(t *testing.T) {
	step := func(kind string) []string { return []string{"not rendered site.yml:3 " + kind, "!unknown x", "!error"} }
	none := []string{"!not rendered", "!error"}
	check(t, []example{
		{name: "helm", files: play + "  - {helm: {name: '{{ x }}'}, when: x}\n", want: step("kubernetes.core.helm")},
		{name: "argv", files: play + "  - command: {argv: [oc, adm, taint, '{{ x }}']}\n", want: step("oc adm")},
		{name: "variable", files: play + "  - {shell: '{{ k }} label a', vars: {k: '{{ x }}/kubectl'}}\n", want: step("kubectl")},
		{name: "script", files: play + "  - script: up.sh\n", want: step("script")},
		{name: "script in a command", files: play + "  - command: sh up.sh\n-- up.sh --\nflux install", want: step("script")},
		{name: "harmless script", files: play + "  - command: sh up.sh\n-- up.sh --\nmkdir a", want: none},
		{name: "own module", files: play + "  - thing: {}\n-- library/thing.py --\n", want: step("thing")},
		{name: "uri", files: play + "  - uri: {url: 'https://h/api/v1/namespaces', method: POST}\n", want: step("uri")},
		{name: "reads", files: play + "  - shell: kubectl get pods | grep a\n  - helm_info: {name: a}\n", want: none},
		{name: "absent role", files: play + "  - include_role: {name: a}\n", want: step("role")},
		{name: "unsure deletion", files: play + "  - k8s: {kind: Pod, name: '{{ x }}', state: absent}\n", want: step("")},
		{
			name:  "play without an inventory",
			files: "-- site.yml --\n- {hosts: web, roles: [r]}\n-- roles/r/tasks/main.yml --\n- k8s: {kind: Pod}\n",
			want:  []string{"not rendered site.yml:1 play", "warning no-hosts"},
		},
		{name: "harmless play without an inventory", files: "-- site.yml --\n- {hosts: web, tasks: [apt: ]}\n", want: none},
		{
			name:  "credentials",
			files: play + "  - helm: {name: a, api_key: k1, values: {db: {password: p1}}}\n",
			want:  []string{"api_key: k1 (protected)", "password: p1 (protected)", "name: a\n"},
		},
	})
}

// Each playbook has VALUE in one place on which the effect of a step depends.
func TestArgumentsShowEveryChange(t *testing.T) {
	const helm = "  - helm: {name: '{{ v }}'}\n"
	places := regexp.MustCompile(`(?m)^(used.*|\S+:\d+(:\d+)? )`)
	for name, files := range map[string]string{
		"argument":        play + "  - helm: {name: VALUE, chart_ref: '{{ playbook_dir }}/c'}\n",
		"known variable":  play + "  - {helm: {name: '{{ x }}{{ v }}'}, vars: {v: '{{ y }}{{ w }}', w: VALUE}}\n",
		"set_fact":        play + "  - set_fact: {v: '{{ now() }}-VALUE'}\n" + helm,
		"register":        play + "  - {command: echo VALUE, register: v}\n" + helm,
		"condition":       play + "  - {helm: {name: a}, when: x == 'VALUE'}\n",
		"include":         play + "  - {include_tasks: a.yml, when: now() == 'VALUE'}\n-- a.yml --\n- helm: {name: a}\n",
		"loop":            play + "  - {helm: {name: '{{ item }}'}, loop: \"{{ x + ['VALUE'] }}\"}\n",
		"environment":     play + "  - {command: kubectl apply -f -, environment: {A: VALUE}}\n",
		"stdin":           play + "  - command: {cmd: kubectl apply -f -, stdin: VALUE}\n",
		"folder":          play + "  - command: kubectl apply -f d/\n-- d/a.yml --\nVALUE\n",
		"written file":    play + "  - copy: {content: '{{ now() }}VALUE', dest: /v}\n  - shell: helm install -f /v a\n",
		"lookup":          play + "  - helm: {values: \"{{ lookup('template', 'v.j2') }}\"}\n-- v.j2 --\n{{ x }} VALUE\n",
		"edit":            play + "  - shell: sed -i s/a/VALUE/ a.yml\n  - k8s: {src: a.yml}\n-- a.yml --\nkind: Pod\n",
		"script":          play + "  - script: up.sh\n-- up.sh --\nkubectl apply -f a.yml\n-- a.yml --\nVALUE\n",
		"makefile":        play + "  - command: make deploy\n-- Makefile --\nkubectl apply -f d\n-- d/a --\nVALUE\n",
		"make module":     play + "  - make: {chdir: app, target: deploy}\n-- app/Makefile --\nVALUE\n",
		"terraform":       play + "  - terraform: {project_path: tf}\n-- tf/main.tf --\nVALUE\n",
		"archive":         play + "  - shell: curl https://h/VALUE | tar xz -C /x\n  - command: kubectl apply -f /x/a\n",
		"clone":           play + "  - command: git clone -b VALUE https://h/x /x\n  - command: helm install a /x/c\n",
		"repository":      play + "  - command: helm repo add r https://h/VALUE\n  - command: helm install a r/c\n",
		"shell loop":      play + "  - shell: for f in d/*; do envsubst <$f | kubectl apply -f -; done\n-- d/a --\nVALUE\n",
		"shell variable":  play + "  - shell: sed s/a/b/ ${DIR}/d/a | kubectl apply -f -\n-- d/a --\nVALUE\n",
		"beside a script": play + "  - script: d/up.sh\n-- d/up.sh --\nkubectl apply -f $HERE/a\n-- d/a --\nVALUE\n",
		"module's code":   play + "  - mine: {}\n-- library/mine.py --\n-- module_utils/shared.py --\nVALUE\n",
		"generator":       play + "  - command: gen --size VALUE --out=/x\n  - command: kubectl apply -f /x/a\n",
		"pulled chart":    play + "  - command: helm pull r/c --version VALUE -d /x\n  - helm: {chart_ref: /x/c}\n",
		"hostless":        "-- site.yml --\n- {hosts: a, tasks: [k8s: {src: a.yml}]}\n-- a.yml --\nVALUE\n",
	} {
		with := func(value string) string {
			result := walk(t, newRenderer(t, strings.ReplaceAll(files, "VALUE", value), ansible.Options{}))
			return places.ReplaceAllString(describe(renderer.Result{Steps: result.Steps}), "")
		}
		if one := with("one"); one != with("one") || one == with("two") || !strings.Contains(one, "not rendered") {
			t.Errorf("%s: the step depends on its folder, or not on the value:\n%s", name, one)
		}
	}
}

func TestArgumentsIgnoreWhatIsNoChange(t *testing.T) {
	const files = play + "  - shell: helmfile apply; helm install a ./c\n-- helmfile.yaml --\nreleases: []\n-- c/a --\n"
	arguments := func(files string) string {
		return describe(renderer.Result{Steps: walk(t, newRenderer(t, files, ansible.Options{})).Steps})
	}
	for name, other := range map[string]string{
		"line ends":        strings.Replace(files, "[]\n", "[]\r\n", 1),
		"converted folder": files + "-- c/out/.kubeplain-index.json --\n{}\n-- c/out/a.yaml --\nkind: Pod\n",
		"state":            files + "-- c/terraform.tfstate --\n{}\n",
		"other file":       files + "-- notes.txt --\n",
	} {
		if got, want := arguments(other), arguments(files); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestArgumentsProtectSecrets(t *testing.T) {
	for name, files := range map[string]string{
		"password file":  "  - command: helm install a ./c\n-- c/vault_pass.txt --\nplum\n",
		"variables file": "  - command: terraform apply\n-- terraform.tfvars --\ndb = \"plum\"\n",
		"piped":          "  - shell: echo plum | oc create secret generic a --from-file=/dev/stdin | tee log\n",
		"secret's file":  "  - shell: oc create secret generic a --from-file=users | tee log\n-- users --\nplum\n",
		"login of curl":  "  - command: curl -u admin:plum -X POST https://h:6443/api/v1/namespaces\n",
	} {
		arguments := walk(t, newRenderer(t, play+files, ansible.Options{})).Steps[0].Action.(cluster.NotRendered).Arguments
		whole := string(manifest.AppendJSON(nil, arguments))
		masked := string(manifest.AppendJSON(nil, secret.Mask(arguments)))
		if !strings.Contains(whole, "plum") || strings.Contains(masked, "plum") {
			t.Errorf("%s: the step should hold the value, and protect it: %s", name, masked)
		}
	}
}

func TestHostsShareAStep(t *testing.T) {
	const files = "-- site.yml --\n- hosts: all\n  tasks: [{helm: {name: '{{ item }}'}, loop: [a, a, b]}]\n-- h --\nh[1:3]\n"
	if result := walk(t, newRenderer(t, files, ansible.Options{Inventories: []string{"h"}})); len(result.Steps) != 3 {
		t.Errorf("want a step for each item:\n%s", describe(result))
	}
}

func TestSelection(t *testing.T) {
	const files = play + `  - include_role: {name: r}
-- roles/r/tasks/main.yml --
- set_fact: {v: known}
- {name: first, k8s: {template: "{{ x }}"}, when: y}
- {name: second, helm: {name: a}}
- {name: third, k8s: {kind: Pod, name: "{{ v }}", context: east, api_key: hidden}}
`
	want := []string{`left out "r : first"`, `left out "r : second"`, `apply "r : third" to "east"`, "!unknown", "!error"}
	with := func(steps cluster.Selection) ansible.Options {
		return ansible.Options{Options: renderer.Options{Steps: steps}}
	}
	check(t, []example{
		{name: "only", files: files, options: with(cluster.Selection{Only: []string{"* third"}}), want: want},
		{name: "skip", files: files, options: with(cluster.Selection{Skip: []string{"r : first", "*second"}}), want: want},
	})
}

func TestProtectionSurvivesTasks(t *testing.T) {
	encrypted, err := vault.Encrypt("pw: plum", "open", "salt", "")
	if err != nil {
		t.Fatal(err)
	}
	const send = "  - k8s: {definition: {kind: Pod, metadata: {name: a}, spec: '{{ v }}'}}\n"
	const text = `"kind: Pod\nmetadata: {name: a}\nspec: {{ pw }}"`
	var examples []example
	for name, tasks := range map[string]string{
		"set_fact": "  - set_fact: {v: '{{ pw }}'}\n" + send,
		"register": "  - {debug: {msg: '{{ pw }}'}, register: r}\n  - set_fact: {v: '{{ r.msg }}'}\n" + send,
		"loop":     "  - {set_fact: {v: '{{ item }}'}, with_items: ['{{ pw }}'], name: 'a {{ pw }}'}\n" + send,
		"text":     "  - {k8s: {definition: " + text + "}, name: 'a {{ pw }}'}\n",
		"file":     "  - copy: {content: " + text + ", dest: /a}\n  - copy: {src: /a, dest: /b}\n  - k8s: {src: /b}\n",
	} {
		examples = append(examples, example{
			name:    name,
			files:   play + "  - include_vars: v.yml\n" + tasks + "-- v.yml --\n" + encrypted,
			options: ansible.Options{VaultPasswords: []string{"open"}},
			want:    []string{"spec: plum (protected)", "name: a\n", "!a plum"},
		})
	}
	check(t, examples)
}
