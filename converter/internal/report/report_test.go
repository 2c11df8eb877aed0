package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// hostile has a way out of each format.
const hostile = "a\n::warning::b\x1b[2J,%0A</failure>|```<img src=x>@team"

func printed(t *testing.T, write func(io.Writer) error) string {
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func hostileFindings() *Findings {
	at := render.Range{File: "a,b c.j2", Line: 3, Column: 2, EndColumn: 5}
	finding := render.Diagnostic{Severity: render.Error, Code: "name", Message: hostile, Range: at}
	side := diff.Side{Value: manifest.NewString(hostile), Range: at}
	drift := diff.Object{Status: diff.Changed, Kind: "ConfigMap", Name: hostile, Changes: []diff.Change{{Path: "data.a", Right: side}}}
	return &Findings{
		Objects: 2, Sources: []string{"a,b c.j2", "fine.j2"}, Found: render.Diagnostics{finding, finding}, Rules: map[string]string{"name": "Names are valid."},
		Drift: []*Comparison{{Result: diff.Result{Objects: []diff.Object{drift}}}}, FromRoot: func(path string) string { return "app/" + path },
	}
}

func TestDiagnosticsLookLikeACompilers(t *testing.T) {
	got := printed(t, func(w io.Writer) error {
		return Diagnostics(w, render.Diagnostics{{
			Severity: render.Error, Code: "syntax", Message: "cause", Hint: "way out", Source: "\té: {{ x }}",
			Range: render.Range{File: "a.j2", Line: 7, Column: 8, EndColumn: 9}, Notes: []render.Note{{Message: "included here", Range: render.Range{File: "b.j2", Line: 1}}},
		}}, false)
	})
	if want := "a.j2:7:8: error: cause [syntax]\n     7 | \té: {{ x }}\n       | \t      ^\n  note: b.j2:1: included here\n  hint: way out\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestTextCannotDriveTheTerminal(t *testing.T) {
	if got := printed(t, func(w io.Writer) error { return hostileFindings().Text(w, false) }); strings.Contains(got, "\x1b") || !strings.Contains(got, `\x1b[2J`) {
		t.Error(got)
	}
}

func TestNoFormatStartsAWorkflowCommandForASource(t *testing.T) {
	text := printed(t, func(w io.Writer) error { return hostileFindings().Text(w, false) })
	for line := range strings.Lines(text + printed(t, hostileFindings().GitHub)) {
		// The runner trims a line before it looks for a command.
		if strings.HasPrefix(strings.TrimSpace(line), "::warning") {
			t.Errorf("%q", line)
		}
	}
}

func TestGitHub(t *testing.T) {
	got := printed(t, hostileFindings().GitHub)
	if want := "::error file=app/a%2Cb c.j2,line=3,endLine=3,col=2,endColumn=4,title=kubeplain name::a%0A::warning::b"; !strings.HasPrefix(got, want) ||
		!strings.Contains(got, ",%250A") || strings.Count(got, "\n") != 4 {
		t.Error(got)
	}
}

func TestGitLabKeepsRepeatsApart(t *testing.T) {
	var issues []struct {
		Fingerprint string
		Location    struct{ Path string }
	}
	if err := json.Unmarshal([]byte(printed(t, hostileFindings().GitLab)), &issues); err != nil {
		t.Fatal(err)
	}
	if len(issues) != 3 || issues[0].Fingerprint == issues[1].Fingerprint || issues[0].Location.Path != "app/a,b c.j2" {
		t.Errorf("%+v", issues)
	}
}

func TestSARIF(t *testing.T) {
	if got := printed(t, hostileFindings().SARIF); !json.Valid([]byte(got)) || !strings.Contains(got, `"uri": "app/a,b%20c.j2"`) {
		t.Error(got)
	}
	if got := printed(t, (&Findings{Objects: 1}).SARIF); !strings.Contains(got, `"results": []`) || strings.Contains(got, "null") {
		t.Error(got)
	}
}

func TestJUnit(t *testing.T) {
	var report struct {
		Suite junitSuite `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(printed(t, hostileFindings().JUnit)), &report); err != nil {
		t.Fatal(err)
	}
	suite := report.Suite
	if suite.Tests != 4 || suite.Failures != 3 || suite.Cases[0].Name == suite.Cases[1].Name || !strings.Contains(suite.Cases[0].Failure.Text, "</failure>") {
		t.Errorf("%+v", suite)
	}
}

func TestMarkdown(t *testing.T) {
	outside, inside, _ := strings.Cut(printed(t, hostileFindings().Markdown), "````diff\n")
	if strings.Contains(outside, "<img") || strings.Contains(outside, "@team") || strings.Contains(outside, "`") || strings.Count(outside, "|") != 20 ||
		!strings.HasSuffix(inside, "\n````\n") {
		t.Errorf("%s\n%s", outside, inside)
	}
}
