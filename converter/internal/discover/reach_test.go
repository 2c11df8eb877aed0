package discover

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestInertModules(t *testing.T) {
	upload := func(source string) string { return "resource \"aws_s3_object\" \"a\" {\n source = " + source + "\n}\n" }
	for text, want := range map[string]bool{
		`a = file("own.json")`:                          true,
		`a = file("../scripts/boot.sh")`:                true,
		`a = ["../../../scripts/${var.name}.sh"]`:       true,
		`source = "../scripts/boot.sh"`:                 true,
		`source = "../manifests/app.yaml"`:              false,
		`a = concat([[1]]...)`:                          true,
		"module \"a\" {\n source = \"../network\"\n}":   true,
		"module \"a\" {\n source = \"../reader\"\n}":    false,
		`a = file("../manifests/app.yaml")`:             false,
		`a = file("${path.module}/.././manifests/app")`: false,
		`a = file("../scripts/../manifests/app.yaml")`:  false,
		`a = file("../mani${var.rest}")`:                false,
		`a = file("../${var.folder}/boot.sh")`:          false,
		`a = fileset("..", "**")`:                       false,
		`a = fileset("${path.module}/..", "**")`:        false,
		`a = file("${dirname(path.cwd)}/boot.sh")`:      false,

		upload(`"${path.module}/${each.key}"`):                           true,
		upload(`"${path.module}/../manifests/app.yaml"`):                 false,
		upload(`"./a"`) + "module \"a\" {\n source = \"../${var.a}\"\n}": false,
		upload(`"./a"`) + "module \"a\" {\n source = local.a\n}":         false,
		upload(`"./a"`) + "module \"a\" {\n source = \"../reader\"\n}":   false,
	} {
		s := searched(t, ".", map[string]string{
			"cloud/main.tf":      text,
			"network/main.tf":    `resource "aws_vpc" "main" {}`,
			"reader/main.tf":     `a = file("../manifests/app.yaml")`,
			"scripts/boot.sh":    "true",
			"manifests/app.yaml": object,
		})
		if got := s.InertModules()[filepath.Join(s.Top, "cloud")]; got != want {
			t.Errorf("%s: inert is %v, want %v", text, got, want)
		}
	}
}

func TestLoneModules(t *testing.T) {
	const release = "resource \"helm_release\" \"a\" {}\n"
	s := searched(t, ".", map[string]string{
		"chart/main.tf":          release,
		"chart/app/Chart.yaml":   "name: app",
		"holder/main.tf":         release,
		"holder/files/app.yaml":  object,
		"caller/main.tf":         "module \"a\" {\n source = \"../holder\"\n}",
		"named/main.tf":          release,
		"named/terraform.tfvars": `path = "../holder/files/app.yaml"`,
	})
	for name, want := range map[string]bool{"chart": true, "holder": false, "caller": false, "named": false} {
		if got := s.LoneModules()[filepath.Join(s.Top, name)]; got != want {
			t.Errorf("%s: lone is %v, want %v", name, got, want)
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	files := map[string]string{".gitignore": "*.tfstate\n.terraform/\n"}
	for i := range 200 {
		files[fmt.Sprint("cloud", i, "/main.tf")] = strings.Repeat("resource \"aws_vpc\" \"a\" {\n b = 1\n}\n", 100)
		files[fmt.Sprint("app", i, "/object.yaml")] = object
	}
	top := searched(b, ".", files)
	for b.Loop() {
		s := Search{Files: top.Files, Top: top.Top, Skip: top.Skip}
		s.Folder(s.Top)
	}
}
