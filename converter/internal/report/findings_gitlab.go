package report

import (
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/kubeplain/kubeplain/render"
)

type codeQualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// GitLab prints a Code Quality report.
func (f *Findings) GitLab(w io.Writer) error {
	severities := map[render.Severity]string{render.Error: "major", render.Warning: "minor", render.Notice: "info"}
	issues := []codeQualityIssue{}
	prints := fingerprints{}
	for _, d := range f.All() {
		issue := codeQualityIssue{Description: whole(d), CheckName: d.Code, Severity: severities[d.Severity]}
		issue.Location.Path, issue.Location.Lines.Begin = f.place(d)
		issue.Fingerprint = prints.next(issue.Location.Path, d)
		issues = append(issues, issue)
	}
	return writeJSON(w, issues)
}

// place gives a message a file and line even if it has none, for the formats that demand both.
func (f *Findings) place(d render.Diagnostic) (path string, line int) {
	if d.Range.File == "" {
		return ".", 1
	}
	return f.FromRoot(d.Range.File), max(d.Range.Line, 1)
}

// fingerprints counts equal findings, so that each gets a fingerprint of its own.
type fingerprints map[string]int

// next leaves the line out, so that a finding keeps its fingerprint when the text above it changes.
func (seen fingerprints) next(path string, d render.Diagnostic) string {
	key := d.Code + "\x00" + path + "\x00" + d.Message
	seen[key]++
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", key, seen[key])))
}
