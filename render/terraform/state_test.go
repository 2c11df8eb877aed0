package terraform_test

import (
	"os"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform"
)

func stateData(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/state/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// OpenTofu 1.11.5 wrote the three files for the module beside them: by apply, `show -json` and `show -json PLAN`.
func TestStateSuppliesAddresses(t *testing.T) {
	module := files{
		"main.tf":       strings.Replace(stateData(t, "main.tf"), `"written"`, `"changed"`, 1),
		"child/main.tf": stateData(t, "child/main.tf"),
		"probe.tf": probe(`[
			terraform_data.single.input, terraform_data.single.id, substr(terraform_data.counted[1].id, 0, 8),
			substr(terraform_data.keyed["b.c"].id, 0, 8), substr(module.child["x"].id, 0, 8),
			data.terraform_remote_state.network.outputs.zones,
		]`),
	}
	for _, name := range []string{"state.json", "show.json", "plan.json"} {
		t.Run(name, func(t *testing.T) {
			options := withValues("terraform_data.single.id: given")
			options.State = &render.VarFile{Name: name, Text: stateData(t, name)}
			options.Secrets = &secret.Set{}
			want := `["changed","given","3b34c64c","6ee3af3b","41eb4720",["a","b"]]`
			if got := text(t, run(t, module, options)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			if got := options.Secrets.Mask("token-4711 written"); got != "*** written" {
				t.Errorf("the masked text is %q", got)
			}
			fragment := files{"main.tf": probe(`[length(terraform_data.counted), module.child["x"].terraform_data.inner.input]`)}
			if got := text(t, run(t, fragment, options)); got != "[2,null]" {
				t.Errorf("a fragment gives %s", got)
			}
		})
	}
}

func TestOtherFilesAreNoState(t *testing.T) {
	for _, content := range []string{"", "{", "[]", `{"version": 3}`, `{"encrypted_data": "x"}`} {
		result := run(t, files{"main.tf": probe("1")},
			terraform.Options{State: &render.VarFile{Name: "s", Text: content}})
		if !result.Diagnostics.HasErrors() {
			t.Errorf("%q was taken for a state", content)
		}
	}
}
