//go:build record

package recorded

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// provider is one release of a Terraform provider of HashiCorp's.
type provider struct {
	tofu, name, folder string
}

func findProvider(t *testing.T, name, version string) provider {
	for _, mirror := range filepath.SplitList(os.Getenv("KUBERNETES_PROVIDERS")) {
		folders, err := filepath.Glob(filepath.Join(mirror, "*", "hashicorp", name, version, "*"))
		check(t, err)
		if len(folders) > 0 {
			return provider{tofu: find(t, "tofu"), name: name, folder: folders[0]}
		}
	}
	t.Fatalf("KUBERNETES_PROVIDERS has no %s provider %s; docs/testing.md says how to install it", name, version)
	return provider{}
}

// apply reports whether a case's module can be applied to the cluster of a kubeconfig.
func (p provider) apply(w *workplace, c *Case, line commandLine, kubeconfig string) bool {
	// An override needs no tofu init, so nothing is downloaded.
	const settings = "provider_installation {\n dev_overrides {\n \"hashicorp/%s\" = %q\n }\n}\n"
	w.write("../.tofurc", fmt.Sprintf(settings, p.name, p.folder))
	w.env = append(w.env, "KUBE_CONFIG_PATH="+kubeconfig, "GOGC=400") // most of the time goes to loading schemas
	chdir := "-chdir=" + line.paths[0]
	if !linkModules(w, p.tofu, chdir, c.Files) {
		return false
	}
	args := []string{chdir, "apply", "-auto-approve", "-no-color", "-input=false", "-concise", "-compact-warnings"}
	_, ok := w.run(p.tofu, append(args, variableFlags(w, line)...)...)
	return ok
}
