package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform"
)

// `tofu validate` 1.11.5 accepts the same pairs of a call and what is installed for it.
func TestStaleModulesAreNotRendered(t *testing.T) {
	const registry = "registry.opentofu.org/a/b/aws"
	for _, c := range []struct {
		source, constraint, installed, version string
		serves                                 bool
	}{
		{"a/b/aws", `"~> 1.2"`, registry, "1.9.0", true},
		{"a/b/aws", `"~> 1.2.0"`, registry, "1.9.0", false},
		{"a/b/aws", `"v1.9.0-rc1"`, registry, "1.9.0-rc1", true},
		{"a/b/aws//m/x/", `">= 1, != 1.5.0, < 2"`, registry + "//m/x", "1.9.0", true},
		{"Azure/b/aws", "null", "registry.opentofu.org/Azure/b/aws", "1.9.0", true},
		{"example.invalid:443/a/b/aws", "null", "example.invalid/a/b/aws", "1.9.0", true},
		{"git@example.invalid:a/My%20Project//c", "null", "git::ssh://git@example.invalid/a/My%2520Project//c", "", true},
		{"b.s3-eu-west-1.amazonaws.com/k.zip", "null", "s3::https://s3-eu-west-1.amazonaws.com/b/k.zip", "", true},
		{"a/c/aws", "null", registry, "1.9.0", false},
		{"github.com/a/b//c?ref=v1", "null", "git::https://github.com/a/b.git//c?ref=v1", "", true},
		{"github.com/a/b/c?ref=v1", "null", "git::https://github.com/a/b.git//c?ref=v1", "", true},
		{"github.com/a/b//c?ref=v2", "null", "git::https://github.com/a/b.git//c?ref=v1", "", false},
		{"git@example.invalid:a/b.git//c?ref=x/y&depth=1", "null", "git::ssh://git@example.invalid/a/b.git//c?depth=1&ref=x%2Fy", "", true},
	} {
		result := run(t, files{
			"main.tf": fmt.Sprintf("module \"m\" {\n source = %q\n version = %s\n}\n",
				c.source, c.constraint),
			".terraform/modules/m/main.tf":    probe("1"),
			".terraform/modules/modules.json": fmt.Sprintf(`{"Modules": [{"Key": "m", "Source": %q, "Version": %q, "Dir": ".terraform/modules/m"}]}`, c.installed, c.version),
		}, terraform.Options{})
		stale := len(result.Steps) == 1 &&
			strings.Contains(result.Steps[0].Action.(cluster.NotRendered).Reason, "the installed copy does not match")
		if len(result.Documents) == 1 != c.serves || stale == c.serves {
			t.Errorf("%+v: got %d documents and %v", c, len(result.Documents), result.Diagnostics)
		}
	}
}

func TestVersionFromAMissingVariableTakesTheInstalledModule(t *testing.T) {
	result := run(t, files{
		"main.tf":                         "variable \"v\" {}\nmodule \"m\" {\n source = \"a/b/aws\"\n version = var.v\n}\n",
		".terraform/modules/m/main.tf":    probe("1"),
		".terraform/modules/modules.json": `{"Modules": [{"Key": "m", "Source": "registry.opentofu.org/a/b/aws", "Version": "1.0.0", "Dir": ".terraform/modules/m"}]}`,
	}, terraform.Options{})
	if got := text(t, result); got != "1" {
		t.Errorf("got %s, want 1", got)
	}
}

func TestSensitiveNullLeavesASetPlain(t *testing.T) {
	source := probe(`issensitive(toset(tolist([sensitive(tostring(null)), "a"])))`)
	if got := text(t, run(t, files{"main.tf": source}, terraform.Options{})); got != "false" {
		t.Errorf("got %s, want false", got)
	}
}

func TestPartsOfVariablesCannotBeSupplied(t *testing.T) {
	module := files{
		"main.tf": "variable \"cfg\" { default = { tag = 1 } }\nvariable \"aws_vpc\" { default = 2 }\nvariable \"data\" { default = 3 }\n" +
			"resource \"aws_vpc\" \"a\" {}\nmodule \"m\" { source = \"./m\" }\n" +
			probe("[var.cfg.tag, var.aws_vpc, var.data, module.m.o]"),
		"m/main.tf": "variable \"x\" { default = 4 }\noutput \"o\" { value = var.x }\n",
	}
	for name, want := range map[string]string{
		"cfg.tag": "var.cfg.tag", "var.cfg.tag": "var.cfg.tag", `cfg["a b"]`: `var.cfg["a b"]`, "module.m.var.x": "module.m.var.x",
		"aws_vpc.a.id": "", "data.a.b.c": "",
	} {
		var options terraform.Options
		options.Vars = []render.Var{{Name: name, Value: "new"}}
		switch result := run(t, module, options); {
		case want == "":
			if got := text(t, result); got != "[1,2,3,4]" {
				t.Errorf("%s: got %s", name, got)
			}
		case len(result.Diagnostics) != 1 || result.Diagnostics[0].Message != want+" cannot be supplied":
			t.Errorf("%s: got %v", name, result.Diagnostics)
		}
	}
}

func TestTemplatefileExpandsTheHomeFolder(t *testing.T) {
	var options terraform.Options
	options.Env = renderer.Environment{Visible: map[string]string{"HOME": "home"}}
	if got := text(t, run(t, files{
		"main.tf": probe(`try(templatefile("~/t", {}), 0)`),
		"home/t":  "${1}",
	}, options)); got != "1" {
		t.Errorf("got %s, want 1", got)
	}
}
