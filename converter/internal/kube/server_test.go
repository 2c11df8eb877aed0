//go:build cluster

package kube_test

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kubeplain/kubeplain/converter/internal/kube/field"
	"github.com/kubeplain/kubeplain/converter/internal/manifest"
)

// server is a throwaway kube-apiserver on loopback.
type server struct {
	t                    *testing.T
	url, token, kubeconf string
	client               *http.Client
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

func freePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func write(t *testing.T, name, text string) string {
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func startProgram(t *testing.T, dir, name string, args ...string) {
	command := exec.CommandContext(t.Context(), name, args...)
	log := must(os.Create(filepath.Join(dir, name+".log")))
	command.Dir, command.Stdout, command.Stderr = dir, log, log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = command.Wait(), log.Close() }) // the context has killed it
}

func startServer(t *testing.T) *server {
	dir, port := t.TempDir(), freePort()
	etcd, peer := "http://127.0.0.1:"+freePort(), "http://127.0.0.1:"+freePort()
	s := &server{t: t, url: "https://127.0.0.1:" + port, token: rand.Text(), resources: map[string]*manifest.Node{}, namespaces: map[string]bool{}}
	key := x509.MarshalPKCS1PrivateKey(must(rsa.GenerateKey(rand.Reader, 2048)))
	write(t, filepath.Join(dir, "sa.key"), string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: key})))
	write(t, filepath.Join(dir, "tokens.csv"), s.token+",admin,admin,system:masters\n")
	certificate := filepath.Join(dir, "certs", "apiserver.crt")
	s.kubeconf = write(t, filepath.Join(dir, "kubeconfig"), fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "c",
		"clusters": [{"name": "c", "cluster": {"server": %q, "certificate-authority": %q}}], "users": [{"name": "c", "user": {"token": %q}}],
		"contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}]}`, s.url, certificate, s.token))
	startProgram(t, dir, "etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	startProgram(t, dir, "kube-apiserver", "--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--secure-port="+port,
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--cert-dir=certs", "--token-auth-file=tokens.csv",
		"--authorization-mode=RBAC", "--allow-privileged", "--service-cluster-ip-range=10.96.0.0/16",
		"--service-account-issuer=https://kubernetes.default.svc", "--service-account-key-file=sa.key", "--service-account-signing-key-file=sa.key")
	s.await(func() error {
		text, err := os.ReadFile(certificate)
		if err != nil {
			return err
		}
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(text)
		s.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
		_, err = s.request(http.MethodGet, "/readyz", nil)
		return err
	})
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
	request := must(http.NewRequestWithContext(s.t.Context(), method, s.url+path, bytes.NewReader(sent)))
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}}
	response, err := s.client.Do(request)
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
			if name := resource.Get("name").Str(); resource.Get("kind").Str() == object.Kind() && !strings.Contains(name, "/") {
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
		_, _ = s.request(http.MethodPost, "/api/v1/namespaces", field.FromJSON(fmt.Sprintf(`{"metadata": {"name": %q}}`, name)))
		_, _ = s.request(http.MethodPost, "/api/v1/namespaces/"+name+"/serviceaccounts", field.FromJSON(`{"metadata": {"name": "default"}}`))
	}
	return name
}

func (s *server) post(object *manifest.Object, query string) (*manifest.Object, error) {
	path, err := s.collection(object)
	if err != nil {
		return nil, err
	}
	answer, err := s.request(http.MethodPost, path+"?fieldValidation=Strict&fieldManager=author"+query, object.Root)
	return &manifest.Object{Root: answer, Document: object.Document}, err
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
	s.await(func() error { _, err := s.collection(example); return err })
}
