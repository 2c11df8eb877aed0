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
	rows := []string{heading, "---" + strings.Repeat(" | ---", strings.Count(heading, "|"))}
	for _, w := range workloads() {
		t.Run(w.title, func(t *testing.T) { rows = append(rows, w.title+" | "+cells(t, w)) })
	}
	fmt.Printf("| %s |\n\n", strings.Join(rows, " |\n| "))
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
