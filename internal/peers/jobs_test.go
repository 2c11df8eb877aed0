//go:build peers && linux

package peers

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// A workload writes the inputs of a job of some size into a folder.
type workload struct {
	title    string
	size     int
	peerName string
	// install has the command that provides the peer.
	install string
	write   func(f folder, size int) job
}

const conda = "micromamba install -c conda-forge "

func workloads() []workload {
	return []workload{
		{"One template", 1, "ansible-playbook", conda + "ansible-core=2.20.3", templates},
		{"300 templates", 300, "ansible-playbook", conda + "ansible-core=2.20.3", templates},
		{"A loop of 20,000 objects, `--raw`", 20_000, "Jinja2 alone", conda + "jinja2", loop},
		{"A module of 200 manifests", 200, "tofu plan", conda + "opentofu=1.11.5", module},
		{"200 typed Deployments", 200, "tofu plan", conda + "opentofu=1.11.5 terraform-provider-kubernetes=3.1.0", typed},
		{"A diff of 1,000 objects", 1000, "dyff", "go install github.com/homeport/dyff/cmd/dyff@v1.12.0", manifests},
	}
}

// A job is the same work for kubeplain and its peer.
type job struct {
	ours, peer []string
	exit       int
	// The matches of proof in an output must be those of want, in any order. None stands as such in a template.
	proof string
	want  []string
	// sameText says that both outputs must be equal too.
	sameText bool
	// needsProvider says that the peer needs the kubernetes provider.
	needsProvider bool
}

type folder struct {
	t    *testing.T
	path string
}

func (f folder) write(name, text string) {
	path := filepath.Join(f.path, name)
	check(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(f.t, os.WriteFile(path, []byte(text), 0o644))
}

func (f folder) fixture(name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	check(f.t, err)
	return string(text)
}

func numbered(text string, n int) string {
	return strings.ReplaceAll(text, "NUMBER", strconv.Itoa(n))
}

func templates(f folder, size int) job {
	const options = `{"ack": "late", "backoff": 5, "batch": 50, "codec": "json", "log": "info", "prefetch": 10, "retries": 3, "timeout": 30}`
	var names, sums []string
	template := f.fixture("worker.yml.j2")
	for n := range size {
		names = append(names, fmt.Sprintf("worker-%d.yml.j2", n))
		sums = append(sums, fmt.Sprintf("sum-%x", sha256.Sum256(fmt.Appendf(nil, "mail-worker-%d%s", n, options))))
		f.write(names[n], numbered(template, n))
	}
	f.write("vars.yml", f.fixture("vars.yml"))
	f.write("play.yml", f.fixture("play.yml"))
	f.write("templates.yml", "templates: ["+strings.Join(names, ", ")+"]\n")
	return job{
		ours:  append([]string{"render", "--var-file", "vars.yml"}, names...),
		peer:  []string{"ansible-playbook", "play.yml", "-i", "localhost,", "-c", "local", "-e", "@vars.yml", "-e", "@templates.yml"},
		proof: `sum-\w+`, want: sums,
	}
}

func loop(f folder, size int) job {
	f.write("tenants.yml.j2", numbered(f.fixture("tenants.yml.j2"), size))
	var ends []string
	for n := range size {
		ends = append(ends, fmt.Sprintf("LARGE/%d/end", n+3+n%2))
	}
	const script = "import jinja2; print(jinja2.Template(open('tenants.yml.j2').read(), trim_blocks=True).render(), end='')"
	return job{
		ours: []string{"render", "--raw", "tenants.yml.j2"}, peer: []string{"python3", "-c", script},
		proof: `LARGE/\d+/end`, want: ends, sameText: true,
	}
}

// workers returns a module with numbered copies of a resource, and a value that each copy computes.
func workers(f folder, resource string, size int) (text string, settings []string) {
	blocks := []string{f.fixture("shared.tf")}
	for n := range size {
		blocks = append(blocks, numbered(resource, n))
		settings = append(settings, fmt.Sprint("setting-7-of-", n))
	}
	return strings.Join(blocks, "\n"), settings
}

// module has the peer plan its built-in resource terraform_data, which spares it the start of a provider.
func module(f folder, size int) job {
	text, settings := workers(f, f.fixture("worker.tf"), size)
	f.write("ours/main.tf", text)
	f.write("peer/main.tf", strings.NewReplacer("kubectl_manifest", "terraform_data", "yaml_body", "input").Replace(text))
	return job{
		ours: []string{"render", "ours"}, peer: []string{"tofu", "-chdir=peer", "plan", "-refresh=false", "-no-color"},
		proof: `setting-7-of-\d+`, want: settings,
	}
}

// typed has the peer plan new resources, for which the provider asks no cluster.
func typed(f folder, size int) job {
	text, settings := workers(f, f.fixture("typed.tf"), size)
	f.write("main.tf", text)
	f.write("provider.tf", f.fixture("provider.tf"))
	return job{
		ours:          []string{"render", "."},
		peer:          []string{"tofu", "plan", "-refresh=false", "-no-color"},
		proof:         `setting-7-of-\d+`,
		want:          settings,
		needsProvider: true,
	}
}

// manifests changes the image of one object in twenty.
func manifests(f folder, size int) job {
	var before, after, tags []string
	deployment := f.fixture("worker.yaml")
	for n := range size {
		text := numbered(deployment, n)
		before = append(before, text)
		if n%20 == 0 {
			tag := fmt.Sprint(":canary-", n)
			text, tags = strings.Replace(text, ":stable", tag, 1), append(tags, tag)
		}
		after = append(after, text)
	}
	f.write("before.yaml", strings.Join(before, ""))
	f.write("after.yaml", strings.Join(after, ""))
	return job{
		ours: []string{"diff", "before.yaml", "after.yaml"}, peer: []string{"dyff", "between", "--set-exit-code", "before.yaml", "after.yaml"},
		exit: 1, proof: `:canary-\d+`, want: tags,
	}
}
