package starter

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kubeplain/kubeplain/converter/internal/project"
)

func TestPathsStayText(t *testing.T) {
	paths := []string{"a: b/#c.j2", "no", "x\n    out: /y"}
	var sources []source
	for _, path := range paths {
		sources = append(sources, source{path: path, remark: "needs\nversion: 2"})
	}
	p := &plan{targets: map[string]*target{}, trials: []string{"tests\nversion: 3"}}
	p.addByTopFolder(sources)
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, project.ConfigName), []byte(p.text("true")), 0o600); err != nil {
		t.Fatal(err)
	}
	jobs, problems := project.Request{Paths: []string{dir}}.Jobs()
	if problems != nil {
		t.Fatal(problems)
	}
	var got []string
	for _, job := range jobs {
		got = append(got, job.Sources[0][len(dir)+1:])
		if job.Out != filepath.Join(dir, "true", job.Target) {
			t.Errorf("%s goes to %s", job.Target, job.Out)
		}
	}
	if slices.Sort(got); !slices.Equal(got, paths) {
		t.Errorf("got %q", got)
	}
}

func TestExactPattern(t *testing.T) {
	filter := project.Filter{Exclude: []string{exactPattern("a[1]*")}}
	for name, want := range map[string]bool{"a[1]*": false, "a[1]*/b": false, "a1": true, "b/a[1]*": true} {
		if got := filter.Takes(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
