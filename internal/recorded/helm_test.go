//go:build record

package recorded

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"flag"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var earlierHelm = flag.String("helm3", "helm3", "the helm of version 3, which kubernetes.core requires")

// helm installs releases on a real server, with both versions of the provider and with Ansible.
type helm struct {
	cluster          liveCluster
	ansible          ansible
	earlier, current provider
	program          string
}

func TestHelm(t *testing.T) {
	h := helm{
		ansible: findAnsible(t),
		earlier: findProvider(t, "helm", "2.*"),
		current: findProvider(t, "helm", "3.*"),
		program: find(t, *earlierHelm),
		cluster: startLiveCluster(t, "NamespaceLifecycle", "ServiceAccount"),
	}
	record(t, "helm", h.ask)
}

func (h helm) ask(t *testing.T, c *Case) Answer {
	line := parseArgs(t, c.Args)
	text := strings.Join(slices.Collect(maps.Values(c.Files)), "\n")
	if strings.Contains(text, "oci://") {
		t.Skip("the chart is in an OCI registry")
	}
	if _, isPlaybook := c.Files[line.paths[0]]; isPlaybook {
		return h.install(t, c, line, func(w *workplace) bool {
			w.link("../bin/helm", h.program)
			w.env = append(w.env, "KUBECONFIG="+h.cluster.Kubeconfig,
				"PATH="+filepath.Join(w.home, "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
			return h.ansible.playGuarded(w, line, "helm", line.paths[0])
		})
	}
	apply := func(p provider) Answer {
		return h.install(t, c, line, func(w *workplace) bool { return p.apply(w, c, line, h.cluster.Kubeconfig) })
	}
	// set, set_list and set_sensitive are blocks in version 2, and attributes in version 3.
	switch {
	case regexp.MustCompile(`(?m)^  (dynamic "set\w*"|set\w*) \{`).MatchString(text):
		return apply(h.earlier)
	case regexp.MustCompile(`(?m)^  set\w* *=`).MatchString(text):
		return apply(h.current)
	}
	answer := apply(h.current)
	if difference := cmp.Diff(apply(h.earlier), answer); difference != "" {
		t.Fatalf("the providers disagree (-earlier +current):\n%s", difference)
	}
	return answer
}

// install runs a tool on a case, and answers from the records that Helm keeps in the cluster.
func (h helm) install(t *testing.T, c *Case, line commandLine, tool func(*workplace) bool) Answer {
	repository := httptest.NewServer(chartRepository(t, c))
	defer repository.Close()
	local := *c
	local.Files = map[string]string{}
	for name, text := range c.Files {
		local.Files[name] = strings.ReplaceAll(text, repositoryURL, repository.URL)
	}
	w := h.ansible.prepare(t, &local)
	// A request for any other repository ends here too, and is refused.
	w.env = append(w.env, "HTTP_PROXY="+repository.URL, "HTTPS_PROXY="+repository.URL, "NO_PROXY=127.0.0.1")

	dumps, ok := h.cluster.after(w, c, func() bool { return tool(w) })
	if !ok {
		return Answer{Exit: exitTrouble}
	}
	releases := storedReleases(t, dumps)
	if line.command == "diff" {
		objects := installedObjects(t, c, releases, dumps)
		return wantAnswer(t, c, cmp.Diff(canonical(t, objectsIn(t, c, WantFile)), canonical(t, objects)), objects)
	}
	var summaries []json.RawMessage
	for _, one := range releases {
		summary := strings.ReplaceAll(toJSON(t, one.summary()), repository.URL, repositoryURL)
		summaries = append(summaries, json.RawMessage(summary))
	}
	return Answer{Releases: new(canonical(t, summaries))}
}

// release is Helm's record of one revision.
type release struct {
	Name, Namespace, Manifest string
	Info                      struct{ Status string }
	Config                    json.RawMessage
	Chart                     struct {
		Metadata struct{ Name, Version, Home string }
	}
}

func (r release) summary() object {
	summary := object{"name": r.Name, "namespace": r.Namespace, "values": object{}}
	if r.Config != nil {
		summary["values"] = r.Config
	}
	if chart := r.Chart.Metadata; chart.Home == repositoryURL {
		summary["repository"] = chart.Home
		summary["chart"] = chart.Name
		summary["version"] = chart.Version
	}
	return summary
}

// storedReleases returns the deployed revision of each release.
func storedReleases(t *testing.T, dumps []json.RawMessage) (releases []release) {
	for _, dump := range dumps {
		var secret struct {
			Type string
			Data struct{ Release []byte }
		}
		if json.Unmarshal(dump, &secret) != nil || secret.Type != "helm.sh/release.v1" {
			continue
		}
		text, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data.Release)))
		check(t, err)
		var revision release
		check(t, json.NewDecoder(text).Decode(&revision))
		if revision.Info.Status == "deployed" {
			releases = append(releases, revision)
		}
	}
	return releases
}

// installedObjects returns the manifests of releases, and the CRDs and namespaces that Helm created besides.
func installedObjects(t *testing.T, c *Case, releases []release, dumps []json.RawMessage) (objects []json.RawMessage) {
	for _, one := range releases {
		manifests, err := readYAML(one.Manifest)
		check(t, err)
		objects = append(objects, manifests...)
	}
	var definitions []json.RawMessage
	for name := range c.Files {
		if strings.Contains(name, "/crds/") {
			definitions = append(definitions, objectsIn(t, c, name)...)
		}
	}
	for _, dump := range dumps {
		id, _ := identify(dump)
		isTwin := func(value json.RawMessage) bool {
			other, _ := identify(value)
			return other.Kind == id.Kind && other.Metadata.Name == id.Metadata.Name
		}
		if slices.ContainsFunc(objects, isTwin) {
			continue
		}
		if at := slices.IndexFunc(definitions, isTwin); at >= 0 {
			objects = append(objects, definitions[at])
		} else if id.Kind == "Namespace" {
			objects = append(objects, asCreated(t, dump))
		}
	}
	return objects
}

// asCreated returns a dumped namespace without what the server added.
func asCreated(t *testing.T, dump json.RawMessage) json.RawMessage {
	var namespace struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct {
			Name   string            `json:"name"`
			Labels map[string]string `json:"labels"`
		} `json:"metadata"`
	}
	check(t, json.Unmarshal(dump, &namespace))
	delete(namespace.Metadata.Labels, "kubernetes.io/metadata.name")
	return json.RawMessage(toJSON(t, namespace))
}
