//go:build record

package recorded

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"net/http"
	"regexp"
	"testing"
	"testing/fstest"
)

// repositoryURL is the one repository that a recorded release can come from.
const repositoryURL = "https://charts.example.com"

// chartRepository serves an empty chart called web, in every version that a case could name.
func chartRepository(t *testing.T, c *Case) http.Handler {
	files := fstest.MapFS{}
	var entries []object
	for _, text := range c.Files {
		for _, version := range regexp.MustCompile(`\b\d+\.\d+\.\d+\b`).FindAllString(text, -1) {
			chart := object{"apiVersion": "v2", "name": "web", "version": version, "home": repositoryURL}
			name := "web-" + version + ".tgz"
			files[name] = &fstest.MapFile{Data: chartArchive(t, chart)}
			chart["urls"] = []string{name}
			entries = append(entries, chart)
		}
	}
	index := object{"apiVersion": "v1", "entries": object{"web": entries}}
	files["index.yaml"] = &fstest.MapFile{Data: []byte(toJSON(t, index))}
	charts := http.FileServerFS(files)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Host != "" { // as a proxy
			t.Errorf("the case uses %s, and can be recorded only with %s", r.URL.Host, repositoryURL)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		charts.ServeHTTP(w, r)
	})
}

func chartArchive(t *testing.T, chart object) []byte {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	files := tar.NewWriter(compressed)
	check(t, files.AddFS(fstest.MapFS{"web/Chart.yaml": {Data: []byte(toJSON(t, chart))}}))
	check(t, files.Close())
	check(t, compressed.Close())
	return archive.Bytes()
}
