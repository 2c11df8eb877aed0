package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render/terraform"
)

func remoteCall(name, argument string) string {
	return fmt.Sprintf("module %q {\n source = \"example/app/aws\"\n %s\n}\n", name, argument)
}

func TestStepsAreDescribedOnlyIfThatCanShow(t *testing.T) {
	spared := renderer.Input{Path: ".", NoArguments: true, Alone: true}
	for name, c := range map[string]struct {
		input renderer.Input
		more  string
		want  bool
	}{
		"spared":        {spared, "", false},
		"wanted":        {renderer.Input{Path: ".", Alone: true}, "", true},
		"other sources": {renderer.Input{Path: ".", NoArguments: true}, "", true},
		"missing value": {spared, probe("var.absent"), true},
	} {
		module := files{"main.tf": remoteCall("a", `size = file("size")`) + c.more, "size": "1"}
		result := open(t, module, terraform.Options{}).Module(full(t), c.input)
		if got := len(result.Used) == len(module); got != c.want {
			t.Errorf("%s: the argument's file is used: %v, want %v", name, got, c.want)
		}
		if got := result.Steps[0].Action.(cluster.NotRendered).Arguments == nil; got != c.input.NoArguments {
			t.Errorf("%s: the arguments are nil: %v", name, got)
		}
	}
}

func TestDeclarationIsProtectedOnlyInTheStepThatTakesItAsSecret(t *testing.T) {
	source := "resource \"aws_vpc\" \"a\" { size = 1 }\n" + remoteCall("before", "vpc = aws_vpc.a.id") +
		remoteCall("secret", "password = aws_vpc.a.id") + remoteCall("after", "vpc = aws_vpc.a.id")
	for _, step := range steps(t, files{"main.tf": source}, terraform.Options{}).Steps {
		size := step.Action.(cluster.NotRendered).Arguments.Get("(refers to)", "aws_vpc.a", "size")
		if got := size.Marks.Has(rendered.Protected); got != (step.Name == "module.secret") {
			t.Errorf("%s: protected is %v", step.Name, got)
		}
	}
}

func BenchmarkDescribe(b *testing.B) {
	rules := strings.Repeat("{ ports = [var.port] }, ", 50)
	module := files{"network.tf": "resource \"aws_vpc\" \"a\" { rules = [" + rules + "] }"}
	for i := range 100 {
		module[fmt.Sprint("app", i, ".tf")] = remoteCall(fmt.Sprint("app", i), "network = { ids = [aws_vpc.a.id] }")
	}
	modules := open(b, module, terraform.Options{})
	for b.Loop() {
		if result := modules.Module(full(b), renderer.Input{Path: "."}); len(result.Steps) != 100 {
			b.Fatal(result.Diagnostics)
		}
	}
}
