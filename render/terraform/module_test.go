package terraform_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform"
)

const child = `
variable "name" {}
data "aws_region" "here" {}
output "host" { value = "${var.name}.${data.aws_region.here.name}" }
output "other" { value = aws_vpc.main.id }
`

// Each case names what is missing in one run, and renders once just that is supplied.
func TestMissingValuesAreNamedInOneRun(t *testing.T) {
	for name, c := range map[string]struct{ declarations, expression, missing, values, want string }{
		"both branches": {"", `var.on ? aws_vpc.a.id : local.b`, "aws_vpc.a.id: local.b: on:boolean",
			"'on': false\nlocal.b: b", `"b"`},
		"items of a list": {"", `[for x in var.xs : upper(x.name)]`, "xs.[].name:text xs:list", "xs: [{name: a}]", `["A"]`},
		"declared type": {`variable "o" { type = object({ a = string, b = number, c = optional(bool) }) }`, `var.o.a`,
			"o.a:text o.b:number o:map", "o: {a: x, b: 1}", `"x"`},
		"inside try": {"", `try(data.x.y.outputs.z, 1)`, "data.x.y.outputs.z:", "data.x.y.outputs.z: 2", "2"},
		"counted": {`resource "aws_eip" "a" { count = 2 }`, `aws_eip.a[*].ip`, "aws_eip.a[0].ip: aws_eip.a[1].ip:",
			"aws_eip.a[0].ip: x\naws_eip.a[1].ip: z", `["x","z"]`},
		"unknown count": {`resource "aws_eip" "a" { count = var.n }`, `aws_eip.a[0].ip`, "aws_eip.a.[].ip:", "aws_eip.a: [{ip: x}]", `"x"`},
		"null argument": {`resource "aws_eip" "a" { ip = null }`, `aws_eip.a.ip`, "aws_eip.a.ip:", "aws_eip.a: {ip: x}", `"x"`},
		"nested block": {"resource \"k\" \"a\" {\n metadata { name = \"n\" }\n}", `[k.a.metadata[0].name, k.a.metadata[0].uid]`,
			"k.a.metadata[0].uid:", "k.a.metadata[0].uid: u", `["n","u"]`},
		"product of resources": {`resource "aws_eip" "a" { count = 1 }`, `[for p in concat(setproduct(aws_eip.a, [1]), setproduct(aws_eip.a, [2])) : p[0].ip]`,
			"aws_eip.a[0].ip:", "aws_eip.a[0].ip: x", `["x","x"]`},
		"one part of a merge": {"", `merge({ a = var.a }, { b = var.b }).b`, "b:", "b: 1", "1"},
		"unknown key":         {"", `{ a = { x = var.x, z = var.z } }[var.k].x`, "k:text x:", "k: a\nx: 1", "1"},
		"module with unknown for_each": {"module \"m\" {\n source = \"./child\"\n for_each = var.all\n name = each.key\n}",
			`module.m["a"].host`, "all:map module.m.data.aws_region.here.name:text", "all: {a: 1}\nmodule.m.data.aws_region.here.name: eu", `"a.eu"`},
	} {
		t.Run(name, func(t *testing.T) {
			module := files{"main.tf": c.declarations + "\n" + probe(c.expression), "child/main.tf": child}
			var missing []string
			for _, unknown := range run(t, module, terraform.Options{}).Unknowns {
				missing = append(missing,
					strings.Join(append([]string{unknown.Key}, unknown.Path...), ".")+":"+string(unknown.Shape))
			}
			slices.Sort(missing)
			if got := strings.Join(slices.Compact(missing), " "); got != c.missing {
				t.Errorf("missing %s, want %s", got, c.missing)
			}
			if got := text(t, run(t, module, withValues(c.values))); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	for source, want := range map[string]string{
		probe("try(local.a, 1)") +
			"locals { a = {}.b }": `main.tf:4:14: the object has no attribute "b"`,
		probe("local.a") +
			"locals {\n a = local.b\n b = local.a\n}": "main.tf:6:6: the references form a cycle: local.a → local.b → local.a",
		probe(`try(file("../outside"), 1)`):                                                                    "main.tf:2:30: cannot read",
		probe(`try(file(sensitive("../outside")), 1)`):                                                         "main.tf:2:30: the arguments do not fit",
		probe(`try(templatefile("~/t", {}), 1)`):                                                               "main.tf:2:30: ~ cannot be expanded",
		probe(`can(cidrsubnet("10.0.0.0/8", 8, -1))`):                                                          "main.tf:2:30: cidrsubnet(): the network number must not be negative",
		probe(`can(rsadecrypt("", "-----BEGIN OPENSSH PRIVATE KEY-----\n-----END OPENSSH PRIVATE KEY-----"))`): "main.tf:2:30: rsadecrypt(): a key in OpenSSH form",
		probe(`"${HOME}"`):                      "main.tf:2:29: HOME alone refers to nothing",
		probe(`try(uper("a"), 1)`):              `main.tf:2:30: there is no function "uper"`,
		probe(`tonumber(sensitive("hunter2"))`): "main.tf:2:26: tonumber(): a string cannot be converted",
		probe("1") + probe("2"):                 "main.tf:4:1: kubectl_manifest.probe is declared twice",
		`module "a" { source = "./" }`:          "main.tf:1:23: module.a calls the module in .",
	} {
		problems := run(t, files{"main.tf": source}, terraform.Options{}).Diagnostics
		if len(problems) != 1 || !strings.HasPrefix(problems[0].Error(), want) {
			t.Errorf("%s\ngot %v, want %s", source, problems, want)
		}
	}
}

func TestLinesLeadToTheSource(t *testing.T) {
	const template = "a: 1\n%{ for x in [1, 2] ~}\nb${x}: 2\n%{ endfor ~}\nc:\n- d\n"
	for body, want := range map[string]string{
		"<<-EOT\n  a: 1\n  ${\"b: 2\\nc: 3\"}\n  d: 4\n  EOT": "main.tf:3 main.tf:4 main.tf:4 main.tf:5",
		`trimspace(templatefile("t", {}))`:                    "t:1 t:3 t:3 t:5 t:6",
		`split("---\n", file("two.yaml"))[1]`:                 "two.yaml:3 two.yaml:4",
	} {
		module := files{"main.tf": kubectl("a", body), "t": template, "two.yaml": "a: 1\n---\nb: 2\nc: 3\n"}
		result := run(t, module, terraform.Options{})
		var places []string
		for range strings.Lines(text(t, result)) {
			places = append(places, result.Documents[0].Lines.Source(len(places)+1).String())
		}
		if got := strings.Join(places, " "); got != want {
			t.Errorf("%s\ngot %s, want %s", body, got, want)
		}
	}
}

func TestFieldsOfValuesLeadToTheirKeys(t *testing.T) {
	const object = "{\n apiVersion = \"v1\", kind = \"A\"\n b = [\n { x = 1 },\n ]\n}"
	for source, want := range map[string]string{
		kubectl("a", "yamlencode("+object+")"):                                              "main.tf:5",
		kubectl("a", "local.a") + "locals {\n a = jsonencode(merge({}, " + object + "))\n}": "main.tf:8",
		"resource \"kubernetes_manifest\" \"a\" {\n manifest = " + object + "\n}":           "main.tf:5",
		"resource \"kubernetes_manifest\" \"a\" {\n manifest = yamldecode(file(\"t\"))\n}":  "t:4",
	} {
		result := steps(t, files{"main.tf": source, "t": "apiVersion: v1\nkind: A\nb:\n- x: 1\n"}, terraform.Options{})
		if got := onlyObject(t, result).Get("b").Items[0].Get("x").Range().String(); got != want {
			t.Errorf("%s\ngot %s, want %s", source, got, want)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	var options terraform.Options
	options.Placeholders = true
	result := run(t, files{"main.tf": probe(`["a-${var.a}", sha1(aws_vpc.b.id), { c = var.c.d }]`)}, options)
	want := `["a-__MISSING_var.a__","__MISSING_aws_vpc.b.id__",{"c":"__MISSING_var.c.d__"}]`
	if len(result.Documents) != 1 || result.Documents[0].Text != want || len(result.Unknowns) != 3 {
		t.Errorf("got %+v, want %s with three unknowns", result, want)
	}
}

func TestProviderDataSources(t *testing.T) {
	result := run(t, files{
		"main.tf": "data \"kubectl_path_documents\" \"d\" {\n pattern = \"k/**\"\n vars = { n = 1 }\n}\n" +
			probe("data.kubectl_path_documents.d.manifests"),
		"k/a.yaml": "kind: Ingress\napiVersion: a/v1\nmetadata: {name: \"${element(list(n), 0)}\"}\n---\n# nothing\n",
	}, terraform.Options{})
	if got, want := text(t,
		result), `{"/apis/a/v1/ingresses/1":"apiVersion: a/v1\nkind: Ingress\nmetadata:\n  name: \"1\"\n"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEncryptedVariablesMatterOnlyIfNeeded(t *testing.T) {
	module := files{"main.tf": "variable \"a\" { default = 1 }\n" +
		probe("var.a"), "terraform.tfvars": "\x00GITCRYPT\x00"}
	if !run(t, module, terraform.Options{}).Diagnostics.HasErrors() {
		t.Error("the default was taken, though the file may set the variable")
	}
	if got := text(t, run(t, module, withValues("a: 2"))); got != "2" {
		t.Errorf("got %s, want 2", got)
	}
}

func TestConcurrentUse(t *testing.T) {
	engine := open(t, files{
		"main.tf": probe(`templatefile("t", { a = var.a })`),
		"t":       "${a[*].b}",
	}, withValues("a: [{b: 1}]"))
	results := make([]renderer.Result, 8)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = engine.Module(small(t), renderer.Input{Raw: true, Path: "."}) })
	}
	group.Wait()
	for _, result := range results {
		if got := text(t, result); got != "[1]" {
			t.Errorf("got %s, want [1]", got)
		}
	}
}

func TestVariablesAsJSON(t *testing.T) {
	b := budget.New(t.Context(), budget.DefaultLimits())
	got, err := terraform.VariablesAsJSON(b, render.VarFile{Name: "a.tfvars", Text: "a = [1, null]\nb = { c = \"d\" }\n"})
	if want := `{"a":[1,null],"b":{"c":"d"}}`; err != nil || got != want {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
	if _, err := terraform.VariablesAsJSON(b, render.VarFile{Name: "a.tfvars", Text: `a = upper("b")`}); err == nil {
		t.Error("a function was called")
	}
}

func BenchmarkModule(b *testing.B) {
	source := `locals { settings = { for i in range(8) : "key_${i}" => i } }`
	for i := range 200 {
		source += fmt.Sprintf(`
resource "kubectl_manifest" "app_%d" {
  yaml_body = <<-EOT
    labels: ${jsonencode(merge(local.settings, { app = "shop" }))}
    %%{ for key, value in local.settings }
    ${upper(key)}: ${value}
    %%{ endfor }
  EOT
}`, i)
	}
	for b.Loop() {
		if result := run(b, files{"main.tf": source + "\n"}, terraform.Options{}); len(result.Documents) != 200 {
			b.Fatal(result.Diagnostics)
		}
	}
}
