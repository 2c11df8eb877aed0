//go:build cluster

package kube_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kubeplain/kubeplain/internal/apiserver"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// server is a throwaway kube-apiserver on loopback.
type server struct {
	*apiserver.Server
	t     *testing.T
	minor int
	// resources has the discovery document of each API version.
	resources  map[string]*manifest.Node
	namespaces map[string]bool
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startServer(t *testing.T) *server {
	s := &server{
		Server:     apiserver.Start(t),
		t:          t,
		resources:  map[string]*manifest.Node{},
		namespaces: map[string]bool{},
	}
	version := must(s.request(http.MethodGet, "/version", nil))
	s.minor = must(strconv.Atoi(strings.TrimSuffix(version.Get("minor").Text, "+")))
	release = must(kube.ParseVersion(fmt.Sprint("1.", s.minor)))
	t.Cleanup(func() { release = kube.Version{} })
	return s
}

func (s *server) await(attempt func() error) {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if err := attempt(); err == nil {
			return
		} else if time.Now().After(deadline) {
			s.t.Fatal(err)
		}
	}
}

func (s *server) request(method, path string, body *manifest.Node) (*manifest.Node, error) {
	var sent []byte
	if body != nil {
		sent = manifest.AppendJSON(nil, body)
	}
	request := must(http.NewRequestWithContext(s.t.Context(), method, s.URL+path, bytes.NewReader(sent)))
	request.Header = http.Header{"Authorization": {"Bearer " + s.Token}, "Content-Type": {"application/json"}}
	response, err := s.Client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer := field.FromJSON(string(must(io.ReadAll(response.Body))))
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, errors.New(response.Status + ": " + answer.Get("message").Str())
	}
	return answer, nil
}

// collection returns the path to post an object to. It makes the namespace, if there is one to make.
func (s *server) collection(object *manifest.Object) (string, error) {
	path := "/apis/" + object.APIVersion()
	if object.Group() == "" {
		path = "/api/" + object.APIVersion()
	}
	for range 2 {
		for _, resource := range s.resources[path].Get("resources").Elements() {
			if name := resource.Get("name").Str(); resource.Get("kind").Str() == object.Kind() &&
				!strings.Contains(name, "/") {
				if resource.Get("namespaced").IsTrue() {
					path += "/namespaces/" + s.namespace(object.Namespace())
				}
				return path + "/" + name, nil
			}
		}
		s.resources[path], _ = s.request(http.MethodGet, path, nil) // a failure leaves no resources
	}
	return "", fmt.Errorf("the server has no %s in %s", object.Kind(), object.APIVersion())
}

func (s *server) namespace(name string) string {
	if name == "" {
		name = "default"
	}
	if !s.namespaces[name] {
		s.namespaces[name] = true
		// If either is refused, so is the object that needs it.
		_, _ = s.request(http.MethodPost, "/api/v1/namespaces",
			field.FromJSON(fmt.Sprintf(`{"metadata": {"name": %q}}`, name)))
		_, _ = s.request(http.MethodPost, "/api/v1/namespaces/"+name+"/serviceaccounts",
			field.FromJSON(`{"metadata": {"name": "default"}}`))
	}
	return name
}

func (s *server) post(object *manifest.Object, query string) (*manifest.Object, error) {
	path, err := s.collection(object)
	if err != nil {
		return nil, err
	}
	answer, err := s.request(http.MethodPost, path+"?fieldValidation=Strict&fieldManager=author"+query, object.Root)
	return &manifest.Object{Root: answer, Origin: object.Origin}, err
}

// store returns the object as the server would store it, and keeps nothing.
func (s *server) store(object *manifest.Object) (*manifest.Object, error) {
	return s.post(object, "&dryRun=All")
}

// define makes the server serve a CRD's kind.
func (s *server) define(definition *manifest.Object) {
	if _, err := s.post(definition, ""); err != nil {
		s.t.Fatal(err)
	}
	spec := definition.Root.Get("spec")
	example := read(s.t, fmt.Sprintf("{apiVersion: %s/%s, kind: %s}",
		spec.Get("group").Str(), spec.Get("versions").Items[0].Get("name").Str(), spec.Get("names", "kind").Str()))[0]
	s.await(func() error {
		_, err := s.collection(example)
		return err
	})
}
