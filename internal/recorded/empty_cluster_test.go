//go:build record

package recorded

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// emptyCluster is an API server that holds nothing, accepts anything, and notes what it is sent.
type emptyCluster struct {
	groupVersions, kinds []string
	noting               sync.Mutex
	sent                 []json.RawMessage
}

// newEmptyCluster serves every word of a text that could be a kind, in every group that the text could name.
func newEmptyCluster(text string) *emptyCluster {
	// A RoleList stands for roles, and a vault may hide the two commonest kinds.
	text = strings.ReplaceAll(text, "List", " ") + " ConfigMap Secret"
	words := func(pattern string) []string {
		return slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(pattern).FindAllString(text, -1))))
	}
	return &emptyCluster{
		groupVersions: words(`[a-z][a-z0-9.-]*/v\d[a-z0-9]*`),
		kinds:         words(`\b[A-Z][A-Za-z0-9]+`),
	}
}

func kubeconfigFor(url string) string {
	return fmt.Sprintf(`{"current-context": "empty", "clusters": [{"name": "empty", "cluster": {"server": %q}}],
"contexts": [{"name": "empty", "context": {"cluster": "empty"}}]}`, url)
}

type object = map[string]any

func (c *emptyCluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, body := c.answer(r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client reports a broken connection
}

func (c *emptyCluster) answer(r *http.Request) (status int, body any) {
	// What follows the group and version: nothing, a resource, or a resource and a name.
	rest := regexp.MustCompile(`^/(?:api|apis/[^/]+)/[^/]+/?`).ReplaceAllString(r.URL.Path, "")
	switch {
	case r.Method == http.MethodPost:
		return c.note(r)
	case rest == "/version":
		return http.StatusOK, object{"major": "1", "minor": "34"}
	case rest == "/apis":
		return http.StatusOK, object{"kind": "APIGroupList", "apiVersion": "v1", "groups": c.groups()}
	case rest == "":
		// No kind is namespaced, so that the client sends an object whether or not it names a namespace.
		var resources []object
		for _, kind := range c.kinds {
			resources = append(resources, object{"name": kind, "kind": kind, "namespaced": false})
		}
		return http.StatusOK, object{"kind": "APIResourceList", "resources": resources}
	case !strings.Contains(rest, "/"):
		return http.StatusOK, object{"kind": rest + "List", "apiVersion": "v1", "items": []any{}}
	}
	return http.StatusNotFound, object{"kind": "Status", "reason": "NotFound"}
}

func (c *emptyCluster) groups() []object {
	versions := map[string][]object{}
	for _, groupVersion := range c.groupVersions {
		group, version, _ := strings.Cut(groupVersion, "/")
		versions[group] = append(versions[group], object{"groupVersion": groupVersion, "version": version})
	}
	groups := []object{}
	for name, versions := range versions {
		groups = append(groups, object{"name": name, "versions": versions, "preferredVersion": versions[0]})
	}
	return groups
}

func (c *emptyCluster) note(r *http.Request) (status int, body any) {
	var sent json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&sent); err != nil {
		return http.StatusBadRequest, object{"kind": "Status", "message": err.Error()}
	}
	// With apply: true the client adds this annotation, which holds the object as the playbook gave it.
	var applied struct {
		Metadata struct {
			Annotations struct {
				Original string `json:"kubectl.kubernetes.io/last-applied-configuration"`
			}
		}
	}
	if json.Unmarshal(sent, &applied) == nil && applied.Metadata.Annotations.Original != "" {
		sent = json.RawMessage(applied.Metadata.Annotations.Original)
	}
	c.noting.Lock()
	defer c.noting.Unlock()
	c.sent = append(c.sent, sent)
	return http.StatusCreated, sent
}
