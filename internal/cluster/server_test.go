//go:build cluster

package cluster_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/apiserver"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

var (
	sequenceCount = flag.Int("sequences", 150, "how many sequences to run on the server")
	firstSeed     = flag.Int("first-seed", 0, "the seed of the first sequence")
)

// TestSequencesEndAsOnAServer compares the verdict and the object after each action.
func TestSequencesEndAsOnAServer(t *testing.T) {
	s := server{Server: apiserver.Start(t), cache: t.TempDir()}
	for _, object := range read(t, labSetup) {
		if err := s.kubectl(object.Root, "create"); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.kubectl(read(t, kiteDefinition)[0].Root, "wait", "--for=condition=Established"); err != nil {
		t.Fatal(err)
	}
	for seed := *firstSeed; seed < *firstSeed+*sequenceCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { s.compare(t, sequences.Example(seed)) })
	}
}

type server struct {
	*apiserver.Server
	cache string
}

func (s server) compare(t *testing.T, drawn sequence) {
	defer func() { _ = s.do(t, drawn.target, cluster.Delete{}) }() // it may be absent
	var accepted []cluster.Step
	state := newLab(t)
	for _, action := range drawn.actions {
		t.Log(describe(action))
		want := s.do(t, drawn.target, action)
		outcome, got := state.Do(cluster.Step{Action: action})
		if want != nil && got == nil && (emptiesCustomField(want) || isInvalid(t, outcome.Results[0].Object())) {
			// The state has stored what the server refused, so it has to start again without this action.
			state = newLab(t)
			do(t, state, accepted...)
			continue
		}
		if (want == nil) != (got == nil) {
			t.Fatalf("the server says %v, and the state %v", want, got)
		}
		if apply, _ := action.(cluster.Apply); got == nil && apply.Manager == "kubectl" {
			if isInvalid(t, outcome.Results[0].Object()) {
				t.Skip("the server refused only kubectl's second request, and the state stores invalid objects")
			}
		}
		if got == nil {
			accepted = append(accepted, cluster.Step{Action: action})
		}
		stored, _ := s.request(t, http.MethodGet, path(drawn.target)+"/it", "", nil) // nil if it is absent
		onServer := comparableJSON(stored)
		inState := comparableJSON(get(t, state, drawn.target))
		if inState != onServer {
			t.Fatalf("the objects differ\nserver: %s\n state: %s", onServer, inState)
		}
	}
}

// emptiesCustomField recognises a known difference: the server leaves null where a server-side apply empties a map or
// list, and a CRD's schema then refuses that.
func emptiesCustomField(err error) bool {
	return strings.Contains(err.Error(), `Invalid value: "null"`)
}

func isInvalid(t *testing.T, root *manifest.Node) bool {
	target, err := kube.ParseVersion("")
	if err != nil {
		t.Fatal(err)
	}
	limits := budget.New(t.Context(), budget.DefaultLimits())
	return len(kube.NewCatalog(read(t, kiteDefinition)).Validate(limits, []*manifest.Object{{Root: root}}, target)) > 0
}

// comparableJSON spells an object without what the server allocates. Lists keep their order.
func comparableJSON(root *manifest.Node) string {
	if root == nil {
		return "absent"
	}
	for _, path := range strings.Fields(`status spec.clusterIP spec.clusterIPs spec.ipFamilies metadata.uid
		metadata.resourceVersion metadata.generation metadata.managedFields metadata.creationTimestamp`) {
		field.Delete(root, path)
	}
	field.EachMap(root, "spec.ports[]", func(port *manifest.Node) { port.Delete("nodePort") })
	root.Get("metadata", "annotations").Delete(manifest.LastApplied)
	kube.Decode(&manifest.Object{Root: root})
	return asJSON(field.FromJSON(asJSON(root)))
}

func path(target cluster.Query) string {
	prefix := "/apis/"
	if target.APIVersion == "v1" {
		prefix = "/api/"
	}
	return prefix + target.APIVersion + "/namespaces/lab/" + strings.ToLower(target.Kind) + "s"
}

func (s server) do(t *testing.T, target cluster.Query, action cluster.Action) error {
	object := path(target) + "/it"
	var err error
	switch action := action.(type) {
	case cluster.Delete:
		_, err = s.request(t, http.MethodDelete, object, "", nil)
	case cluster.Patch:
		format := map[cluster.PatchType]string{
			cluster.StrategicPatch: "strategic-merge-patch+json",
			cluster.MergePatch:     "merge-patch+json",
			cluster.JSONPatch:      "json-patch+json",
		}[action.Type]
		_, err = s.request(t, http.MethodPatch, object, format, action.Body)
	case cluster.Apply:
		root := action.Objects[0].Root
		switch action.Method {
		case cluster.Create:
			_, err = s.request(t, http.MethodPost, path(target), "json", root)
		case cluster.Replace:
			err = s.kubectl(root, "replace", "--validate=false")
		case cluster.ServerSideApply:
			if action.Manager == "kubectl" {
				force := fmt.Sprint("--force-conflicts=", action.Force)
				return s.kubectl(root, "apply", "--validate=false", "--server-side", force)
			}
			options := fmt.Sprintf("?fieldManager=%s&force=%v", action.Manager, action.Force)
			_, err = s.request(t, http.MethodPatch, object+options, "apply-patch+yaml", root)
		default:
			err = s.kubectl(root, "apply", "--validate=false", "--openapi-patch=false")
		}
	}
	return err
}

func (s server) request(t *testing.T, method, path, format string, body *manifest.Node) (*manifest.Node, error) {
	var sent []byte
	if body != nil {
		sent = manifest.AppendJSON(nil, body)
	}
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, bytes.NewReader(sent))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	if body != nil {
		request.Header.Set("Content-Type", "application/"+format)
	}
	response, err := s.Client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	answer := field.FromJSON(string(text))
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, errors.New(answer.Get("message").Str())
	}
	return answer, nil
}

func (s server) kubectl(root *manifest.Node, args ...string) error {
	command := exec.Command("kubectl", append(args, "--kubeconfig", s.Kubeconfig, "--cache-dir", s.cache, "-f", "-")...)
	command.Stdin = strings.NewReader(asJSON(root))
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}
