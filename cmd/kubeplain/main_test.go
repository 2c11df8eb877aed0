package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this test binary on PATH as kubeplain.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kubeplain": main})
}

func TestScripts(t *testing.T) {
	fixtures, err := filepath.Abs("../../fixtures")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", noLingering)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exits,
			"mode":    hasMode,
			"replace": replace,
			// fixtures copies the example repositories into the script's folder.
			"fixtures": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(fixtures)))
			},
		},
	})
}

// noLingering spares each process the second that the race detector sleeps at exit.
const noLingering = "atexit_sleep_ms=0"

// exits runs kubeplain and checks the exact exit status: exits STATUS ARGUMENT...
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if status := statusOf(ts.Exec("kubeplain", args[1:]...)); strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// replace edits a file in place, where \n stands for a line break: replace FILE OLD NEW
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not have %q", args[0], args[1])
	}
	text = strings.Replace(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"), 1)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

// hasMode checks the permissions of a file: mode OCTAL FILE
func hasMode(ts *testscript.TestScript, negated bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[1]))
	ts.Check(err)
	if mode := fmt.Sprintf("%o", info.Mode().Perm()); (mode == args[0]) == negated {
		ts.Fatalf("%s has the mode %s", args[1], mode)
	}
}

func statusOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// result is the outcome of one process.
type result struct {
	status         int
	stdout, stderr string
}

// command prepares a process with a bare environment. Its deadline only turns a hang into a failure.
func command(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	process := exec.CommandContext(ctx, program, args...)
	process.Dir, process.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GORACE=" + noLingering}
	return process
}

func finish(process *exec.Cmd) result {
	var stdout, stderr bytes.Buffer
	process.Stdout, process.Stderr = &stdout, &stderr
	status := statusOf(process.Run())
	return result{status, stdout.String(), stderr.String()}
}
