//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func readYAML[T any](t *testing.T, path string) (value T) {
	if err := yaml.Unmarshal([]byte(readFile(t, path)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// withFixtures returns a new folder that holds the fixtures under a name.
func withFixtures(t *testing.T, name string) string {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, name), os.DirFS("../../fixtures")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func shell(t *testing.T, dir, script string, env ...string) result {
	process := command(t, dir, "sh", "-ec", script)
	process.Env = append(process.Env, env...)
	return finish(process)
}

func TestGitHubStep(t *testing.T) {
	dir := withFixtures(t, ".")
	got := shell(t, dir, readFile(t, "../../integrations/github-check.sh"), "GITHUB_STEP_SUMMARY=summary.md", "KUBEPLAIN_SARIF_FILE=out.sarif",
		"KUBEPLAIN_ARGS=terraform\n--var=domain=$(touch ran)\n\n--var=app_namespace=Not Valid\n")
	if got.status != exitDifferent || !strings.Contains(got.stdout, "::error file=terraform/main.tf,line=16") {
		t.Errorf("%+v", got)
	}
	for name, want := range map[string]string{"summary.md": "| terraform/main.tf:16 |", "out.sarif": `"startLine": 16`} {
		if text := readFile(t, filepath.Join(dir, name)); !strings.Contains(text, want) {
			t.Error(text)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("an argument was run")
	}
}

func TestGitHubStepPostsTheDiff(t *testing.T) {
	const commitAndChange = `
printf 'version: 1\ntargets: {app: {sources: ansible/site.yml, varFiles: values.yml}}\n' >kubeplain.yaml
git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first
printf 'version: 1\ntargets: {app: {sources: ansible/site.yml, varFiles: values.yml, vars: {replicas: 7}}}\n' >kubeplain.yaml
`
	dir := withFixtures(t, ".")
	script := commitAndChange + readFile(t, "../../integrations/github-check.sh")
	if got := shell(t, dir, script, "GITHUB_STEP_SUMMARY=summary.md", "KUBEPLAIN_DIFF_AGAINST=HEAD"); got.status != exitFine {
		t.Errorf("%+v", got)
	}
	if summary := readFile(t, filepath.Join(dir, "summary.md")); !strings.Contains(summary, "spec.replicas") {
		t.Error(summary)
	}
	if got := shell(t, dir, script, "GITHUB_STEP_SUMMARY=summary.md", "KUBEPLAIN_DIFF_AGAINST=absent"); got.status != exitError {
		t.Errorf("%+v", got)
	}
}

func TestGitLabJob(t *testing.T) {
	job := readYAML[map[string]struct {
		Script    []string
		Artifacts struct{ Reports map[string]string }
	}](t, "../../integrations/gitlab-ci.yml")["kubeplain"]
	dir := filepath.Join(withFixtures(t, "."), "terraform")
	if got := shell(t, dir, strings.Join(job.Script, "\n")); got.status != exitError || len(job.Artifacts.Reports) != 2 {
		t.Errorf("%+v", got)
	}
	for _, name := range job.Artifacts.Reports {
		if text := readFile(t, filepath.Join(dir, name)); !strings.Contains(text, "var.domain has no value") {
			t.Error(text)
		}
	}
}

func TestArgoPlugin(t *testing.T) {
	plugin := readYAML[struct {
		Spec struct{ Generate struct{ Args []string } }
	}](t, "../../integrations/argocd-plugin.yaml")
	dir, script := withFixtures(t, "."), plugin.Spec.Generate.Args[0]
	if got := shell(t, dir, script, "PARAM_PATH=ansible/site.yml", "PARAM_VAR_FILES_0=values.yml"); got.stdout != readFile(t, "../../fixtures/expected.yaml") {
		t.Errorf("%+v", got)
	}
	for parameter, want := range map[string]string{
		"PARAM_PATH=terraform/templates":  "no Kubernetes object",
		"PARAM_VAR_FILES_0=../values.yml": "outside the application's folder",
		"PARAM_PATH=" + dir:               "outside the application's folder",
	} {
		if got := shell(t, dir, script, parameter); got.status != exitError || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: %+v", parameter, got)
		}
	}
}

func TestArgoPluginFailsOnAPartialOutput(t *testing.T) {
	plugin := readYAML[struct {
		Spec struct{ Generate struct{ Args []string } }
	}](t, "../../integrations/argocd-plugin.yaml")
	script := `cat >site.yml <<'END'
- hosts: localhost
  tasks:
    - kubernetes.core.k8s: {api_version: v1, kind: Namespace, name: "{{ lookup('env', 'ARGOCD_ENV_NAME') }}"}
    - {name: remote, command: "kubectl apply -f https://example.com/a.yaml"}
END
` + plugin.Spec.Generate.Args[0]
	if got := shell(t, t.TempDir(), script, "PARAM_PATH=site.yml", "ARGOCD_ENV_NAME=shop"); got.status != exitDifferent {
		t.Errorf("%+v", got)
	}
	got := shell(t, t.TempDir(), script, "PARAM_PATH=site.yml", "ARGOCD_ENV_NAME=shop", "PARAM_SKIP_0=remote")
	if got.status != exitFine || !strings.Contains(got.stdout, "name: shop") {
		t.Errorf("%+v", got)
	}
}
