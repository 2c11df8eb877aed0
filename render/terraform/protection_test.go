package terraform_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render/terraform"
)

// marked returns the keys, at any depth, whose values have a mark.
func marked(root *manifest.Node, mark rendered.Marks) string {
	var keys []string
	root.Walk(func(node *manifest.Node) {
		for _, field := range node.Fields {
			if field.Value.Marks.Has(mark) {
				keys = append(keys, field.Key)
			}
		}
	})
	return strings.Join(keys, " ")
}

const secrets = `
variable "s" {
  default   = "hunter2"
  sensitive = true
}
variable "e" {
  default   = "hunter3"
  ephemeral = true
}
locals {
  head   = "apiVersion: v1\nkind: A\n"
  object = { apiVersion = "v1", kind = "A", a = "open", x = var.s, z = "open" }
  text   = "${local.head}a: open\nx: ${var.s}\nz: open\n"
}
data "kubectl_file_documents" "file" { content = "kind: B\n---\n${local.text}" }
data "kubectl_path_documents" "path" {
  pattern        = "t.yaml"
  sensitive_vars = { s = "hunter4" }
}
`

// In each case x alone holds the secret.
func TestProtectionReachesOnlyTheScalarsThatHoldIt(t *testing.T) {
	field := func(expression string) string { return `"${local.head}a: open\nx: ${` + expression + `}\nz: open"` }
	for _, body := range []string{
		"local.text",
		"yamlencode(local.object)",
		"trimspace(yamlencode(local.object))",
		"chomp(jsonencode(local.object))",
		`chomp(yamlencode(merge(local.object, { x = sensitive("two\nlines\n") })))`,
		"provider::kubernetes::manifest_encode(local.object)",
		"yamlencode(yamldecode(local.text))",
		"yamlencode(jsondecode(jsonencode(local.object)))",
		`templatefile("t.yaml", { s = var.s })`,
		`templatefile("t.yaml", sensitive({ s = 1 }))`,
		`replace(file("t.yaml"), "$${base64encode(s)}", var.s)`,
		`format("%sa: open\nx: %s\nz: open", local.head, var.s)`,
		`join("\n", [local.head, "x: ${var.s}", "z: open"])`,
		`split("---\n", "kind: B\n---\n${local.text}")[1]`,
		`"${local.head}x: %{ if var.s == "a" }b%{ else }c%{ endif }\nz: open"`,
		`"${local.head}spec:\n  ${indent(2, yamlencode(local.object))}"`,
		"data.kubectl_file_documents.file.documents[1]",
		`data.kubectl_file_documents.file.manifests["/api/v1/as"]`,
		"data.kubectl_path_documents.path.documents[0]",
		field("urlencode(upper(var.s))"),
		field("nonsensitive(var.s)"),
		field("var.e"),
		field("length(var.s)"),
		field("random_password.a.result"),
		field("random_password.counted[0].result"),
		field("data.aws_secretsmanager_secret_version.a.secret_string"),
		field(`data.vault_generic_secret.a.data["k"]`),
		field("data.terraform_remote_state.a.outputs.db_password"),
	} {
		options := withValues(`
random_password.a.result: generated
random_password.counted: [{result: generated}]
data.aws_secretsmanager_secret_version.a: {secret_string: stored}
data.vault_generic_secret.a.data.k: stored
data.terraform_remote_state.a.outputs: {db_password: stored}`)
		module := files{
			"main.tf": secrets + kubectl("a", body),
			"t.yaml":  "apiVersion: v1\nkind: A\nx: ${base64encode(s)}\nz: open\n",
		}
		if got := marked(onlyObject(t, steps(t, module, options)), rendered.Protected); got != "x" {
			t.Errorf("%s protects %q", body, got)
		}
	}
}

func TestTextThatIsSensitiveAsAWholeIsProtectedAsAWhole(t *testing.T) {
	for _, body := range []string{"sensitive(local.text)", "base64decode(base64encode(local.text))"} {
		root := onlyObject(t, steps(t, files{"main.tf": secrets + kubectl("a", body)}, terraform.Options{}))
		if got := marked(root, rendered.Protected); got != "apiVersion kind a x z" {
			t.Errorf("%s protects %q", body, got)
		}
	}
}

func TestSensitiveFieldsAreProtected(t *testing.T) {
	result := steps(t, files{"main.tf": `resource "kubectl_manifest" "a" {
		sensitive_fields = ["spec.x", "spec.a.b", "absent.y"]
		yaml_body        = "apiVersion: v1\nkind: A\nspec: {x: 1, xs: 2, a.b: 3}"
	}`}, terraform.Options{})
	if got := marked(onlyObject(t, result), rendered.Protected); got != "x a.b" {
		t.Errorf("protects %q", got)
	}
}

func TestPlaceholdersAreMarked(t *testing.T) {
	var options terraform.Options
	options.Placeholders = true
	body := `"apiVersion: v1\nkind: A\na: ${base64encode("a${var.a}")}\nb: open\nx: ${random_password.p.result}"`
	result := steps(t, files{"main.tf": kubectl("a", body)}, options)
	root := onlyObject(t, result)
	if got := marked(root, rendered.Placeholder) + ", " + marked(root, rendered.Protected); got != "a x, x" {
		t.Errorf("got %q", got)
	}
	for _, unknown := range result.Unknowns {
		if !unknown.Printed || unknown.Secret != (unknown.Name == "random_password.p.result") {
			t.Errorf("got %+v", unknown)
		}
	}
}

func TestUndecidedDirectiveMarksItsObject(t *testing.T) {
	var options terraform.Options
	options.Placeholders = true
	module := files{"main.tf": kubectl("a", `"apiVersion: v1\nkind: A\n%{ if var.a }b: 1%{ endif }"`)}
	if !onlyObject(t, steps(t, module, options)).Contains(rendered.Placeholder) {
		t.Error("the object passes for complete")
	}
}

func TestArgumentsOfStepsProtectTheirSecrets(t *testing.T) {
	result := steps(t, files{"main.tf": secrets + `
		locals { indirect = "hunter5${var.unset}" }
		resource "helm_release" "a" {
		  chart               = "open"
		  repository_password = "hunter6"
		  values              = ["${var.s}${var.unset}"]
		  set_sensitive { value = local.indirect }
		  set {
		    name  = "auth.rootPassword"
		    value = "hunter7"
		  }
		}
		resource "kubernetes_secret_v1_data" "a" {
		  metadata { name = "elsewhere" }
		  data = { a = "hunter8" }
		}`}, terraform.Options{})
	found := 0
	for _, step := range result.Steps {
		step.Action.(cluster.NotRendered).Arguments.Walk(func(node *manifest.Node) {
			isSecret := strings.Contains(node.Text, "hunter")
			if isSecret {
				found++
			}
			if (isSecret || node.Text == "open") && node.Marks.Has(rendered.Protected) != isSecret {
				t.Errorf("%s has the marks %d", node.Text, node.Marks)
			}
		})
	}
	if found != 6 {
		t.Errorf("found %d secrets, want 6", found)
	}
}

func TestMessagesQuoteNoSecret(t *testing.T) {
	for _, module := range []files{
		{"main.tf": secrets + probe("tonumber(upper(nonsensitive(var.s)))")},
		{"main.tf": secrets + probe(`[for x in sensitive(["hunter2"]) : tonumber(upper(x))]`)},
		{"main.tf": secrets + probe(`templatestring("$${${var.s}}", {})`)},
		{"main.tf": secrets + probe(`yamldecode("a: *${var.s}")`)},
		{"main.tf": secrets + kubectl("a", `"a: *${var.s}"`)},
		{"main.tf": secrets + kubectl("a", `"a: [${upper(var.s)}"`)},
		{"main.tf": probe("1"), "terraform.tfvars": `s = "${a hunter2}"`},
	} {
		var options terraform.Options
		options.Secrets = &secret.Set{}
		problems := open(t, module, options).Module(full(t), renderer.Input{Path: "."}).Diagnostics
		shown, _ := json.Marshal(problems)
		if !problems.HasErrors() || strings.Contains(strings.ToLower(options.Secrets.Mask(string(shown))), "hunter") {
			t.Errorf("got %s", shown)
		}
	}
}
