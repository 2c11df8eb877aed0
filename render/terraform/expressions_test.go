package terraform_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render/terraform"
)

// recorded shows a value with its sensitivity and its kind of collection. `tofu console` gives the answers.
const recorded = `try([for x in [%s] : nonsensitive(jsonencode(
  [x, issensitive(x), try(x == tolist(x), 0), try(x == toset(x), 0), try(x == tomap(x), 0)]))][0], "ERR")`

func evaluate(t testing.TB, engine *terraform.Renderer, expression string) (answer string) {
	t.Helper()
	source := probe(expression)
	result := engine.Module(budget.New(t.Context(), budget.DefaultLimits()), renderer.Input{
		Raw:  true,
		Path: "<stdin>",
		Text: &source,
	})
	if err := json.Unmarshal([]byte(text(t, result)), &answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestExpressionsAnswerAsOpenTofu(t *testing.T) {
	table, err := os.ReadFile("testdata/expressions.tsv")
	if err != nil {
		t.Fatal(err)
	}
	engine := open(t, nil, terraform.Options{})
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		expression, want, _ := strings.Cut(line, "\t")
		if got := evaluate(t, engine, fmt.Sprintf(recorded, expression)); got != want {
			t.Errorf("%s = %s, want %s", expression, got, want)
		}
	}
}

func TestFunctionsOfFilesAndEdges(t *testing.T) {
	engine := open(t, files{"d/a.txt": "hi\r\n", "d/s/b.txt": "", "d/t.tpl": "${a}"}, terraform.Options{})
	for expression, want := range map[string]string{
		`file("d/a.txt")`:                                           `"hi\r\n"`,
		`fileset("d", "**/*.txt")`:                                  `["a.txt","s/b.txt"]`,
		`[fileexists("d/x"), can(fileexists("d"))]`:                 `[false,false]`,
		`filemd5("d/s/b.txt")`:                                      `"d41d8cd98f00b204e9800998ecf8427e"`,
		`templatefile("d/t.tpl", { a = [1] })`:                      `[1]`,
		`can(templatefile("d/a.txt", { "a b" = 1 }))`:               `false`,
		`templatestring("$${a}", { a = 1 })`:                        `1`,
		`can(contains(["a"], null))`:                                `false`,
		`contains([var.unset, "a"], "a")`:                           `true`,
		`timecmp("2020-01-02T3:04:05Z", "2020-01-02T03:04:05Z")`:    `0`,
		`provider::terraform::decode_tfvars("a = [1]")`:             `{"a":[1]}`,
		`provider::terraform::encode_tfvars({ a = 1, bb = ["x"] })`: `"a  = 1\nbb = [\"x\"]\n"`,
		`provider::terraform::encode_expr({ a = 1 })`:               `"{\n  a = 1\n}"`,
	} {
		if got := evaluate(t, engine, "jsonencode("+expression+")"); got != want {
			t.Errorf("%s = %s, want %s", expression, got, want)
		}
	}
}

// Long templates are parsed in sections, which must not show.
func TestLongTemplatesEqualHCLs(t *testing.T) {
	lines := []string{"  a", "b $", "", "  ", "$${x} 100%", "${1 ~}", " ${~ 2}", "%{ if true ~}\nc\n\nd\n%{~ endif }", "${<<E\ne\nf\nE\n}"}
	generator := rapid.SliceOfN(rapid.SampledFrom(lines), 6, 9)
	for seed := range 10 {
		template := strings.Repeat(strings.Join(generator.Example(seed), "\n")+"\n", 340)
		expression, _ := hclsyntax.ParseTemplate([]byte(template), "", hcl.InitialPos)
		want, _ := expression.Value(nil)
		if evaluate(t, open(t, files{"t": template}, terraform.Options{}), `templatefile("t", {})`) != want.AsString() {
			t.Errorf("seed %d: the text differs from HCL's", seed)
		}
	}
}
