//go:build peers && linux

package peers

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"
)

// Linux counts the memory of a process's parent into its peak. So a new, small copy of this program starts each
// command, and not the one that holds the inputs and outputs. This variable makes it do so, and names the output file.
const outputVariable = "PEERS_OUTPUT"

func TestMain(m *testing.M) {
	if output := os.Getenv(outputVariable); output == "" {
		m.Run()
	} else if err := launch(output, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

type figures struct {
	Time    time.Duration
	PeakKiB int64
	Exit    int
}

func (f figures) String() string {
	return fmt.Sprintf("%.1f ms | %d MiB", f.Time.Seconds()*1000, (f.PeakKiB+512)/1024)
}

func launch(output string, command []string) error {
	file, err := os.Create(output)
	if err != nil {
		return err
	}
	defer file.Close()
	process := exec.Command(command[0], command[1:]...)
	process.Stdout, process.Stderr = file, file
	start := time.Now()
	if err := process.Run(); process.ProcessState == nil {
		return err
	}
	elapsed, state := time.Since(start), process.ProcessState
	return json.NewEncoder(os.Stdout).Encode(figures{elapsed, state.SysUsage().(*syscall.Rusage).Maxrss, state.ExitCode()})
}

// best combines the figures of two runs into the shorter time and the higher peak.
func (f figures) best(other figures) figures {
	if f.Time == 0 || other.Time < f.Time {
		f.Time = other.Time
	}
	f.PeakKiB = max(f.PeakKiB, other.PeakKiB)
	return f
}

// run starts a command in a working folder, and returns its figures and all that it prints.
func (f folder) run(dir string, command []string) (got figures, text string) {
	self, err := os.Executable()
	check(f.t, err)
	output := filepath.Join(f.path, "output")
	launcher := exec.CommandContext(f.t.Context(), self, command...)
	launcher.Dir = dir
	launcher.Stderr = os.Stderr
	launcher.Env = []string{outputVariable + "=" + output, "PATH=" + os.Getenv("PATH"), "HOME=" + f.path, "LC_ALL=C.UTF-8"}
	report, err := launcher.Output()
	check(f.t, err)
	check(f.t, json.Unmarshal(report, &got))
	printed, err := os.ReadFile(output)
	check(f.t, err)
	return got, string(printed)
}

// measure runs a command several times, and checks each answer. It returns the best figures and the output.
func (f folder) measure(j job, runs int, command []string) (best figures, text string) {
	proof := regexp.MustCompile(j.proof)
	want := slices.Sorted(slices.Values(j.want))
	for range runs {
		var got figures
		got, text = f.run(f.path, command)
		found := slices.Sorted(slices.Values(proof.FindAllString(text, -1)))
		if got.Exit != j.exit || !slices.Equal(found, want) {
			f.t.Fatalf("%s gives a wrong answer: exit status %d and %d results, want %d and %d like %s\n%.1000s",
				command[0], got.Exit, len(found), j.exit, len(want), want[0], text)
		}
		best = best.best(got)
	}
	return best, text
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
