package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/internal/recorded"
)

func TestRecorded(t *testing.T) {
	paths, err := filepath.Glob("../../internal/recorded/testdata/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		topic, err := recorded.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		prefix := filepath.Base(filepath.Dir(path)) + "/" + strings.TrimSuffix(filepath.Base(path), ".txtar") + "/"
		for _, c := range topic.Cases {
			t.Run(prefix+c.Name, func(t *testing.T) { runCase(t, c) })
		}
	}
}

func runCase(t *testing.T, c *recorded.Case) {
	t.Parallel()
	for _, tool := range c.Tools {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	dir := t.TempDir()
	if err := recorded.LayOut(dir, c.Files, c.Links); err != nil {
		t.Fatal(err)
	}
	// No answer may hang on the speed of the machine.
	process := command(t, dir, "kubeplain", append(slices.Clip(c.Args), "--time-limit=0")...)
	for name, value := range c.Env {
		process.Env = append(process.Env, name+"="+value)
	}
	got := finish(process)
	all := got.stdout + got.stderr
	if !slices.Contains(c.Exit, got.status) || strings.Contains(got.stderr, "internal error") || strings.Contains(got.stderr, "\ngoroutine ") {
		t.Fatalf("exit status %d, want one of %v\n%.2000s", got.status, c.Exit, all)
	}
	if got.status == exitError && c.Args[0] == "render" && got.stdout != "" {
		t.Errorf("printed output and then failed:\n%.2000s", got.stdout)
	}
	if c.Stdout != nil && got.stdout != *c.Stdout {
		t.Errorf("standard output (-want +got):\n%s", cmp.Diff(*c.Stdout, got.stdout))
	}
	if c.Objects != nil {
		checkObjects(t, c, got.stdout)
	}
	if c.Releases != nil {
		checkReleases(t, c, got.stdout)
	}
	for _, text := range c.Mentions {
		if !strings.Contains(all, text) {
			t.Errorf("does not mention %q:\n%.2000s", text, all)
		}
	}
	for _, text := range c.Never {
		if strings.Contains(all, text) {
			t.Errorf("prints %q", text)
		}
	}
}

func checkObjects(t *testing.T, c *recorded.Case, stdout string) {
	var list struct{ Items []json.RawMessage }
	if err := json.Unmarshal([]byte(stdout), &list); err != nil {
		t.Fatal(err)
	}
	got, err := recorded.Canonical(list.Items)
	if err != nil {
		t.Fatal(err)
	}
	want, err := c.WantedObjects()
	if err != nil {
		t.Fatal(err)
	}
	if got != want {
		t.Errorf("objects (-want +got):\n%s", cmp.Diff(want, got))
	}
}
