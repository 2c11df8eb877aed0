package discover

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/recorded"
	"github.com/kubeplain/kubeplain/internal/rootfs"
)

const object = "apiVersion: v1\nkind: ConfigMap\n"

// searched searches a folder of a new work tree.
func searched(t testing.TB, folder string, files map[string]string) *Search {
	top := t.TempDir()
	if err := recorded.LayOut(top, files, nil); err != nil {
		t.Fatal(err)
	}
	opened, err := rootfs.Open(top, []rootfs.Root{{Path: top}}, budget.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	s := &Search{Files: opened, Top: top, Skip: func(string, []fs.DirEntry) bool { return false }}
	s.Folder(filepath.Join(top, folder))
	return s
}

// search returns the candidates under a folder of a new work tree, as "path kind", with ? for one that is not sure.
func search(t *testing.T, folder string, files map[string]string) (found []string) {
	s := searched(t, folder, files)
	for _, c := range s.Candidates {
		line := fmt.Sprint(s.Files.Name(c.Path), " ", c.Kind)
		if !c.Sure {
			line += "?"
		}
		if c.Owner != "" {
			line += " of " + s.Files.Name(c.Owner)
		}
		found = append(found, line)
	}
	slices.Sort(found)
	return found
}

func TestCandidates(t *testing.T) {
	got := search(t, ".", map[string]string{
		"site.yml":                          "- hosts: all\n  roles: [app]\n",
		"loose-tasks.yml":                   "- kubernetes.core.k8s:\n    src: a.yml\n",
		"roles/app/tasks/main.yml":          "- k8s:\n    template: a.j2\n",
		"roles/app/defaults/main.yml":       object,
		"roles/app/templates/a.j2":          "{% if x %}" + object + "{% endif %}",
		"roles/app/templates/nginx.j2":      "listen {{ port }};\n",
		"roles/app/molecule/a/molecule.yml": "driver: {}\n",
		"roles/wrapper/tasks/main.yml":      "- include_role: {name: app}\n",
		"roles/users/tasks/main.yml":        "- user: {name: a}\n",
		"tf/main.tf":                        "resource \"kubectl_manifest\" \"a\" {\n  yaml_body = file(\"${path.module}/a.yaml\")\n}\n",
		"tf/a.yaml":                         object,
		"tf/example.yaml":                   object,
		"env/main.tf":                       "module \"a\" {\n  source = \"../tf\"\n}\n",
		"vpc/main.tf":                       "resource \"aws_vpc\" \"a\" {}\n",
		"indented.yaml":                     "  apiVersion: v1\n  kind: ConfigMap\n",
		"flow.json":                         `{"kind": "List", "apiVersion": "v1", "items": []}`,
		"schema.json":                       `{"properties": {"kind": {}, "apiVersion": {}}}`,
		"values.yaml":                       "extra:\n  apiVersion: v1\n  kind: ConfigMap\n",
		"kubeconfig.yaml":                   "apiVersion: v1\nkind: Config\n",
		"users.yml":                         "- hosts: all\n  roles:\n  - role: users\n    tags: app\n  tasks:\n  - name: app\n",
		"typo.yaml":                         "apiversion: v1\nkind: Pod\nmetadata: {}\n",
		"bare":                              object,
		"script":                            "#!/bin/sh\nkubectl apply -f - <<END\n" + object + "END\n",
		"all.j2":                            "{% include 'part.j2' %}\n",
		"brackets.json":                     `{"apiVersion":"v1","data":{"ps1":"\\e[0m \"{"},"kind":"ConfigMap"}`,
		"quoted.json":                       `{"text": "apiVersion: v1, kind: Pod"}`,
		"header.j2":                         "{# one\ntwo #}\n{{ header }}\n{% for q in [\n1] %}\n---\n  apiVersion: v1\n  kind: Pod\n{% endfor %}\n",
		"tf/other/a.yaml":                   object,
		".github/a.yaml":                    object,
	})
	want := []string{
		"all.j2 template?", "bare manifest?", "brackets.json manifest", "env module", "flow.json manifest", "header.j2 template",
		"indented.yaml manifest", "kubeconfig.yaml foreign", "loose-tasks.yml foreign",
		"roles/app role", "roles/app/molecule/a foreign", "roles/app/templates/a.j2 template of roles/app", "roles/wrapper role",
		"site.yml playbook", "tf module", "tf/a.yaml manifest of tf", "tf/example.yaml manifest", "tf/other/a.yaml manifest",
		"typo.yaml manifest", "users.yml playbook?",
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}

// The files that stay are those that git 2.39 lists as untracked.
func TestIgnoreFiles(t *testing.T) {
	files := map[string]string{
		".git/info/exclude": "local.yaml\n",
		".gitignore":        "# note\r\n*.gen.yaml\r\n!keep.gen.yaml\r\nbuild/\r\n/top.yaml\r\napp/deep/**\r\n!app/deep/back.yaml\r\n{a,b}.yaml  \r\n",
		"app/.gitignore":    "/here.yaml\n!again.gen.yaml\n",
	}
	for _, name := range []string{
		"local", "x.gen", "keep.gen", "again.gen", "build/keep.gen", "top", "deep/x", "deep/back", "{a,b}", "a", "here", "sub/here",
	} {
		files["app/"+name+".yaml"] = object
	}
	want := []string{
		"app/a.yaml manifest", "app/again.gen.yaml manifest", "app/deep/back.yaml manifest", "app/keep.gen.yaml manifest",
		"app/sub/here.yaml manifest", "app/top.yaml manifest",
	}
	for _, folder := range []string{".", "app"} {
		if difference := cmp.Diff(want, search(t, folder, files)); difference != "" {
			t.Error(folder, difference)
		}
	}
}

func TestModuleNames(t *testing.T) {
	dir := filepath.FromSlash("/repo/tf")
	for path, want := range map[string]bool{
		"${path.module}/k8s/a.yaml": true, "${path.module}/../tf/k8s/a.yaml": true, "./k8s/a.yaml": true, "../tf/k8s/a.yaml": true,
		"a.yaml": true, "${var.dir}/a.yaml": true, "${var.x}8s/a.yaml": true, "%s/k8s/a.yaml": true,
		"${path.module}/a.yaml": false, "${path.module}/manifests/a.yaml": false, "${var.dir}/manifests/a.yaml": false, "k8s/data.yaml": false,
	} {
		if got := (moduleText{dir, `file("` + path + `")`}).names(filepath.Join(dir, "k8s", "a.yaml")); got != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestOnlyMarkupThatCanBreakYAMLExplainsAFailure(t *testing.T) {
	for text, want := range map[string]bool{
		"a: {{ .Values.a }}\n":                       true,
		"a: |\n  text\n{{- if .b }}\n":               true,
		"a: \"{{ include \"b\" . }}\"\n":             true,
		"- a: |\n    text\n  ${indent(2, more)}\n":   true,
		"{{- $n := .Values.name -}}\n":               true,
		"name: {{ $n }}\n":                           true,
		"a: {{ quote .A }}\n":                        true,
		"- a: {{ printf \"%s-x\" (lower .A) }}\n":    true,
		"- {{ . }}\n":                                true,
		"labels: { app: {{ .Name }} }\n":             true,
		"args: [\"run\", x-{{ .Arg }}]\n":            true,
		"{{/* Licence */}}\n":                        true,
		"args: [run, \"{{ .Arg }}\"] # {{ .B }}\n":   false,
		"summary: high, {{ $value }}\n":              false,
		"a: {{ b.c if d else '{{ .E }}' }}\n":        false,
		"a: {% raw %}{{ .Value }}{% endraw %}\n":     false,
		"#a: {{ .A }}\n":                             false,
		"%{ for a in b }\n":                          true,
		"a: |\n  ${JAVA_HOME}/bin/java\n\n  ${B}\n":  false,
		"a: >-\n  {{ .Value }}\n":                    false,
		"summary: \"load: {{ .Value }}\"\n":          false,
		"summary: the load is {{ .Value }}\n":        false,
		"# {{ if .a }} and %{ if b } in a comment\n": false,
	} {
		if got := otherLanguage(text); (got != "") != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
