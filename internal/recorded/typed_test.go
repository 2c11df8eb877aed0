//go:build record

package recorded

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

func TestTyped(t *testing.T) {
	p := findProvider(t, "kubernetes", "3.*")
	// With these, what becomes of an object would depend on which others exist.
	k := startLiveCluster(t, "NamespaceLifecycle", "ServiceAccount", "PodSecurity", "Priority", "RuntimeClass",
		"LimitRanger", "ResourceQuota", "DefaultStorageClass", "DefaultIngressClass", "ValidatingAdmissionPolicy")
	record(t, "typed", func(t *testing.T, c *Case) Answer { return applyTyped(t, p, k, c) })
}

// applyTyped applies a module to a real server, and answers with the objects that are there afterwards.
func applyTyped(t *testing.T, p provider, k liveCluster, c *Case) Answer {
	line := parseArgs(t, c.Args)
	for _, name := range line.varFiles {
		if found := regexp.MustCompile(`"(kubernetes_\w+\..*)":`).FindStringSubmatch(c.Files[name]); found != nil {
			t.Skipf("the case supplies %s, which each cluster makes up anew", found[1])
		}
	}
	w := newWorkplace(t, c.Files, c.Links, c.Env)
	var refusal atomic.Value
	proxy := httptest.NewServer(readyProxy(t, k, &refusal))
	defer proxy.Close()
	kubeconfig := w.write("../kubeconfig", kubeconfigFor(proxy.URL))

	dumps, ok := k.after(w, c, func() bool { return p.apply(w, c, line, kubeconfig) })
	switch {
	case !ok && refusal.Load() != nil:
		t.Skipf("the server does not take what the provider sends: %s", refusal.Load())
	case !ok:
		return Answer{Exit: exitTrouble}
	case line.command == "render":
		return Answer{}
	}
	return wantAnswer(t, c, k.difference(w, objectsIn(t, c, WantFile), dumps), dumps)
}

// readyProxy passes requests on to the server, and shows each object as ready: the provider waits for controllers,
// and there are none. It notes a creation that the server refuses as invalid or of an API version that is gone.
func readyProxy(t *testing.T, k liveCluster, refusal *atomic.Value) http.Handler {
	target, err := url.Parse(k.URL)
	check(t, err)
	return &httputil.ReverseProxy{
		Transport: k.Client.Transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Set("Authorization", "Bearer "+k.Token)
			r.Out.Header.Del("Accept-Encoding")
			if strings.HasPrefix(r.In.Header.Get("Accept"), "application/vnd.kubernetes.protobuf") {
				r.Out.Header.Set("Accept", "application/json")
			}
		},
		ModifyResponse: func(r *http.Response) error {
			refused := r.StatusCode == http.StatusNotFound || r.StatusCode == http.StatusUnprocessableEntity
			if r.Request.Method == http.MethodPost && refused {
				refusal.Store(r.Request.URL.Path + ": " + r.Status)
			}
			defer r.Body.Close()
			body, err := io.ReadAll(r.Body)
			if r.Request.Method == http.MethodGet {
				body = ready(body)
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			r.Header.Del("Content-Length")
			return err
		},
	}
}

// ready returns an object as it is once the controllers are done with it, and any other text unchanged.
func ready(text []byte) []byte {
	var item object
	if json.Unmarshal(text, &item) != nil {
		return text
	}
	metadata, _ := item["metadata"].(object)
	spec, _ := item["spec"].(object)
	switch item["kind"] {
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicationController":
		status := object{"observedGeneration": metadata["generation"]}
		for _, count := range []string{"updated", "ready", "available", "fullyLabeled"} {
			status[count+"Replicas"] = spec["replicas"]
		}
		status["replicas"] = spec["replicas"]
		item["status"] = status
	case "Pod":
		item["status"] = object{"phase": "Running"}
	case "PersistentVolume", "PersistentVolumeClaim":
		item["status"] = object{"phase": "Bound"}
	case "Job":
		item["status"] = object{"conditions": []object{{"type": "Complete", "status": "True"}}}
	case "ResourceQuota":
		item["status"] = object{"hard": spec["hard"]}
	case "Service", "Ingress":
		item["status"] = object{"loadBalancer": object{"ingress": []object{{"hostname": "lb.example.com"}}}}
	case "Secret":
		if item["type"] == "kubernetes.io/service-account-token" {
			item["data"] = object{"token": []byte("token")}
		}
	default:
		return text
	}
	text, _ = json.Marshal(item) // what was JSON cannot fail
	return text
}
