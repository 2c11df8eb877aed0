//go:build record

package recorded

import (
	"encoding/json"
	"io/fs"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPlaybooks(t *testing.T) {
	record(t, "playbooks", findAnsible(t).playbook)
}

// playbook plays a case against an empty cluster. Its objects are those that it sends, and those that it writes to
// files.
func (a ansible) playbook(t *testing.T, c *Case) Answer {
	line, w := parseArgs(t, c.Args), a.prepare(t, c)
	words := strings.Join(slices.Sorted(maps.Values(c.Files)), "\n")
	if strings.Contains(words, "community.kubernetes.") {
		t.Skip("Ansible no longer ships the collection community.kubernetes")
	}
	cluster := newEmptyCluster(words)
	server := httptest.NewServer(cluster)
	defer server.Close()

	w.env = append(w.env, "K8S_AUTH_KUBECONFIG="+w.write("../kubeconfig", kubeconfigFor(server.URL)))

	var playbooks []string
	for _, path := range line.paths {
		if _, isFile := c.Files[path]; !isFile {
			role := filepath.Join(w.dir, path)
			play := map[string]any{"hosts": "localhost", "roles": []string{filepath.Base(role)}}
			path = w.write(filepath.Join(path, "../.play.yml"), toJSON(t, []any{play}))
		}
		playbooks = append(playbooks, path)
	}
	if !a.playGuarded(w, line, "", playbooks...) {
		return Answer{Exit: exitTrouble}
	}

	server.Close() // waits for the handlers
	text := canonical(t, append(cluster.sent, writtenObjects(w, c)...))
	return Answer{Objects: new(strings.Join(slices.Compact(slices.Collect(strings.Lines(text))), ""))}
}

// writtenObjects returns the content of each new file that holds nothing but named objects.
func writtenObjects(w *workplace, c *Case) (objects []json.RawMessage) {
	folder := os.DirFS(w.dir)
	check(w.t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if _, given := c.Files[name]; given || err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := fs.ReadFile(folder, name)
		values, _ := readYAML(string(text)) // other text yields no objects
		if !slices.ContainsFunc(values, func(value json.RawMessage) bool {
			id, ok := identify(value)
			return !ok || id.Metadata.Name == ""
		}) {
			objects = append(objects, values...)
		}
		return err
	}))
	return objects
}
