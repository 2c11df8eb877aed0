package terraform_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render/terraform"
)

const namespace = `"apiVersion: v1\nkind: Namespace\nmetadata: {name: a}"`

// summary has a line for each step: its action, its name and its cluster.
func summary(result renderer.Result) (lines []string) {
	for _, step := range result.Steps {
		action := strings.TrimPrefix(fmt.Sprintf("%T", step.Action), "cluster.")
		lines = append(lines, strings.TrimSpace(action+" "+step.Name+" "+step.Cluster))
	}
	return lines
}

func provisioner(name, command string) string {
	return fmt.Sprintf("resource \"null_resource\" %q {\n provisioner \"local-exec\" { command = %q }\n}\n", name,
		command)
}

func TestEachChangeOfAClusterIsAStep(t *testing.T) {
	result := steps(t, files{
		"main.tf": `
			terraform {
			  required_providers { k = { source = "example/kubernetes" } }
			}
			resource "helm_release" "a" { for_each = toset(["x", "y"]) }
			resource "kubernetes_secret" "off" { count = 0 }
			resource "kubernetes_node_taint" "unknown" { count = var.n }
			resource "k_thing" "renamed" {}
			resource "aws_vpc" "other" {}
			module "far" { source = "x/y/z" }
			module "empty" { source = "./empty" }
			module "near" { source = "./near" }
			` + provisioner("apply", "kubectl apply -f ${var.unset}") + provisioner("script", "./setup.sh") +
			provisioner("harmless", "sleep ${var.unset}") + `
			removed {
			  from = module.gone
			  lifecycle { destroy = false }
			}
			removed {
			  from = kubectl_manifest.deleted
			  lifecycle { destroy = true }
			}`,
		"empty/README": "",
		"near/main.tf": kubectl("a", namespace) + "removed { from = kubectl_manifest.forgotten }",
	}, terraform.Options{})
	want := []string{
		`NotRendered helm_release.a["x"]`,
		`NotRendered helm_release.a["y"]`,
		"NotRendered kubernetes_node_taint.unknown",
		"NotRendered k_thing.renamed",
		"NotRendered module.far",
		"NotRendered module.empty",
		"Apply module.near.kubectl_manifest.a",
		"HandedOver module.near.kubectl_manifest.forgotten",
		"NotRendered null_resource.apply",
		"NotRendered null_resource.script",
		"HandedOver module.gone",
	}
	if difference := cmp.Diff(want, summary(result)); difference != "" || len(result.Unknowns) > 0 {
		t.Error(difference, result.Unknowns)
	}
}

func TestLeftOutStepsNeedNoValues(t *testing.T) {
	var options terraform.Options
	options.Steps = cluster.Selection{Skip: []string{"module.b"}, Only: []string{"*kubectl_manifest.a"}}
	result := steps(t, files{
		"main.tf": kubectl("a", `"apiVersion: v1\nkind: A\nname: ${kubectl_manifest.named.name}"`) +
			kubectl("named", namespace) + kubectl("needy", "var.unset") + `module "b" { source = "./absent" }`,
	}, options)
	want := []string{
		"Apply kubectl_manifest.a", "LeftOut kubectl_manifest.named", "LeftOut kubectl_manifest.needy", "LeftOut module.b",
	}
	if difference := cmp.Diff(want, summary(result)); difference != "" || len(result.Unknowns) > 0 {
		t.Error(difference, result.Unknowns)
	}
}

func TestUnknownManifestsAreNotRenderedWithPlaceholders(t *testing.T) {
	var options terraform.Options
	options.Placeholders = true
	result := steps(t, files{"main.tf": kubectl("text", "var.a") + kubectl("encoded", "yamlencode(var.b)") + `
		resource "kubectl_manifest" "counted" {
		  count     = "a${var.c}" == "ab" ? 1 : 0
		  yaml_body = ` + namespace + `
		}`}, options)
	want := []string{
		"NotRendered kubectl_manifest.text", "NotRendered kubectl_manifest.encoded", "Apply kubectl_manifest.counted[0]",
	}
	if difference := cmp.Diff(want, summary(result)); difference != "" {
		t.Error(difference)
	}
	for _, unknown := range result.Unknowns {
		if unknown.Printed {
			t.Errorf("%s decides on a step, but is only printed", unknown.Name)
		}
	}
}

func TestProviderConfigurationsTellClustersApart(t *testing.T) {
	result := steps(t, files{
		"main.tf": `
			provider "kubernetes" { config_context = "main" }
			provider "kubectl" {
			  alias          = "same"
			  config_context = "main"
			}
			provider "kubectl" {
			  alias          = "edge"
			  config_context = "far"
			}
			provider "helm" {
			  alias = "remote"
			  kubernetes { config_context = "far" }
			}
			provider "kubernetes" {
			  alias = "edge"
			  host  = var.unset
			}
			resource "helm_release" "default" {}
			resource "helm_release" "remote" { provider = helm.remote }
			resource "kubectl_other" "same" { provider = kubectl.same }
			resource "kubernetes_node_taint" "edge" { provider = kubernetes.edge }
			module "inherits" { source = "./m" }
			module "passed" {
			  source    = "./m"
			  providers = { helm = helm.remote }
			}
			module "own" { source = "./own" }`,
		"m/main.tf": `resource "helm_release" "a" {}`,
		"own/main.tf": `provider "kubernetes" { config_context = "third" }
			resource "kubernetes_node_taint" "a" {}`,
	}, terraform.Options{})
	want := []string{
		"NotRendered helm_release.default",
		"NotRendered helm_release.remote edge",
		"NotRendered kubectl_other.same",
		"NotRendered kubernetes_node_taint.edge edge",
		"NotRendered module.inherits.helm_release.a",
		"NotRendered module.passed.helm_release.a edge",
		"NotRendered module.own.kubernetes_node_taint.a module.own",
		"Premise provider.kubernetes",
		"Premise provider.kubectl.edge",
		"Premise provider.kubernetes.edge",
		"Premise provider.helm.remote",
		"Premise provider.kubectl.same",
		"Premise module.own.provider.kubernetes",
	}
	if difference := cmp.Diff(want, summary(result)); difference != "" {
		t.Error(difference)
	}
}

// unrendered has a different number at each place that can change what its steps do.
var unrendered = files{
	"main.tf": `
		variable "unset" {}
		locals {
		  name  = "${var.unset}-101"
		  table = { for key in [102] : key => local.name }
		}
		data "aws_iam_role" "a" { name = "role-103" }
		module "m" {
		  source = "./m"
		  input  = "${var.unset}-104"
		}
		resource "helm_release" "a" {
		  version = 105
		  chart   = abspath("chart")
		  values  = [templatefile("values.yaml", { a = local.table, b = 106 }), file("by-${var.unset}.yaml")]
		  set { value = data.aws_iam_role.a.arn }
		  dynamic "set" {
		    for_each = { a = 107, b = "${var.unset}108" }
		    content { value = set.value }
		  }
		  dynamic "set_list" {
		    for_each = var.unset
		    content { value = [109, module.m.output] }
		  }
		}
		resource "kubernetes_node_taint" "a" { for_each = setunion(var.unset, [110]) }
		module "far" { source = "x/y/z111" }
		resource "local_file" "a" { content = "119" }
		resource "terraform_data" "upload" {
		  provisioner "file" { source = "upload.yaml" }
		}
		resource "terraform_data" "b" {
		  depends_on = [local_file.a, terraform_data.upload]
		  provisioner "local-exec" {
		    command     = "kubectl apply -f $DIR"
		    environment = { DIR = "more" }
		  }
		}
		` + provisioner("a", "sh setup.sh ${var.unset} 112"),
	"m/main.tf":             "variable \"input\" {}\noutput \"output\" { value = [var.input, 113] }",
	"values.yaml":           "a: ${jsonencode(a)} 114",
	"by-production.yaml":    "115",
	"chart/templates/a.tpl": "116",
	"setup.sh":              "kubectl apply -f deploy/ # 117",
	"deploy/a.yaml":         "118",
	"upload.yaml":           "120",
	"more/a.yaml":           "121",
}

func arguments(t *testing.T, module files) (text string) {
	for _, step := range steps(t, module, terraform.Options{}).Steps {
		text += string(manifest.AppendJSON(nil, step.Action.(cluster.NotRendered).Arguments))
	}
	return text
}

func TestArgumentsChangeWithAllThatAStepDependsOn(t *testing.T) {
	before := arguments(t, unrendered)
	for number := 101; number <= 121; number++ {
		changed := maps.Clone(unrendered)
		for name, text := range changed {
			changed[name] = strings.ReplaceAll(text, fmt.Sprint(number), "999")
		}
		if arguments(t, changed) == before {
			t.Errorf("the change of %d does not show in %s", number, before)
		}
	}
}

func TestArgumentsIgnoreLayoutAndCheckout(t *testing.T) {
	moved := maps.Clone(unrendered)
	moved["main.tf"] = strings.NewReplacer("\n", "\n# note\n", ", ", " , /* note */ ").Replace(moved["main.tf"])
	if difference := cmp.Diff(arguments(t, unrendered), arguments(t, moved)); difference != "" {
		t.Error(difference)
	}
}

func TestOnlyTheFilesThatAStepReadsAreUsed(t *testing.T) {
	var got []string
	for _, path := range steps(t, unrendered, terraform.Options{}).Used {
		got = append(got, filepath.Base(path))
	}
	slices.Sort(got)
	if difference := cmp.Diff([]string{"main.tf", "main.tf", "values.yaml"}, got); difference != "" {
		t.Error(difference)
	}
}

func TestResourcesListTheirReferences(t *testing.T) {
	result := steps(t, files{
		"main.tf": "module \"m\" {\n source = \"./m\"\n count = 0\n}",
		"m/main.tf": kubectl("a", namespace) + "locals { b = kubectl_manifest.a.name }\n" +
			`resource "aws_vpc" "c" { depends_on = [kubectl_manifest.a] }`,
	}, terraform.Options{})
	var got []string
	for _, resource := range result.Resources {
		got = append(got, resource.Address)
		for _, reference := range resource.References {
			got = append(got, fmt.Sprint(reference.From, " ", reference.At.Line))
		}
	}
	want := []string{"module.m.kubectl_manifest.a", "module.m.local.b 4", "module.m.aws_vpc.c 5"}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}

func TestVariablesNameWhatIsDeclaredOrRead(t *testing.T) {
	module := files{"main.tf": "variable \"unused\" {}\n" + probe("[var.undeclared, module.a.b]")}
	result := run(t, module, withValues("undeclared: 1\nmodule.a: {b: 1}\nmodule.typo.b: 1"))
	want := []string{"module.a", "undeclared", "unused", "var.undeclared", "var.unused"}
	if difference := cmp.Diff(want, result.Variables); difference != "" {
		t.Error(difference)
	}
}

func TestWorkspace(t *testing.T) {
	module := files{"main.tf": probe("terraform.workspace"), ".terraform/environment": "prod", "data/environment": "other\n"}
	for want, env := range map[string]renderer.Environment{
		`"prod"`:    {Closed: true},
		`"other"`:   {Visible: map[string]string{"TF_DATA_DIR": "data"}},
		`"default"`: {Visible: map[string]string{"TF_DATA_DIR": "absent"}},
		`"named"`:   {Visible: map[string]string{"TF_WORKSPACE": "named"}},
	} {
		var options terraform.Options
		options.Env = env
		if got := text(t, run(t, module, options)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMayChangeCluster(t *testing.T) {
	for text, want := range map[string]bool{
		`resource "helm_release" "a" {}`:                     true,
		`{"resource": {"kubernetes_node_taint": {"a": {}}}}`: true,
		`k = { source = "example/kubernetes" }`:              true,
		`removed { from = kubectl_manifest.a }`:              true,
		provisioner("a", "./run.sh"):                         true,
		`resource "shell_script" "a" {}`:                     true,
		`user_data = "kubectl apply -f a"`:                   true,
		`user_data = "apt install nginx"`:                    false,
		`resource "local_file" "a" {}`:                       false,
		`resource "aws_vpc" "kubernetes_vpc" {}`:             false,
		`data "kubernetes_secret" "a" {}`:                    false,
	} {
		if terraform.MayChangeCluster(text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestProvisionerOfAManifestIsAStepOfItsOwn(t *testing.T) {
	result := steps(t, files{"main.tf": `resource "kubectl_manifest" "a" {
		yaml_body = ` + namespace + `
		provisioner "local-exec" { command = "kubectl label namespace a b=c" }
	}`}, terraform.Options{})
	want := []string{"Apply kubectl_manifest.a", "NotRendered kubectl_manifest.a.provisioner"}
	if difference := cmp.Diff(want, summary(result)); difference != "" {
		t.Error(difference)
	}
}

func TestFoldersOfStepsAreComparedWithoutConvertedOutput(t *testing.T) {
	for _, source := range []string{
		provisioner("a", "kubectl apply -k ."),
		provisioner("a", "cd base && kubectl apply -f a.yaml"),
	} {
		got := arguments(t, files{"main.tf": source, "base/a.yaml": "", "out/.kubeplain-index.json": "", "out/b.yaml": ""})
		if !strings.Contains(got, `"base/a.yaml"`) || strings.Contains(got, "b.yaml") {
			t.Errorf("%s\ngot %s", source, got)
		}
	}
}
