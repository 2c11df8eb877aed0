//go:build cluster

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/apiserver"
)

// TestHandOver applies typed resources with the real provider, converts them, and lets Terraform forget them.
func TestHandOver(t *testing.T) {
	releases := filepath.SplitList(os.Getenv("KUBERNETES_PROVIDERS"))
	if len(releases) == 0 {
		t.Fatal("set KUBERNETES_PROVIDERS as docs/testing.md says")
	}
	server := apiserver.Start(t)
	dir := t.TempDir()
	module := filepath.Join(dir, "shop")
	if err := os.CopyFS(module, os.DirFS("testdata/handover")); err != nil {
		t.Fatal(err)
	}
	run := func(program string, args ...string) string {
		t.Helper()
		process := command(t, dir, program, args...)
		process.Env = append(process.Env, "KUBECONFIG="+server.Kubeconfig, "KUBE_CONFIG_PATH="+server.Kubeconfig)
		got := finish(process)
		if got.status != 0 {
			t.Fatalf("%s %v: exit status %d\n%s%s", program, args, got.status, got.stdout, got.stderr)
		}
		return got.stdout
	}
	run("tofu", "-chdir=shop", "init", "-plugin-dir="+releases[len(releases)-1])
	run("tofu", "-chdir=shop", "apply", "-auto-approve")
	t.Log(run("kubeplain", "diff", "shop", "shop/terraform.tfstate", "--show-secrets"))
	t.Log(run("kubeplain", "convert", "shop", "--out", "out", "--secrets", "write"))
	versions := func() string {
		return run("kubectl", "get", "-k", "out", "-o", "jsonpath={.items[*].metadata['uid', 'resourceVersion']}")
	}
	before := versions()

	if err := os.Rename(filepath.Join(dir, "out", "removed.tf.txt"), filepath.Join(module, "main.tf")); err != nil {
		t.Fatal(err)
	}
	run("tofu", "-chdir=shop", "apply", "-auto-approve")
	if left := run("tofu", "-chdir=shop", "state", "list"); strings.TrimSpace(left) != "" {
		t.Errorf("Terraform still manages:\n%s", left)
	}
	if after := versions(); after != before || before == "" {
		t.Errorf("the objects have changed from %q to %q", before, after)
	}
	run("kubectl", "diff", "-k", "out")
}
