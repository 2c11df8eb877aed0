//go:build unix

package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/internal/recorded"
)

// manyObjects returns a folder whose one manifest has that many objects with the value in them.
func manyObjects(t *testing.T, dir string, count int, value string) string {
	text := numbered(count, "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c%d}\ndata: {value: "+value+"}\n")
	if err := recorded.LayOut(dir, map[string]string{"src/all.yaml": text}, nil); err != nil {
		t.Fatal(err)
	}
	return dir
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func convert(t *testing.T, dir string) map[string]string {
	if got := finish(command(t, dir, "kubeplain", "convert", "src", "--out", "out")); got.status != exitFine {
		t.Fatalf("%+v", got)
	}
	return contents(t, filepath.Join(dir, "out"))
}

// stopWhen signals a process as soon as a file has a word in it, and returns once the process has ended.
func stopWhen(t *testing.T, process *exec.Cmd, path, word string, signal os.Signal) (status int) {
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- process.Wait() }()
	for len(ended) == 0 {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), word) {
			_ = process.Process.Signal(signal) // it may just have ended
			break
		}
	}
	return statusOf(<-ended)
}

func TestStoppedConvertLeavesWholeFilesAndTheNextRunCompletes(t *testing.T) {
	const count = 400
	states := map[string]map[string]string{}
	for value, objects := range map[string]int{"first": count, "second": count + 50, "third": count - 50} {
		states[value] = convert(t, manyObjects(t, t.TempDir(), objects, value))
	}
	for _, signal := range []os.Signal{syscall.SIGKILL, os.Interrupt} {
		for _, moment := range [][2]string{{".kubeplain-index.json", "replaces"}, {"all/configmap-c0.yaml", "second"}, {"all/configmap-c250.yaml", "second"}} {
			dir := manyObjects(t, t.TempDir(), count, "first")
			convert(t, dir)
			process := command(t, manyObjects(t, dir, count+50, "second"), "kubeplain", "convert", "src", "--out", "out")
			status := stopWhen(t, process, filepath.Join(dir, "out", moment[0]), moment[1], signal)
			left := contents(t, filepath.Join(dir, "out"))
			delete(left, ".kubeplain-index.json")
			if signal == syscall.SIGKILL {
				maps.DeleteFunc(left, func(name, _ string) bool { return strings.HasPrefix(name, ".kubeplain-tmp/") })
			} else if status != exitInterrupted && status != exitFine && status != -1 {
				t.Errorf("exit status %d after an interrupt", status)
			}
			for name, text := range left {
				if text == "" || text != states["first"][name] && text != states["second"][name] {
					t.Errorf("%v at %s left %s as %q", signal, moment[0], name, text)
				}
			}
			// The sources change again, so the run cannot know the files by their content.
			if difference := cmp.Diff(states["third"], convert(t, manyObjects(t, dir, count-50, "third"))); difference != "" {
				t.Errorf("%v at %s: the next run (-want +got):\n%s", signal, moment[0], difference)
			}
		}
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	var stderr strings.Builder
	process := command(t, manyObjects(t, t.TempDir(), 10, "x"), "kubeplain", "render", "src")
	process.Stdout, process.Stderr = writer, &stderr
	err = process.Run()
	if signal := process.ProcessState.Sys().(syscall.WaitStatus).Signal(); signal != syscall.SIGPIPE || stderr.Len() > 0 {
		t.Errorf("ended with %v and %q", err, stderr.String())
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) {
	return 0, &os.PathError{Op: "write", Path: "/dev/stdout", Err: syscall.ENOSPC}
}

func TestFullDiskIsTrouble(t *testing.T) {
	t.Chdir(manyObjects(t, manyObjects(t, t.TempDir(), 1, "x"), 2, "x"))
	for _, line := range []string{
		"render src", "render src -o json", "render src -o kyaml", "render --raw src", "diff src src --format json", "check src",
		"check src --format sarif", "convert src --out out --dry-run", "vars src", "version",
	} {
		var stderr strings.Builder
		if status := run(strings.Fields(line), nil, fullDisk{}, &stderr); status != exitError || !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%s: exit status %d and %q", line, status, stderr.String())
		}
	}
}

func TestOutputIsTheSameOnAnyNumberOfCores(t *testing.T) {
	dir, files := t.TempDir(), map[string]string{}
	for name := range strings.FieldsSeq(numbered(60, "t%d ")) {
		files["src/"+name+".yml.j2"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: same}\ndata: {a: '{{ " + name + " }}', a: " + name + "}\n"
	}
	if err := recorded.LayOut(dir, files, nil); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"render src --from jinja --missing placeholder", "vars src", "convert src --out out --dry-run --missing placeholder --format json"} {
		var results []result
		for _, cores := range []string{"1", "16"} {
			process := command(t, dir, "kubeplain", strings.Fields(line)...)
			process.Env = append(process.Env, "GOMAXPROCS="+cores)
			results = append(results, finish(process))
		}
		if results[0].status != exitFine || results[0] != results[1] {
			t.Errorf("%s:\n%+v\n%+v", line, results[0], results[1])
		}
	}
}
