package role_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kubeplain/kubeplain/internal/role"
)

type tree struct{ files fstest.MapFS }

func (t tree) Stat(path string) (fs.FileInfo, error) {
	return t.files.Stat(strings.TrimPrefix(path, "/"))
}

func (t tree) IsDir(path string) bool {
	info, err := t.Stat(path)
	return err == nil && info.IsDir()
}

func TestHolding(t *testing.T) {
	want := map[string]string{
		"web/tasks/main.yml":            "/web",
		"web/templates/deep/app.j2":     "/web",
		"web/files/app.yaml":            "/web",
		"web/README.md":                 "",
		"roles/db/templates/db.j2":      "/roles/db",
		"chart/templates/service.yaml":  "",
		"plays/tasks/setup.yml":         "",
		"values/defaults/main/base.yml": "/values",
	}
	files := tree{fstest.MapFS{}}
	for path := range want {
		files.files[path] = &fstest.MapFile{}
	}
	for path, folder := range want {
		if got := role.Holding(files, "/"+path); got != folder {
			t.Errorf("%s is held by %q, want %q", path, got, folder)
		}
	}
}
