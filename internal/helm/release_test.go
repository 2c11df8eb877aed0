package helm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rootfs"
)

// renderChart renders a release named web, in a repository that has a chart in the folder local.
func renderChart(t *testing.T, form Form, repository, chart, version string, arguments ...Argument) Result {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "local"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "local", "Chart.yaml"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	files, err := rootfs.Open(dir, []rootfs.Root{{Path: dir}}, budget.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	text := manifest.NewString
	release := Release{
		Name:      manifest.NewString("web"),
		Namespace: manifest.NewString("shop"),
		Chart:     Locate(files, dir, text(repository), text(chart), text(version)),
		Values:    newValues(t, "{replicas: 2, probe: null}"),
		Arguments: arguments,
	}
	options := Options{Form: form, GitRoot: dir, GitURL: func() string { return "https://git.example.com/shop" }}
	return release.Render(options, files, release.Values.budget)
}

func TestCharts(t *testing.T) {
	const index = "https://charts.example.com"
	for _, c := range []struct {
		form                       Form
		repository, chart, version string
		want                       string
	}{
		{Flux, "oci://r.example.com", "web", "~1.2", `"ref":{"semver":"~1.2"}`},
		{Flux, "oci://r.example.com", "web", "1.2.x", `"ref":{"semver":"1.2.x"}`},
		{Flux, "oci://r.example.com", "web", "", `"ref":{"semver":"*"}`},
		{Flux, "", "oci://registry:5000/web:1.0.0", "", `"url":"oci://registry:5000/web","ref":{"tag":"1.0.0"}`},
		{Flux, "", "oci://r.example.com/web@sha256:ab", "", `"ref":{"digest":"sha256:ab"}`},
		{Flux, index, "local", "1.0.0", `"chart":"./local","sourceRef":{"kind":"GitRepository"`},
		{Flux, index, "web", "", "upgrades it to each new one"},
		{Flux, "", "../elsewhere", "", "outside the repository"},
		{Flux, "s3://bucket", "web", "", "cannot read the repository s3://bucket"},
		{ArgoCD, "", "./local", "", `"repoURL":"https://git.example.com/shop","path":"local","targetRevision":"HEAD"`},
		{ArgoCD, index, "web", "", `"targetRevision":"*"`},
		{ArgoCD, "", "oci://r.example.com/web@sha256:ab", "", "takes no digest"},
	} {
		result := renderChart(t, c.form, c.repository, c.chart, c.version)
		var got []byte
		for _, object := range result.Objects {
			got = manifest.AppendJSON(got, object.Root)
		}
		for _, diagnostic := range result.Diagnostics {
			got = append(got, diagnostic.Message...)
		}
		if !strings.Contains(string(got), c.want) {
			t.Errorf("%v gives %s", c, got)
		}
	}
}

func TestLongNamesFitALabelAndStayApart(t *testing.T) {
	seen := map[string]bool{}
	for _, end := range []string{"a", "b"} {
		release := Release{
			Name:      manifest.NewString(strings.Repeat("n", 52) + end),
			Namespace: manifest.NewString("kube-system"),
		}
		name := release.qualifiedName().Text
		if len(name) > 63 || !validName().MatchString(name) || seen[name] {
			t.Errorf("got %s", name)
		}
		seen[name] = true
	}
}

func TestMissingHelmIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	problems := renderChart(t, Objects, "", "./local", "").Diagnostics
	if !problems.HasErrors() || !strings.Contains(problems[0].Message, "not on PATH") {
		t.Errorf("got %v", problems)
	}
}
