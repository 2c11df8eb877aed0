//go:build cluster

package helm

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/kubeplain/kubeplain/internal/apiserver"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// TestServerAcceptsEachForm sends each kind of chart, with no setting and with all, to a server that has the CRDs of
// Flux and Argo CD.
func TestServerAcceptsEachForm(t *testing.T) {
	definitions := os.Getenv("GITOPS_CRDS")
	if definitions == "" {
		t.Skip("GITOPS_CRDS names no folder with the CRDs of Flux and Argo CD")
	}
	server := apiserver.Start(t)
	kubectl := func(input []byte, args ...string) {
		command := exec.CommandContext(t.Context(), "kubectl", append(args, "--kubeconfig="+server.Kubeconfig)...)
		command.Stdin = bytes.NewReader(input)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s\n%s", err, output, input)
		}
	}
	kubectl(nil, "create", "-f", definitions)
	kubectl(nil, "wait", "--for=condition=Established", "crd", "--all")
	kubectl(nil, "create", "namespace", fluxSystem)
	kubectl(nil, "create", "namespace", argoNamespace)

	all := []Argument{
		{Setting: Timeout, Value: manifest.NewString("600s")},
		{Setting: MaxHistory, Value: manifest.NewInt(0)},
	}
	for setting := Other; setting <= Certificate; setting++ {
		all = append(all, Argument{Setting: setting, Value: manifest.NewBool(true)})
	}
	waiting := []Argument{{Setting: Wait, Value: manifest.NewBool(true)}}
	for _, form := range []Form{Flux, ArgoCD} {
		for _, chart := range [][3]string{
			{"https://charts.example.com", "web", "1.0.0"},
			{"oci://r.example.com", "web", "1.0.0+a"},
			{"oci://r.example.com", "web", ""},
			{"", "./local", ""},
		} {
			for _, arguments := range [][]Argument{nil, waiting, all} {
				objects := renderChart(t, form, chart[0], chart[1], chart[2], arguments...).Objects
				AddDependencies(objects, objects, objects[0].Origin)
				var text bytes.Buffer
				if err := manifest.WriteYAML(&text, objects); err != nil {
					t.Fatal(err)
				}
				kubectl(text.Bytes(), "create", "--dry-run=server", "--validate=strict", "-f", "-")
			}
		}
	}
}
