package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"path"

	"github.com/kubeplain/kubeplain/render"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr"`
	Time    int           `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// JUnit prints a test case for each finding, and a passing one for each source with none.
func (f *Findings) JUnit(w io.Writer) error {
	suite := junitSuite{Name: "kubeplain", Output: f.summary()}
	repeats := map[string]int{}
	blamed := map[string]bool{}
	for i, d := range f.All() {
		file, _ := f.place(d)
		file = visible(file)
		// GitLab keeps only the first of several cases with one name.
		test := junitCase{Class: file, File: file, Name: d.Code + ": " + visible(d.Message)}
		repeats[test.Name]++
		if repeats[test.Name] > 1 {
			test.Name += fmt.Sprintf(" (%d)", repeats[test.Name])
		}
		problem := &junitProblem{visible(d.Message), d.Code, visibleLines(d.Range.String() + ": " + whole(d))}
		switch {
		case d.Severity != render.Error:
			test.Output = problem.Text
		case i < len(f.Errors):
			test.Error = problem
			suite.Errors++
		default:
			test.Failure = problem
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, test)
		for dir := file; d.Severity == render.Error && !blamed[dir]; dir = path.Dir(dir) {
			blamed[dir] = true
		}
	}
	for _, source := range f.Sources {
		if file := visible(f.FromRoot(source)); !blamed[file] {
			suite.Cases = append(suite.Cases, junitCase{Class: file, File: file, Name: file})
			blamed[file] = true
		}
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
