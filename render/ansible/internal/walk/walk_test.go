package walk_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible"
)

// What Ansible itself would give is tested with the recorded cases. These tests are about what only a walk has.

const play = "-- site.yml --\n- hosts: localhost\n  tasks:\n"

// newRenderer works in a folder with the files of the archive. One that holds "-> TARGET" is a link.
func newRenderer(t testing.TB, archive string, options ansible.Options) *ansible.Renderer {
	t.Helper()
	dir := t.TempDir()
	err := txtar.Write(txtar.Parse([]byte(archive)), dir)
	for _, file := range txtar.Parse([]byte(archive)).Files {
		if target, isLink := strings.CutPrefix(string(file.Data), "-> "); isLink && err == nil {
			path := filepath.Join(dir, file.Name)
			err = errors.Join(os.Remove(path), os.Symlink(strings.TrimSpace(target), path))
		}
	}
	if err == nil {
		options.Files, err = rootfs.Open(dir, []rootfs.Root{{Path: dir}}, budget.DefaultLimits())
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := options.Files.Close(); err != nil {
			t.Error(err)
		}
	})
	engine, err := ansible.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func walk(t testing.TB, engine *ansible.Renderer) renderer.Result {
	limits := budget.DefaultLimits()
	limits.Work /= 100
	return engine.Playbook(budget.New(t.Context(), limits), renderer.Input{Path: "site.yml"})
}

// describe has a line for each message, note, unknown value, file and line of a document.
func describe(result renderer.Result) string {
	var text strings.Builder
	for _, d := range result.Diagnostics {
		fmt.Fprintf(&text, "%s %s %s:%d %s; %s\n", d.Severity, d.Code, d.Range.File, d.Range.Line, d.Message, d.Hint)
		for _, note := range d.Notes {
			fmt.Fprintf(&text, "note %s:%d %s\n", note.Range.File, note.Range.Line, note.Message)
		}
	}
	for _, use := range result.Unknowns {
		fmt.Fprintf(&text, "unknown %s %v %s\n", use.Key, use.Path, use.Shape)
	}
	for _, path := range result.Used {
		fmt.Fprintf(&text, "used %s\n", filepath.Base(path))
	}
	for _, document := range result.Documents {
		for i, line := range slices.Collect(strings.Lines(document.Text)) {
			fmt.Fprintf(&text, "%s %s\n", document.Lines.Source(i+1), strings.TrimSpace(strings.ReplaceAll(line, `"`, "")))
		}
	}
	for _, step := range result.Steps {
		describeStep(&text, step)
	}
	return text.String()
}

func describeStep(text *strings.Builder, step cluster.Step) {
	switch action := step.Action.(type) {
	case cluster.Apply:
		fmt.Fprintf(text, "apply %q to %q\n", step.Name, step.Cluster)
		for _, object := range action.Objects {
			describeNode(text, "", object.Root)
		}
	case cluster.Delete:
		fmt.Fprintf(text, "delete %s\n", action.Target.Name)
	case cluster.NotRendered:
		fmt.Fprintf(text, "not rendered %s:%d %s\n", step.At.File, step.At.Line, step.Type)
		if action.Arguments != nil { // a result that is of no use has none
			describeNode(text, "", action.Arguments)
		}
	case cluster.LeftOut:
		fmt.Fprintf(text, "left out %q\n", step.Name)
	}
}

// describeNode has a line for each scalar, which ends in a mark if that is protected.
func describeNode(text *strings.Builder, label string, node *manifest.Node) {
	for _, item := range node.Items {
		describeNode(text, "- ", item)
	}
	for _, field := range node.Fields {
		describeNode(text, field.Key+": ", field.Value)
	}
	if node.Kind == manifest.List || node.Kind == manifest.Map {
		return
	}
	fmt.Fprintf(text, "%s %s%s", node.Range(), label, node.Text)
	if node.Marks.Has(rendered.Protected) {
		text.WriteString(" (protected)")
	}
	text.WriteString("\n")
}

type example struct {
	name, files string
	options     ansible.Options
	// want has lines that the description must have and, after an exclamation mark, texts that it must not.
	want []string
}

func check(t *testing.T, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			got := describe(walk(t, newRenderer(t, e.files, e.options)))
			for _, want := range e.want {
				if text, absent := strings.CutPrefix(want, "!"); strings.Contains(got, text) == absent {
					t.Errorf("want %q in:\n%s", want, got)
				}
			}
		})
	}
}

func TestPlaces(t *testing.T) {
	const template = "-- templates/map.j2 --\nkind: ConfigMap\n{% if true %}\nmetadata:\n{% endif %}\n  name: {{ 'shop' }}\n"
	check(t, []example{
		{name: "inline", files: play + "  - k8s:\n      definition:\n        kind: Pod\n        spec:\n          a:\n          - 1\n          - 2\n", want: []string{
			"site.yml:5 kind: Pod", "site.yml:9 - 2",
		}},
		{name: "text", files: play + "  - k8s:\n      definition: |\n        kind: Pod\n        spec: 1\n", want: []string{"site.yml:6 spec: 1"}},
		{name: "template", files: play + "  - k8s: {template: map.j2}\n" + template, want: []string{"map.j2:5 name: shop", "used map.j2"}},
		{name: "lookup", files: play + "  - k8s: {definition: \"{{ lookup('template', 'map.j2') }}\"}\n" + template, want: []string{"map.j2:5 name: shop"}},
		{name: "parsed lookup", files: play + "  - k8s: {definition: \"{{ lookup('template', 'map.j2') | from_yaml }}\"}\n" + template, want: []string{"map.j2:5 name: shop"}},
		{name: "written, then applied", files: play + "  - template: {src: map.j2, dest: /a.yml}\n  - k8s: {src: /a.yml}\n" + template, want: []string{"map.j2:5 name: shop"}},
		{
			name:  "chain of includes",
			files: play + "  - include_role: {name: app}\n-- roles/app/tasks/main.yml --\n- import_tasks: last.yml\n-- roles/app/tasks/last.yml --\n- fail: {msg: stop}\n",
			want:  []string{"error task-failed roles/app/tasks/last.yml:1", "note roles/app/tasks/main.yml:1 imported", "note site.yml:3 in the role app", "used last.yml", "used site.yml"},
		},
	})
}

func TestWhatIsNotKnown(t *testing.T) {
	placeholders := ansible.Options{Options: renderer.Options{Placeholders: true}}
	const undecidable = play + `  - {command: id, register: probe}
  - assert: {that: probe.rc == 0}
  - include_tasks: "{{ flavour }}.yml"
  - {k8s: {kind: Pod, name: "{{ item.name }}"}, loop: "{{ pods }}", when: wanted}
  - k8s: {kind: Pod, name: "{{ ansible_hostname }}"}
`
	check(t, []example{
		{name: "all in one run", files: undecidable, want: []string{
			"unknown probe [rc]", "unknown flavour [] text", "unknown pods [] list", "unknown pods [[] name] text", "unknown wanted [] boolean", "unknown ansible_hostname", "!error",
		}},
		{name: "placeholders", files: undecidable, options: placeholders, want: []string{
			"warning undecided site.yml:4", "warning undecided site.yml:5", "warning undecided site.yml:6", "name: __MISSING_pods.name__", "!error",
		}},
		{name: "placeholders go past a check", files: play + "  - assert: {that: a is defined}\n  - k8s: {kind: Pod, name: b}\n", options: placeholders, want: []string{
			"warning task-failed site.yml:3", "name: b", "!error",
		}},
		{
			name: "placeholders keep a value that is set in doubt", options: placeholders,
			files: play + "  - {set_fact: {a: one, b: one}, when: x}\n  - {set_fact: {b: two}, when: y}\n  - k8s: {kind: Pod, name: '{{ a }}', namespace: '{{ b }}'}\n",
			want:  []string{"name: one", "namespace: __MISSING_y__"},
		},
		{name: "retry by recursion", files: play + "  - include_tasks: a.yml\n-- a.yml --\n- {command: id, register: r}\n- {include_tasks: a.yml, when: r.rc != 0}\n", want: []string{"unknown r [rc]", "!limit"}},
		{name: "end in doubt", files: play + "  - {command: id, register: r}\n  - {meta: end_play, when: r.rc != 0}\n  - k8s: {kind: Pod, name: a}\n", want: []string{"unknown r [rc]"}},
		{
			name: "a fact behind default", files: play + "  - k8s: {kind: Pod, name: \"{{ ansible_hostname | default('a') }}\"}\n  - {apt: , when: ansible_os_family == 'a'}\n",
			want: []string{"unknown ansible_hostname", "!ansible_os_family"},
		},
		{
			name: "a manifest that cannot be rendered", files: play + "  - {command: id, register: r}\n  - template: {src: a.j2, dest: a}\n-- a.j2 --\n{apiVersion: v1, kind: Pod, metadata: {name: {{ r.stdout }} }}",
			want: []string{"unknown r [stdout] text"},
		},
		{
			name:  "other ways to change a cluster",
			files: play + "  - kubernetes.core.helm: {name: a}\n  - shell: '{{ bin }}/kubectl -n a apply -f b'\n  - command: kubectl get pods\n  - k8s: {src: 'https://example.com/a.yml'}\n",
			want:  []string{"not rendered site.yml:3", "not rendered site.yml:4", "!site.yml:5", "not rendered site.yml:6", "!unknown", "!error"},
		},
		{name: "no hosts", files: "-- site.yml --\n- hosts: web\n", want: []string{"warning no-hosts site.yml:1", "with -i"}},
		{name: "check mode", files: play + "  - {k8s: {kind: Pod, name: a}, check_mode: true}\n", want: []string{"!kind: Pod", "!error"}},
		{name: "a file outside the root is not rescued", files: play + "  - {include_vars: ../a.yml, ignore_errors: true}\n", want: []string{"error file site.yml:3"}},
	})
}

func TestCluster(t *testing.T) {
	const files = play + `  - k8s: {definition: {kind: Secret, metadata: {name: new, namespace: a}, stringData: {key: plum}}}
  - {k8s: {kind: Secret, name: gone, namespace: a, state: absent}, register: removal}
  - {k8s_info: {kind: Secret, namespace: a}, register: found}
  - k8s:
      kind: Pod
      name: "{{ found.resources | map(attribute='data.key') | map('b64decode') | join('-') }}-{{ removal.changed }}"
      namespace: "n{{ query('kubernetes.core.k8s', kind='Secret', namespace='a', resource_name='old') | length }}"
`
	secret := func(name string) *manifest.Object {
		text := `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "` + name + `", "namespace": "a"}, "data": {"key": "Zmln"}}`
		objects, _ := manifest.Read(budget.New(t.Context(), budget.DefaultLimits()), rendered.FromFile("dump", text))
		return objects[0]
	}
	check(t, []example{
		{name: "none", files: files, want: []string{"name: plum-False (protected)", "namespace: n0", "delete gone"}},
		{name: "empty", files: files, options: ansible.Options{Objects: []*manifest.Object{}}, want: []string{"name: plum-False"}},
		{name: "given", files: files, options: ansible.Options{Objects: []*manifest.Object{secret("old"), secret("gone")}}, want: []string{"name: plum-fig-True", "namespace: n1"}},
	})
}

func TestLimits(t *testing.T) {
	limit := []string{"error limit"}
	const loop = "loop: '{{ range(900) | list }}'"
	check(t, []example{
		{name: "loops of loops", files: play + "  - block: [{include_tasks: a.yml, " + loop + "}]\n    rescue: [debug: ]\n-- a.yml --\n- {command: a, ignore_errors: true, " + loop + "}", want: limit},
		{name: "import", files: play + "  - import_tasks: a.yml\n-- a.yml --\n- import_tasks: a.yml", want: limit},
		{name: "playbook", files: "-- site.yml --\n- import_playbook: site.yml", want: limit},
		{name: "role", files: play + "  - include_role: {name: a}\n-- roles/a/tasks/main.yml --\n- include_role: {name: a}", want: limit},
		{name: "in doubt", files: play + "  - {include_tasks: a.yml, when: x}\n-- a.yml --\n- import_tasks: a.yml", want: limit},
	})
}

func TestWorkGrowsWithTheHosts(t *testing.T) {
	const everywhere, hosts = "-- site.yml --\n- hosts: all\n  tasks:\n", "-- hosts --\nh[1:400] x=1\n"
	options, passes := ansible.Options{Inventories: []string{"hosts"}}, []string{"!error", "!unknown"}
	check(t, []example{
		{name: "hostvars", files: everywhere + "  - set_fact: {y: '{{ hostvars.h1.x }}'}\n" + hosts, options: options, want: passes},
		{name: "group_by", files: everywhere + "  - group_by: {key: 'g{{ inventory_hostname }}'}\n" + hosts, options: options, want: passes},
	})
}

func TestLoneTemplateSeesTheInventory(t *testing.T) {
	const files = "-- t.j2 --\n{{ inventory_hostname }} {{ size }} {{ groups.web | length }} {{ hostvars.a.size }}\n-- hosts --\n[web]\na\nb size=2\n-- group_vars/web.yml --\nsize: 1\n"
	for host, want := range map[string]string{"b": "b 2 2 1\n", "web": "matches 2", "c": "matches no host"} {
		engine := newRenderer(t, files, ansible.Options{Inventories: []string{"hosts"}, Host: host})
		if got := describe(engine.Template(budget.New(t.Context(), budget.DefaultLimits()), renderer.Input{Raw: true, Path: "t.j2"})); !strings.Contains(got, want) {
			t.Errorf("--host %s gives %q, want %q", host, got, want)
		}
	}
}

const busy = play + `  - {add_host: {name: "n{{ item }}", groups: web}, loop: "{{ range(20) | list }}"}
- hosts: web
  roles: [app]
-- hosts --
[web]
first
-- roles/app/defaults/main.yml --
labels: {app: shop}
-- roles/app/tasks/main.yml --
- set_fact: {labels: "{{ labels | combine({'host': inventory_hostname}) }}"}
- {k8s: {template: map.j2, namespace: "{{ item }}"}, loop: [a, b], when: "'web' in group_names"}
-- roles/app/templates/map.j2 --
kind: ConfigMap
metadata: {name: {{ inventory_hostname }}, labels: {{ labels | to_json }} }
`

func TestWalksShareARenderer(t *testing.T) {
	engine := newRenderer(t, busy, ansible.Options{Inventories: []string{"hosts"}})
	var group sync.WaitGroup
	results := make([]renderer.Result, 8)
	for i := range results {
		group.Go(func() { results[i] = walk(t, engine) })
	}
	group.Wait()
	for _, result := range results {
		if len(result.Steps) != 42 || describe(result) != describe(results[0]) {
			t.Fatalf("a walk gives:\n%s", describe(result))
		}
	}
}

// FuzzWalk builds tasks from words, because mutated text is seldom a playbook.
func FuzzWalk(f *testing.F) {
	modules := strings.Fields("k8s k8s_info template copy set_fact include_vars assert fail debug add_host group_by meta command " +
		"include_tasks import_tasks include_role import_role validate_argument_spec")
	options := strings.Fields("name kind definition src template dest content state that msg var file dir key groups _raw_params x " +
		"append_hash label_selectors argument_spec cacheable tasks_from")
	keywords := strings.Fields("name when loop with_items with_first_found ignore_errors failed_when changed_when notify run_once args vars tags check_mode")
	values := []string{
		"null", "true", "1", "''", "app", "Secret", "absent", "end_host", "flush_handlers", "map.j2", "/a.yml", "[]", "[app, {x: null}]", "{}",
		"{kind: Secret, metadata: {name: a}, stringData: {a: '{{ r }}'}}", "{x: {required: true}}", "'{{ nothing }}'", "'{{ r }}'", "'{{ r.results }}'",
		"'{{ item }}'", "['{{ nothing }}']", "'{{ omit }}'", "'{{ 1 / 0 }}'", "'{{ hostvars }}'", "r.changed", "x",
	}
	var renderers []*ansible.Renderer
	for _, version := range []string{"", "2.16"} {
		for _, flag := range []bool{false, true} {
			renderers = append(renderers, newRenderer(f, busy, ansible.Options{Options: renderer.Options{Placeholders: flag}, Version: version}))
		}
	}
	f.Add([]byte{12, 0, 4, 0, 4, 0, 4, 0, 2, 14, 1, 5, 1, 24})
	f.Fuzz(func(t *testing.T, choices []byte) {
		text := "- hosts: localhost\n  handlers: [{name: app, k8s: {kind: A}}]\n  tasks:\n"
		for ; len(choices) >= 7; choices = choices[7:] {
			pick := func(words []string, i int) string { return words[int(choices[i])%len(words)] }
			text += fmt.Sprintf("  - {%s: {%s: %s, %s: %s}, %s: %s, register: r}\n",
				pick(modules, 0), pick(options, 1), pick(values, 2), pick(options, 3), pick(values, 4), pick(keywords, 5), pick(values, 6))
		}
		for _, engine := range renderers {
			result := engine.Playbook(budget.New(t.Context(), budget.Limits{Work: 1 << 18, Size: 1 << 20, Memory: 1 << 24, Count: 99}), renderer.Input{Path: "-", Text: &text})
			if slices.ContainsFunc(result.Diagnostics, func(d render.Diagnostic) bool { return d.Range.File == "" || d.Message == "" }) {
				t.Fatalf("a message has no place or no cause:\n%s\n%s", text, describe(result))
			}
		}
	})
}

func BenchmarkWalk(b *testing.B) {
	engine := newRenderer(b, busy, ansible.Options{Inventories: []string{"hosts"}})
	for b.Loop() {
		walk(b, engine)
	}
}
