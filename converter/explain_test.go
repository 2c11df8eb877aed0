package converter_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/converter"
	"github.com/kubeplain/kubeplain/internal/seeded"
	"github.com/kubeplain/kubeplain/render"
)

// generated is a source whose literals are all different, so that a field's value tells which of them it is made of.
type generated struct {
	t        *rapid.T
	files    map[string]string
	literals int
}

func (g *generated) add(file, format string, args ...any) {
	g.files[file] += fmt.Sprintf(format, args...)
}

var generatedLiteral = regexp.MustCompile(`lit\d+`)

func (g *generated) literal() string {
	g.literals++
	return fmt.Sprintf("lit%03d", g.literals)
}

// expression fills a form, in which A and B stand for any of some references.
func (g *generated) expression(forms, references []string) string {
	form := rapid.SampledFrom(forms).Draw(g.t, "form")
	a := rapid.SampledFrom(references).Draw(g.t, "a")
	b := rapid.SampledFrom(references).Draw(g.t, "b")
	return strings.NewReplacer("A", a, "B", b).Replace(form)
}

var jinjaForms = []string{
	"A",
	"A ~ '-' ~ B",
	"A if on_flag else B",
	"A if off_flag else B",
	"off_flag | ternary(A, B)",
	"absent | default(A)",
	"A | default(B)",
	"[A, B][1]",
	"[A, B] | first",
	"{'p': A, 'q': B}.q",
	"({'p': A} | combine({'p': B})).p",
	"({'p': A, 'q': B} | to_json | from_json).p",
	"({'p': A, 'q': B} | dict2items)[1].value",
}

// ansibleLayers are files of variables, with the indentation of their entries.
var ansibleLayers = [][2]string{
	{"roles/app/defaults/main.yml", ""},
	{"group_vars/all.yml", ""},
	{"host_vars/localhost.yml", ""},
	{"site.yml", "    "},
	{"roles/app/vars/main.yml", ""},
}

const ansibleTasks = "roles/app/tasks/main.yml"

// ansibleVariables sets variables in several layers, and returns the references to them.
func (g *generated) ansibleVariables() []string {
	g.add("site.yml", "- hosts: localhost\n  roles: [app]\n  vars:\n    on_flag: true\n    off_flag: false\n")
	references := []string{"table.p", "table.q"}
	g.add(ansibleLayers[0][0], "table:\n  p: %s\n  q: %s\n", g.literal(), g.literal())
	for i := range rapid.IntRange(1, 5).Draw(g.t, "variables") {
		name := "v" + strconv.Itoa(i)
		layers := rapid.SliceOfNDistinct(rapid.SampledFrom(ansibleLayers), 1, 3, rapid.ID).Draw(g.t, "layers")
		for _, layer := range layers {
			value := g.literal()
			if rapid.Bool().Draw(g.t, "computed") {
				value = `"{{ ` + g.expression(jinjaForms, references) + ` }}"`
			}
			g.add(layer[0], "%s%s: %s\n", layer[1], name, value)
		}
		references = append(references, name)
	}
	g.add(ansibleTasks, "- set_fact:\n    fact: \"{{ %s }}\"\n", g.expression(jinjaForms, references))
	return append(references, "fact")
}

func (g *generated) ansible() string {
	const template = "roles/app/templates/map.yml.j2"
	references := g.ansibleVariables()
	g.add(ansibleTasks, "- k8s:\n    template: map.yml.j2\n")
	g.add(template, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: map\ndata:\n")
	g.add(template, "  other: {{ %s }}\n", g.expression(jinjaForms, references))
	g.add(template, rapid.SampledFrom([]string{
		"  field: {{ %s }}\n  later: {{ %s }}\n",
		"{%% set local = %s %%}\n  field: {{ local }}\n  later: {{ %s }}\n",
		"{%% for key, value in {'field': %s, 'later': %s}.items() %%}\n  {{ key }}: {{ value }}\n{%% endfor %%}\n",
		"{%% if off_flag %%}\n  field: {{ %s }}\n{%% else %%}\n  field: {{ %s }}\n{%% endif %%}\n",
		"  {{ {'field': %s, 'later': %s} | to_nice_yaml | indent(2) }}\n",
	}).Draw(g.t, "line"), g.expression(jinjaForms, references), g.expression(jinjaForms, references))
	return "site.yml"
}

const (
	emptyMap = "- command: kubectl create configmap map\n"
	fullMap  = "apiVersion: v1\n    kind: ConfigMap\n    metadata: {name: map}\n" +
		"    data:\n      other: OTHER\n      field: FIELD\n      later: LATER\n"
	literalFlags = "--from-literal=other=OTHER --from-literal field='FIELD' --from-literal=later=LATER"
)

// commandForms are tasks that put FIELD in the field, and OTHER and LATER beside it.
var commandForms = []string{
	"- command: >-\n    kubectl create configmap map " + literalFlags + "\n",
	"- command: kubectl create configmap map {{ flags }}\n  vars:\n    flags: >-\n      " + literalFlags + "\n",
	"- command:\n    argv:\n    - kubectl\n    - create\n    - cm\n    - map\n" +
		"    - |-\n      --from-literal=field=FIELD\n    - |-\n      --from-literal=later=LATER\n",
	"- shell: kubectl create cm map --from-literal={{ pairs | join(' --from-literal=') }}\n" +
		"  vars:\n    pairs:\n    - |-\n      other=OTHER\n    - |-\n      field=FIELD\n",
	"- shell: |\n    A=OTHER; B=FIELD\n    kubectl create cm map --from-literal=other=$A \\\n" +
		"      --from-literal=field=$B --dry-run=client -o yaml | kubectl apply -f -\n",
	"- shell: |\n    kubectl apply -f - <<EOF\n    " + fullMap + "    EOF\n",
	"- shell: |\n    cat > /tmp/map.yml <<EOF\n    " + fullMap + "    EOF\n    kubectl create ns a\n" +
		"- command: kubectl create -f /tmp/map.yml\n",
	"- command: kubectl apply -f -\n  args:\n   stdin: |\n    " + fullMap,
	"- copy:\n   dest: /tmp/map.yml\n   content: |\n    " + fullMap + "- command: kubectl apply -f /tmp/map.yml\n",
	emptyMap + "- command: >-\n    kubectl patch cm map " +
		`-p '{"data": {"other": "OTHER", "field": "FIELD", "later": "LATER"} }'` + "\n",
	"- command: >-\n    kubectl create cm first " + literalFlags + "\n" +
		"- k8s_info: {kind: ConfigMap, name: first, namespace: default}\n  register: found\n" +
		"- command: kubectl create cm map --from-literal=field={{ found.resources[0].data.field }}\n",
	"- copy:\n   dest: /tmp/map.txt\n   content: |\n    other: OTHER\n    field: FIELD\n" +
		"- slurp: src=/tmp/map.txt\n  register: file\n" +
		"- command: kubectl create cm map --from-literal=field={{ (file.content | b64decode | from_yaml).field }}\n",
}

func (g *generated) commands() string {
	references := g.ansibleVariables()
	tasks := rapid.SampledFrom(commandForms).Draw(g.t, "tasks")
	for _, name := range []string{"OTHER", "FIELD", "LATER"} {
		tasks = strings.ReplaceAll(tasks, name, "{{ "+g.expression(jinjaForms, references)+" }}")
	}
	g.add(ansibleTasks, "%s", tasks)
	return "site.yml"
}

var hclForms = []string{
	"A",
	`"${A}-${B}"`,
	"var.on ? A : B",
	"!var.on ? A : B",
	"coalesce(A, B)",
	"try({}.absent, A, B)",
	"[A, B][1]",
	"{ p = A, q = B }.q",
	"merge({ p = A }, { p = B }).p",
	`lookup({ p = A, q = B }, "p")`,
	"jsondecode(jsonencode({ p = A, q = B })).p",
	"[for item in [A, B] : item][0]",
}

func (g *generated) terraform() string {
	const main = "main.tf"
	const child = "child/main.tf"
	g.add(main, "variable \"on\" { default = true }\nvariable \"table\" {}\n")
	g.add("terraform.tfvars", "table = {\n  p = %q\n  q = %q\n}\n", g.literal(), g.literal())
	references := []string{"var.table.p", "var.table.q"}
	for i := range rapid.IntRange(1, 4).Draw(g.t, "variables") {
		g.add(main, "variable \"v%d\" {\n  default = %q\n}\n", i, g.literal())
		for _, file := range []string{"terraform.tfvars", "late.auto.tfvars"} {
			if rapid.Bool().Draw(g.t, file) {
				g.add(file, "v%d = %q\n", i, g.literal())
			}
		}
		references = append(references, fmt.Sprintf("var.v%d", i))
		g.add(main, "locals {\n  l%d = %s\n}\n", i, g.expression(hclForms, references))
		references = append(references, fmt.Sprintf("local.l%d", i))
	}
	g.add(main, "module \"child\" {\n  source = \"./child\"\n  x = %s\n  y = %s\n}\n",
		g.expression(hclForms, references), g.expression(hclForms, references))
	g.add(child, "variable \"on\" { default = true }\nvariable \"y\" {}\nvariable \"x\" {\n  default = %q\n}\n", g.literal())
	g.add("child/map.tftpl", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: map\ndata:\n")
	g.add("child/map.tftpl", "%%{ for key, value in data ~}\n  ${key}: ${value}\n%%{ endfor ~}\n")
	const object = "{\napiVersion = \"v1\"\nkind = \"ConfigMap\"\nmetadata = { name = \"map\" }\ndata = %s\n}"
	inputs := []string{"var.x", "var.y"}
	data := fmt.Sprintf("{\nfield = %s\nother = %s\n}", g.expression(hclForms, inputs), g.expression(hclForms, inputs))
	g.add(child, rapid.SampledFrom([]string{
		"resource \"kubernetes_config_map_v1\" \"a\" {\nmetadata { name = \"map\" }\ndata = %s\n}\n",
		"resource \"kubernetes_manifest\" \"a\" {\nmanifest = " + object + "\n}\n",
		"resource \"kubectl_manifest\" \"a\" {\nyaml_body = yamlencode(" + object + ")\n}\n",
		"resource \"kubectl_manifest\" \"a\" {\nyaml_body = templatefile(\"${path.module}/map.tftpl\", { data = %s })\n}\n",
	}).Draw(g.t, "resource"), data)
	return "."
}

// explainField writes the files, and explains the one field that they are about.
func (g *generated) explainField(dir, path string) converter.Explanation {
	for name, text := range g.files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			g.t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			g.t.Fatal(err)
		}
	}
	question := converter.Question{About: "ConfigMap/map:data.field"}
	answers, problems := converter.Explain(g.t.Context(), []string{path}, question, converter.Options{Dir: dir})
	if answers == nil || !answers.Found() {
		g.t.Fatalf("%v for %v", problems, g.files)
	}
	return slices.Collect(answers.All())[0]
}

// literalsNamed returns the literals on the lines that some causes name, each with its line.
func (g *generated) literalsNamed(causes []converter.Cause, named map[string]render.Range) {
	for _, cause := range causes {
		at := cause.Value.Range
		if at.Line > 0 {
			line := strings.Split(g.files[filepath.ToSlash(at.File)], "\n")[at.Line-1]
			if literal := generatedLiteral.FindString(line); literal != "" {
				named[literal] = at
			}
		}
		g.literalsNamed(cause.Causes, named)
	}
}

func TestExplainNamesTheLinesThatChangeAField(t *testing.T) {
	languages := map[string]func(*generated) string{
		"ansible":   (*generated).ansible,
		"commands":  (*generated).commands,
		"terraform": (*generated).terraform,
	}
	for language, generate := range languages {
		t.Run(language, func(t *testing.T) {
			parent := t.TempDir()
			seeded.CheckSlow(t, func(t *rapid.T) {
				dir, err := os.MkdirTemp(parent, "")
				if err != nil {
					t.Fatal(err)
				}
				g := &generated{t: t, files: map[string]string{}}
				path := generate(g)
				explanation := g.explainField(dir, path)
				named := map[string]render.Range{}
				g.literalsNamed(explanation.Causes, named)
				value := strings.Trim(string(explanation.Value.JSON), `"`)
				for _, literal := range strings.Split(value, "-") {
					if named[literal].Line == 0 {
						t.Fatalf("%s is in the value, but only %v are named in %v", literal, named, g.files)
					}
				}
				for literal, at := range named {
					file := filepath.ToSlash(at.File)
					before := g.files[file]
					g.files[file] = strings.Replace(before, literal, "edited", 1)
					if after := g.explainField(dir, path); !strings.Contains(string(after.Value.JSON), "edited") {
						t.Fatalf("%s is named, but editing it leaves %s in %v", at, after.Value.JSON, g.files)
					}
					g.files[file] = before
				}
			})
		})
	}
}
