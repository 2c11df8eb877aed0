//go:build record || cluster

package apiserver

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

const kubeconfig = `current-context: local
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: test, user: {token: %s}}]
contexts: [{name: local, context: {cluster: test, user: test}}]
`

// Server is a running API server. Token and Kubeconfig are those of its administrator.
type Server struct {
	URL        string
	Token      string
	Kubeconfig string
	Client     *http.Client
}

// Start runs etcd and kube-apiserver from PATH until the test ends, the latter with any further flags.
// It returns once the server is ready.
func Start(t *testing.T, flags ...string) *Server {
	dir := t.TempDir()
	token := rand.Text()
	ports := freePorts(t, 3)
	url := fmt.Sprint("https://127.0.0.1:", ports[0])
	certificate := filepath.Join(dir, "apiserver.crt")
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(t, err)
	for name, content := range map[string][]byte{
		"accounts.key": pem.EncodeToMemory(&pem.Block{
			Type:  "RSA PRIVATE KEY",
			Bytes: x509.MarshalPKCS1PrivateKey(key),
		}),
		"tokens.csv": []byte(token + ",test,test,system:masters\n"),
		"kubeconfig": fmt.Appendf(nil, kubeconfig, url, certificate, token),
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}

	clients := fmt.Sprint("http://127.0.0.1:", ports[1])
	peers := fmt.Sprint("http://127.0.0.1:", ports[2])
	start(t, dir, "etcd", "--unsafe-no-fsync", "--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers)
	start(t, dir, "kube-apiserver", append([]string{
		"--etcd-servers=" + clients, "--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", ports[0]), "--cert-dir=.",
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--allow-privileged",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
	}, flags...)...)

	server := &Server{URL: url, Token: token, Kubeconfig: filepath.Join(dir, "kubeconfig")}
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		err := server.connect(certificate)
		if err == nil {
			return server
		}
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(dir, "kube-apiserver.log"))
			t.Fatalf("the server is not ready: %v\n%s", err, log[max(0, len(log)-4000):])
		}
	}
}

// connect makes a client that trusts the certificate which the server writes as it starts, and asks if it is ready.
func (s *Server) connect(certificate string) error {
	text, err := os.ReadFile(certificate)
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	s.Client = &http.Client{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}},
		Timeout:   time.Minute,
	}
	response, err := s.Client.Get(s.URL + "/readyz")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}

func start(t *testing.T, dir, program string, args ...string) {
	log, err := os.Create(filepath.Join(dir, program+".log"))
	check(t, err)
	defer log.Close()
	process := exec.CommandContext(t.Context(), program, args...)
	process.Dir = dir
	process.Stdout = log
	process.Stderr = log
	if err := process.Start(); err != nil {
		t.Fatalf("%v; docs/testing.md says how to install it", err)
	}
	t.Cleanup(func() { _ = process.Wait() }) // the end of the test kills it
}

func freePorts(t *testing.T, count int) (ports []int) {
	for range count {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		check(t, err)
		defer listener.Close() // held until all are chosen, so that they differ
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
