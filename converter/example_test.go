package converter_test

import (
	"context"
	"log"
	"os"
	"strings"

	"github.com/kubeplain/kubeplain/converter"
	"github.com/kubeplain/kubeplain/render"
)

func ExampleRender() {
	const template = `
kind: ConfigMap
apiVersion: v1
data:
  enabled: "{{ enabled | bool | ternary('yes', 'no') }}"
metadata: {name: {{ app | lower }} }
`
	objects, diagnostics := converter.Render(context.Background(), []string{"-"}, converter.Options{
		Stdin: strings.NewReader(template),
		From:  converter.Jinja,
		Vars:  []render.Var{{Name: "app", Value: "Shop"}, {Name: "enabled", Value: "on"}},
	})
	if diagnostics.HasErrors() {
		log.Fatal(diagnostics)
	}
	if err := objects.Write(os.Stdout, converter.FormatYAML); err != nil {
		log.Fatal(err)
	}
	// Output:
	// apiVersion: v1
	// kind: ConfigMap
	// metadata:
	//   name: shop
	// data:
	//   enabled: "yes"
}

func ExampleDiff() {
	options := converter.Options{Dir: "../fixtures", VarFiles: []converter.VarFile{{Path: "values.yml"}}}
	scaled := options
	scaled.Vars = []render.Var{{Name: "replicas", Value: "5"}}
	comparison, diagnostics := converter.Diff(context.Background(),
		converter.Side{Path: "ansible/site.yml", Options: options}, converter.Side{Path: "terraform", Options: scaled}, converter.CompareOptions{})
	if diagnostics.HasErrors() {
		log.Fatal(diagnostics)
	}
	if err := comparison.Write(os.Stdout, converter.FormatText, false); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ~ Deployment guestbook/guestbook (apps/v1)
	//     spec.replicas  ansible/roles/guestbook/templates/deployment.yml.j2:6 → terraform/templates/deployment.yaml.tftpl:6
	//       - 2
	//       + 5
	//       because replicas: 2 (ansible/roles/guestbook/defaults/main.yml:2) → 5 (terraform/main.tf:40)
	//
	// 1 changed, 0 only in ansible/site.yml, 0 only in terraform, 3 the same
}
