//go:build peers && linux

package peers

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const repositoryRuns = 5

// TestRepositories times a dry run on each checkout that REPOS names, beside grep reading the same files once.
func TestRepositories(t *testing.T) {
	checkouts := strings.Fields(os.Getenv("REPOS"))
	if len(checkouts) == 0 {
		t.Skip("REPOS names no checkout")
	}
	dryRun := []string{kubeplain(t), "convert", ".", "--out", "rendered", "--dry-run", "--format", "json"}
	grep := strings.Fields("grep -rc --include=*.yml --include=*.yaml --include=*.j2 --include=*.tf apiVersion .")
	f := folder{t, t.TempDir()}
	var rows []string
	for _, checkout := range checkouts {
		var ours figures
		var floor figures
		sources := 0
		for range repositoryRuns {
			got, report := f.run(checkout, dryRun)
			ours = ours.best(got)
			sources = countSources(t, report)
			got, _ = f.run(checkout, grep)
			floor = floor.best(got)
		}
		rows = append(rows, fmt.Sprintf("%s | %d | %v | %.1f ms | %.0f", filepath.Base(checkout), sources, ours,
			floor.Time.Seconds()*1000, ours.Time.Seconds()/floor.Time.Seconds()))
	}
	printTable("Repository | Sources | kubeplain | Memory | grep | Times grep", rows)
}

// countSources reads the report, which stands among the messages of standard error.
func countSources(t *testing.T, output string) int {
	var report struct{ Counts map[string]int }
	start := max(0, strings.Index("\n"+output, "\n{"))
	check(t, json.NewDecoder(strings.NewReader(output[start:])).Decode(&report))
	sources := 0
	for _, count := range report.Counts {
		sources += count
	}
	if sources == 0 {
		t.Fatalf("the report has no source:\n%.1000s", output)
	}
	return sources
}
