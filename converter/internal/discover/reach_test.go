package discover

import (
	"path/filepath"
	"testing"
)

func TestInertModules(t *testing.T) {
	for text, want := range map[string]bool{
		`a = file("own.json")`:                          true,
		`a = file("../scripts/boot.sh")`:                true,
		`a = ["../../../scripts/${var.name}.sh"]`:       true,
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
		`a = data.external.script.result`:               false,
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
