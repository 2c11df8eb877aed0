package terraform_test

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/terraform"
)

const unsetVariables = `
variable "x" {}
variable "y" {}
locals {
  text  = "${var.x}-a"
  table = { "p-a" = "P", "q-a" = "Q" }
  keyed = { (var.x) = { on = true, mode = "fast" } }
}
data "kubectl_file_documents" "unread" { content = "${var.x}\n" }
data "kustomization_overlay" "app" {
  namespace = var.x
  resources = ["app.yaml"]
}
`

func withPlaceholders() (options terraform.Options) {
	options.Placeholders = true
	return options
}

func TestAPlaceholderDecidesNothing(t *testing.T) {
	const unknown = "__MISSING_var.x__"
	for expression, want := range map[string]string{
		`local.table[local.text]`:                            unknown,
		`try(local.table[local.text], "other")`:              unknown,
		`lookup(local.table, local.text, "other")`:           unknown,
		`lookup(local.keyed, "k", "other")`:                  unknown,
		`try(local.keyed.k, "other")`:                        unknown,
		`file(local.text)`:                                   unknown,
		`try(templatefile(local.text, {}), "other")`:         unknown,
		`fileexists(local.text) ? "yes" : "no"`:              unknown,
		`can(regex("^p", local.text)) ? "yes" : "no"`:        unknown,
		`length(regexall("^p", local.text)) > 0 ? "y" : "n"`: unknown,
		`startswith(local.text, "p") ? "yes" : "no"`:         unknown,
		`length(local.text) > 9 ? "long" : "short"`:          unknown,
		`local.text == "p-a" ? "yes" : "no"`:                 unknown,
		`lower(local.text) == "p-a" ? "yes" : "no"`:          unknown,
		`"${var.x}${var.x}" == "" ? "yes" : "no"`:            unknown,
		`contains(["p-a"], local.text) ? "yes" : "no"`:       unknown,
		`"${var.x}0" + 1`:                                    unknown,
		`cidrhost("${var.x}/24", 1)`:                         unknown,
		`try(jsondecode("${var.x} ").a, "other")`:            unknown,
		`try(split(":", local.text)[1], "other")`:            unknown,
		`tolist(toset(["a", var.x]))[0]`:                     unknown,
		`length(toset(["a", var.x]))`:                        unknown,
		`local.text == "p-b" ? "yes" : "no"`:                 "no",
		`local.text != "" ? "yes" : "no"`:                    "yes",
		`local.text != null ? "yes" : "no"`:                  "yes",
		`contains(["p-b"], local.text) ? "yes" : "no"`:       "no",
		`[for v in local.keyed : v.on ? "on" : "off"][0]`:    "on",
		`[for v in local.keyed : v.mode == "fast"][0]`:       "true",
		`[for v in local.keyed : try(v.absent, "other")][0]`: "other",
		`try(yamldecode("a: ${var.x}").b, "other")`:          "other",
		`{ (var.x) = 1, known = { v = var.y } }["known"].v`:  "__MISSING_var.y__",
	} {
		body := `yamlencode({ apiVersion = "v1", kind = "A", v = tostring(` + expression + `) })`
		result := steps(t, files{"main.tf": unsetVariables + kubectl("a", body)}, withPlaceholders())
		if got := onlyObject(t, result).Get("v").Str(); got != want {
			t.Errorf("%s is %q, want %q", expression, got, want)
		}
	}
}

func TestInstancesWithPlaceholders(t *testing.T) {
	const undecided = "?"
	for repetition, want := range map[string]string{
		`toset(["a", var.x, "a"])`:                                                     "__MISSING_var.x__ a",
		`toset(toset([var.x, var.y]))`:                                                 "__MISSING_var.x__ __MISSING_var.y__",
		`{ for name in ["a", var.x] : name => 1 }`:                                     "__MISSING_var.x__ a",
		`toset([upper(var.x), lower(var.x)])`:                                          undecided,
		`local.text == "p-a" ? { a = 1 } : { b = 1 }`:                                  undecided,
		`{ for k, v in local.table : k => v if k != local.text }`:                      undecided,
		`{ for name in [upper(var.x), lower(var.x)] : name => 1 }`:                     undecided,
		`data.kubectl_file_documents.unread.manifests`:                                 undecided,
		`data.kustomization_overlay.app.ids_prio[0]`:                                   "",
		`data.kustomization_overlay.app.ids_prio[1]`:                                   "_/ConfigMap/__MISSING_var.x__/app",
		`{ for p in setproduct(toset(["a"]), [var.x, "b"]) : "${p[0]}.${p[1]}" => 1 }`: "a.__MISSING_var.x__ a.b",
	} {
		module := files{
			"app.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\n",
			"main.tf": unsetVariables + `resource "kubectl_manifest" "a" {
				for_each  = ` + repetition + `
				yaml_body = yamlencode({ apiVersion = "v1", kind = "A", key = each.key })
			}`,
		}
		var keys []string
		for _, step := range steps(t, module, withPlaceholders()).Steps {
			if apply, isRendered := step.Action.(cluster.Apply); isRendered && !step.Guessed {
				keys = append(keys, apply.Objects[0].Root.Get("key").Str())
			} else {
				keys = append(keys, undecided)
			}
		}
		if got := strings.Join(keys, " "); got != want {
			t.Errorf("%s has the instances %q, want %q", repetition, got, want)
		}
	}
}

func TestABodyThatIsReadBackIsProtectedIfItMayBeASecret(t *testing.T) {
	const fromText = "yamldecode(kubectl_manifest.source.yaml_body).data.a"
	text := func(lines string) string { return kubectl("source", `"apiVersion: v1\n`+lines+`\ndata: {a: word}"`) }
	for _, c := range []struct{ name, source, read, supplied, want string }{
		{"with a placeholder", text(`kind: Secret\nmetadata: {name: ${var.x}}`), fromText, "", "v"},
		{"unknown kind", text(`kind: ${var.x}`), fromText, "", "v"},
		{"kind on a line of its own", text(`kind:\n  Secret`), fromText, "", "v"},
		{"another kind", text(`kind: ConfigMap\nmetadata: {name: ${var.x}}`), fromText, "", ""},
		{
			"supplied", kubectl("source", "var.x"), fromText,
			`kubectl_manifest.source.yaml_body: "{kind: Secret, data: {a: word}}"`, "v",
		},
		{
			"sensitive_fields", `resource "kubectl_manifest" "source" {
				yaml_body        = "{apiVersion: v1, kind: A, data: {a: word}}"
				sensitive_fields = ["data.a"]
			}`, fromText, "", "v",
		},
		{
			"kustomization_resource", `resource "kustomization_resource" "source" {
				manifest = jsonencode({ apiVersion = "v1", kind = "Secret", data = { a = "word" } })
			}`, "jsondecode(kustomization_resource.source.manifest).data.a", "", "v",
		},
		{
			"kubernetes_manifest of an unknown kind", `resource "kubernetes_manifest" "source" {
				manifest = { apiVersion = "v1", kind = var.x, data = { a = "word" } }
			}`, "kubernetes_manifest.source.manifest.data.a", "", "v",
		},
	} {
		options := withValues(c.supplied)
		options.Placeholders = true
		options.Steps.Only = []string{"kubectl_manifest.copy"}
		reader := kubectl("copy", `yamlencode({ apiVersion = "v1", kind = "A", v = `+c.read+` })`)
		result := steps(t, files{"main.tf": reader + unsetVariables + c.source}, options)
		result.Steps = result.Steps[:1]
		root := onlyObject(t, result)
		if got := marked(root, rendered.Protected); got != c.want || root.Get("v").Str() != "word" {
			t.Errorf("%s: protects %q, and reads %q", c.name, got, root.Get("v").Str())
		}
	}
}
