//go:build peers && linux

package peers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	ourRuns  = 9
	peerRuns = 3
)

func TestBesidePeers(t *testing.T) {
	binary := kubeplain(t)
	table(t, "Job | kubeplain | Memory | Peer | Time | Memory | Times faster", func(t *testing.T, w workload) string {
		f := folder{t, t.TempDir()}
		j := w.write(f, w.size)
		if err := findPeer(j.peer[0]); err != nil {
			t.Fatalf("%s is missing (%v). Install it, and put its folder on PATH:\n%s", w.peerName, err, w.install)
		}
		if j.needsProvider {
			f.installProvider(w.install)
		}
		peer, theirText := f.measure(j, peerRuns, j.peer)
		ours, ourText := f.measure(j, ourRuns, append([]string{binary}, j.ours...))
		if j.sameText && ourText != theirText {
			t.Fatalf("the text differs from that of %s", w.peerName)
		}
		return fmt.Sprintf("%v | %s | %v | %.1f", ours, w.peerName, peer, peer.Time.Seconds()/ours.Time.Seconds())
	})
}

func TestGrowth(t *testing.T) {
	binary := kubeplain(t)
	table(t, "Job | Time | Memory | Time at 10× the size | Memory | Growth in time | Growth in memory", func(t *testing.T, w workload) string {
		at := func(size int) figures {
			f := folder{t, t.TempDir()}
			j := w.write(f, size)
			best, _ := f.measure(j, ourRuns, append([]string{binary}, j.ours...))
			return best
		}
		small, large := at(w.size), at(10*w.size)
		return fmt.Sprintf("%v | %v | %.1f× | %.1f×", small, large,
			large.Time.Seconds()/small.Time.Seconds(), float64(large.PeakKiB)/float64(small.PeakKiB))
	})
}

// table prints Markdown, with a row for each workload that gives the right answer.
func table(t *testing.T, heading string, cells func(*testing.T, workload) string) {
	var rows []string
	for _, w := range workloads() {
		t.Run(w.title, func(t *testing.T) { rows = append(rows, w.title+" | "+cells(t, w)) })
	}
	printTable(heading, rows)
}

func printTable(heading string, rows []string) {
	rule := "---" + strings.Repeat(" | ---", strings.Count(heading, "|"))
	fmt.Printf("| %s |\n\n", strings.Join(append([]string{heading, rule}, rows...), " |\n| "))
}

func kubeplain(t *testing.T) string {
	path := os.Getenv("KUBEPLAIN")
	if !filepath.IsAbs(path) {
		t.Fatal("set KUBEPLAIN to the absolute path of the binary, or run: make bench")
	}
	return path
}

func findPeer(program string) error {
	if program == "python3" {
		return exec.Command(program, "-c", "import jinja2").Run()
	}
	_, err := exec.LookPath(program)
	return err
}

// installProvider runs `tofu init` with the plugins folder that conda-forge puts beside tofu's bin.
func (f folder) installProvider(install string) {
	tofu, err := exec.LookPath("tofu")
	check(f.t, err)
	plugins := filepath.Join(filepath.Dir(tofu), "..", "plugins")
	got, text := f.run(f.path, []string{"tofu", "init", "-no-color", "-plugin-dir=" + plugins})
	if got.Exit != 0 {
		f.t.Fatalf("%s\nInstall the provider beside tofu:\n%s", text, install)
	}
}
