//go:build record

package recorded

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
	documents "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

var (
	rewrite = flag.Bool("rewrite", false, "store the real tool's answer where it differs, instead of failing")
	sample  = flag.Int("sample", 1, "ask about one case in this many")
)

// The exit statuses of kubeplain that stand for the outcomes of a real tool.
const (
	exitFindings = 1
	exitTrouble  = 2
)

// record asks a real tool about each case of a suite, and compares or stores its answer.
func record(t *testing.T, suite string, ask func(*testing.T, *Case) Answer) {
	paths, err := filepath.Glob(filepath.Join("testdata", suite, "*.txtar"))
	check(t, err)
	var seen, skipped, differ, agree int
	t.Cleanup(func() { t.Logf("%d agree, %d differ, %d skipped", agree, differ, skipped) })
	for _, path := range paths {
		topic, err := Read(path)
		check(t, err)
		for _, c := range topic.Cases {
			if seen++; seen%*sample != 0 {
				continue
			}
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+c.Name, func(t *testing.T) {
				defer func() {
					if t.Skipped() {
						skipped++
					}
				}()
				if c.By == "rule" {
					t.Skip("the answer follows from kubeplain's own rules")
				}
				answer := ask(t, c)
				difference := compare(t, c, answer)
				if difference == "" {
					agree++
					return
				}
				differ++
				if !*rewrite {
					t.Fatalf("-stored +real:\n%s", difference)
				}
				t.Logf("rewritten (-stored +real):\n%s", difference)
				check(t, topic.Rewrite(c, answer))
			})
		}
	}
}

func compare(t *testing.T, c *Case, answer Answer) string {
	if !slices.Contains(c.Exit, answer.Exit) {
		return cmp.Diff(c.Exit, []int{answer.Exit})
	}
	if answer.Exit == exitTrouble {
		return ""
	}
	stored := Answer{Exit: answer.Exit, Stdout: c.Stdout}
	if c.Objects != nil {
		stored.Objects = new(canonical(t, jsonLines(*c.Objects)))
	}
	if c.Releases != nil {
		stored.Releases = new(canonical(t, jsonLines(*c.Releases)))
	}
	if answer.Want != nil {
		stored.Want = new(c.Files[WantFile])
	}
	return cmp.Diff(stored, answer)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// commandLine is the part of kubeplain's command line that the real tools have a counterpart for.
type commandLine struct {
	command                             string
	paths                               []string
	vars, varFiles, extraVars, defaults []string
	inventories, tags, skipTags, crds   []string
	host, vaultPasswordFile             string
	ansibleVersion, namespace           string
	raw, noEnv                          bool
}

func parseArgs(t *testing.T, args []string) commandLine {
	var line commandLine
	flags := pflag.NewFlagSet("kubeplain", pflag.ContinueOnError)
	flags.StringArrayVar(&line.vars, "var", nil, "")
	flags.StringArrayVar(&line.varFiles, "var-file", nil, "")
	flags.StringArrayVarP(&line.extraVars, "extra-vars", "e", nil, "")
	flags.StringArrayVar(&line.defaults, "defaults", nil, "")
	flags.StringArrayVarP(&line.inventories, "inventory", "i", nil, "")
	flags.StringArrayVar(&line.tags, "tags", nil, "")
	flags.StringArrayVar(&line.skipTags, "skip-tags", nil, "")
	flags.StringArrayVar(&line.crds, "crds", nil, "")
	flags.StringVar(&line.host, "host", "", "")
	flags.StringVar(&line.vaultPasswordFile, "vault-password-file", "", "")
	flags.StringVar(&line.ansibleVersion, "ansible-version", "", "")
	flags.StringVar(&line.namespace, "namespace", "default", "")
	flags.BoolVar(&line.raw, "raw", false, "")
	flags.BoolVar(&line.noEnv, "no-env", false, "")
	flags.StringP("output", "o", "", "")
	flags.String("normalize", "", "")
	flags.String("from", "", "")
	flags.String("helm", "", "")
	flags.String("cluster", "", "")
	flags.StringArray("only", nil, "")
	flags.String("kube-version", "", "")
	if err := flags.Parse(args); err != nil || flags.NArg() < 2 {
		t.Fatalf("cannot put %q to a real tool (%v): give the case equivalentArgs, or mark it with by: rule", args, err)
	}
	line.command, line.paths = flags.Arg(0), flags.Args()[1:]
	return line
}

// find returns the absolute path of a program.
func find(t *testing.T, program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		t.Fatalf("%v; docs/testing.md says how to install it", err)
	}
	path, err = filepath.Abs(path)
	check(t, err)
	return path
}

// workplace is a case laid out for a real tool, which sees nothing of the user's own settings.
type workplace struct {
	t         *testing.T
	home, dir string
	env       []string
}

func newWorkplace(t *testing.T, files, links, env map[string]string) *workplace {
	// The folder of t.TempDir has the case's name in it, and can be too long for the sockets that tools put there.
	home, err := os.MkdirTemp("", "record")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(home)) })
	w := &workplace{t: t, home: home, dir: filepath.Join(home, "case")}
	w.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "LC_ALL=C.UTF-8"}
	for name, value := range env {
		w.env = append(w.env, name+"="+value)
	}
	check(t, os.Mkdir(w.dir, 0o755))
	check(t, LayOut(w.dir, files, links))
	return w
}

// write adds a file, named from the case's folder, and returns its path.
func (w *workplace) write(name, text string) string {
	check(w.t, LayOut(w.dir, map[string]string{name: text}, nil))
	return filepath.Join(w.dir, name)
}

// link makes a path, named from the case's folder, stand for another.
func (w *workplace) link(name, target string) {
	check(w.t, os.MkdirAll(filepath.Dir(filepath.Join(w.dir, name)), 0o755))
	check(w.t, LayOut(w.dir, nil, map[string]string{name: target}))
}

// run returns a program's standard output, and whether it succeeded. What a failing one says goes to the log.
func (w *workplace) run(program string, args ...string) (string, bool) {
	ctx, cancel := context.WithTimeout(w.t.Context(), 5*time.Minute)
	defer cancel()
	var stderr strings.Builder
	process := exec.CommandContext(ctx, program, args...)
	process.Dir, process.Env, process.Stderr, process.WaitDelay = w.dir, w.env, &stderr, time.Second
	stdout, err := process.Output()
	if err != nil {
		w.t.Logf("%s: %v\n%s%s", filepath.Base(program), err, stdout, &stderr)
	}
	if process.ProcessState == nil || !process.ProcessState.Exited() {
		w.t.Fatal("the tool gave no answer")
	}
	return string(stdout), err == nil
}

// mustRun is run for a step whose failure says nothing about the case.
func (w *workplace) mustRun(program string, args ...string) string {
	stdout, ok := w.run(program, args...)
	if !ok {
		w.t.FailNow()
	}
	return stdout
}

// readYAML reads documents as kubectl does, without any of the code under test.
func readYAML(text string) ([]json.RawMessage, error) {
	var values []json.RawMessage
	reader := documents.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err == nil {
			document, err = yaml.YAMLToJSON(document)
		}
		if err != nil {
			return nil, err
		}
		if string(document) != "null" {
			values = append(values, document)
		}
	}
}

// identity is what tells objects apart.
type identity struct {
	APIVersion, Kind string
	Metadata         struct{ Name, GenerateName, Namespace, UID string }
}

// identify also reports whether the value is an object at all.
func identify(value json.RawMessage) (id identity, ok bool) {
	_ = json.Unmarshal(value, &id) // a field of another type stays empty
	return id, id.APIVersion != "" && id.Kind != ""
}

func toJSON(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	check(t, err)
	return string(text)
}

func objectsAnswer(t *testing.T, objects []json.RawMessage) Answer {
	return Answer{Objects: new(canonical(t, objects))}
}

// wantAnswer keeps the case's want.yaml unless there is a difference, as the same objects can be written in many ways.
func wantAnswer(t *testing.T, c *Case, difference string, objects []json.RawMessage) Answer {
	if stored, ok := c.Files[WantFile]; ok && difference == "" {
		return Answer{Want: &stored}
	}
	t.Logf("the objects (-stored +real):\n%s", difference)
	var text strings.Builder
	for _, value := range objects {
		document, err := yaml.JSONToYAML(value)
		check(t, err)
		text.WriteString("---\n" + string(document))
	}
	return Answer{Want: new(text.String())}
}

func canonical(t *testing.T, objects []json.RawMessage) string {
	text, err := Canonical(objects)
	check(t, err)
	return text
}
