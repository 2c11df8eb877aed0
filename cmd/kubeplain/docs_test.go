//go:build unix

package main

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestConsoleBlocks runs the commands that the docs show, page by page in a folder that has the fixtures. A command
// must print what stands under it, in which a line of three dots stands for any lines. It must exit 0, or as a
// comment "# exit N" on its line says.
func TestConsoleBlocks(t *testing.T) {
	blocks, status := regexp.MustCompile("(?s)```console\n(.*?)```"), regexp.MustCompile(`# exit (\d)$`)
	for _, page := range []string{"README.md", "docs/migrating.md", "docs/ci.md", "docs/diff.md", "docs/explain.md"} {
		t.Run(page, func(t *testing.T) {
			dir, found := withFixtures(t, "fixtures"), blocks.FindAllStringSubmatch(readFile(t, "../../"+page), -1)
			if found == nil {
				t.Fatal("the page shows no command")
			}
			for _, block := range found {
				for _, step := range strings.Split("\n"+strings.TrimSuffix(block[1], "\n"), "\n$ ")[1:] {
					line, want, _ := strings.Cut(step+"\n", "\n")
					if folder, moves := strings.CutPrefix(line, "cd "); moves {
						dir = filepath.Join(dir, folder)
						continue
					}
					wantStatus := 0
					if match := status.FindStringSubmatch(line); match != nil {
						wantStatus, _ = strconv.Atoi(match[1])
					}
					// This test's binary is already what `go run` would build.
					got := shell(t, dir, "exec 2>&1\n"+strings.Replace(line, "go run ./cmd/kubeplain", "kubeplain", 1))
					pattern := strings.ReplaceAll("\n"+regexp.QuoteMeta(want), "\n"+`\.\.\.`+"\n", `\n(?s:.*)`)
					if got.status != wantStatus || !regexp.MustCompile("^"+pattern+"$").MatchString("\n"+got.stdout) {
						t.Fatalf("%s: exit status %d (-shown +got):\n%s", line, got.status, cmp.Diff(want, got.stdout))
					}
				}
			}
		})
	}
}
