//go:build record

package recorded

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/internal/apiserver"
)

// liveCluster is a real API server on which tools really act, one at a time. It is emptied after each.
type liveCluster struct {
	*apiserver.Server
	kubectl string
}

func startLiveCluster(t *testing.T, disabledPlugins ...string) liveCluster {
	// The server must not call the webhooks that a case registers.
	disabledPlugins = append(disabledPlugins, "MutatingAdmissionWebhook", "ValidatingAdmissionWebhook")
	return liveCluster{
		kubectl: find(t, "kubectl"),
		Server:  apiserver.Start(t, "--disable-admission-plugins="+strings.Join(disabledPlugins, ",")),
	}
}

// after returns the objects that a tool creates or changes, and whether it succeeds.
// Those of the case's cluster.yaml exist beforehand.
func (k liveCluster) after(w *workplace, c *Case, tool func() bool) (objects []json.RawMessage, ok bool) {
	defer k.empty(w.t)
	var before map[string]json.RawMessage
	if given := objectsIn(w.t, c, "cluster.yaml"); given != nil {
		if !k.create(w, given) {
			w.t.FailNow()
		}
		before = k.objects(w.t)
	}
	ok = tool()
	now := k.objects(w.t)
	for _, address := range slices.Sorted(maps.Keys(now)) {
		if !slices.Equal(now[address], before[address]) {
			objects = append(objects, now[address])
		}
	}
	return objects, ok
}

func (k liveCluster) create(w *workplace, objects []json.RawMessage) bool {
	if len(objects) == 0 {
		return true
	}
	// In the sorted form of a case, a namespace can stand after its content.
	var namespaces, others []byte
	for _, value := range objects {
		if id, _ := identify(value); id.Kind == "Namespace" {
			namespaces = append(namespaces, value...)
		} else {
			others = append(others, value...)
		}
	}
	file := w.write("../objects.json", string(namespaces)+string(others))
	_, ok := w.run(k.kubectl, "--kubeconfig="+k.Kubeconfig, "create", "--validate=strict", "-f", file)
	return ok
}

// difference compares stored objects with dumps. Manifests are created first, so that the server adds its defaults.
func (k liveCluster) difference(w *workplace, stored, dumps []json.RawMessage) string {
	written := authorship(w.t, stored) + authorship(w.t, dumps)
	if !slices.ContainsFunc(stored, isDump) {
		written += toJSON(w.t, stored)
		created, ok := k.after(w, &Case{}, func() bool { return k.create(w, stored) })
		if !ok {
			return "the server refuses the stored objects"
		}
		stored = created
	}
	return cmp.Diff(content(w.t, stored, written), content(w.t, dumps, written))
}

// objects returns all objects but the server's own, by their paths in the API.
func (k liveCluster) objects(t *testing.T) map[string]json.RawMessage {
	var discovery struct {
		Groups []struct{ PreferredVersion struct{ GroupVersion string } }
	}
	k.get(t, "/apis", &discovery)
	found := map[string]json.RawMessage{}
	k.addObjects(t, found, "/api", "v1")
	for _, group := range discovery.Groups {
		k.addObjects(t, found, "/apis", group.PreferredVersion.GroupVersion)
	}
	return found
}

func (k liveCluster) addObjects(t *testing.T, found map[string]json.RawMessage, root, apiVersion string) {
	var discovery struct {
		Resources []struct {
			Name, Kind string
			Verbs      []string
		}
	}
	k.get(t, path.Join(root, apiVersion), &discovery)
	for _, resource := range discovery.Resources {
		if !slices.Contains(resource.Verbs, "watch") {
			continue // the server does not store it
		}
		var list struct{ Items []map[string]json.RawMessage }
		k.get(t, path.Join(root, apiVersion, resource.Name), &list)
		for _, item := range list.Items {
			if isServersOwn(t, item["metadata"]) {
				continue
			}
			item["apiVersion"] = json.RawMessage(toJSON(t, apiVersion))
			item["kind"] = json.RawMessage(toJSON(t, resource.Kind))
			value := json.RawMessage(toJSON(t, item))
			id, _ := identify(value)
			var scope string
			if id.Metadata.Namespace != "" {
				scope = "namespaces/" + id.Metadata.Namespace
			}
			found[path.Join(root, apiVersion, scope, resource.Name, id.Metadata.Name)] = value
		}
	}
}

// isServersOwn reports whether only the server has written an object, apart from its status.
func isServersOwn(t *testing.T, metadata json.RawMessage) (own bool) {
	var fields struct {
		ManagedFields []struct{ Manager, Subresource string }
	}
	check(t, json.Unmarshal(metadata, &fields))
	for _, entry := range fields.ManagedFields {
		if entry.Subresource == "status" {
			continue
		}
		if entry.Manager != "kube-apiserver" && !strings.HasPrefix(entry.Manager, "api-priority-and-fairness") {
			return false
		}
		own = true
	}
	return own
}

// empty deletes all objects, and takes off the finalizers that no controller is there to take off.
func (k liveCluster) empty(t *testing.T) {
	var left map[string]json.RawMessage
	for range 20 {
		left = k.objects(t)
		if len(left) == 0 {
			return
		}
		for address, value := range left {
			k.request(t, http.MethodDelete, address+"?propagationPolicy=Background&gracePeriodSeconds=0", "")
			switch id, _ := identify(value); id.Kind {
			case "CustomResourceDefinition": // the server finalizes it
			case "Namespace":
				k.request(t, http.MethodPut, address+"/finalize", `{"metadata": {"name": "`+id.Metadata.Name+`"}}`)
			default:
				k.request(t, http.MethodPatch, address, `{"metadata": {"finalizers": null}}`)
			}
		}
		time.Sleep(200 * time.Millisecond)
	}
	t.Fatalf("cannot delete %v", slices.Sorted(maps.Keys(left)))
}

// get leaves the value as it is for a group that is listed but not served: that of a deleted CRD, or of an APIService.
func (k liveCluster) get(t *testing.T, address string, value any) {
	switch status, body := k.request(t, http.MethodGet, address, ""); status {
	case http.StatusOK:
		check(t, json.Unmarshal(body, value))
	case http.StatusNotFound, http.StatusServiceUnavailable:
	default:
		t.Fatalf("%s: %s", address, body)
	}
}

func (k liveCluster) request(t *testing.T, method, address, body string) (status int, answer []byte) {
	request, err := http.NewRequestWithContext(t.Context(), method, k.URL+address, strings.NewReader(body))
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+k.Token)
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := k.Client.Do(request)
	check(t, err)
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, answer
}
