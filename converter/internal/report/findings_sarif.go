package report

import (
	"cmp"
	"io"
	"net/url"
	"slices"

	"github.com/kubeplain/kubeplain/render"
)

// maxSARIFResults is the most results that GitHub's code scanning takes in one run.
const maxSARIFResults = 25_000

type sarifLog struct {
	Schema  string      `json:"$schema"`
	Version string      `json:"version"`
	Runs    [1]sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Properties struct {
		Verdict string `json:"verdict"`
	} `json:"properties"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
}

type sarifResult struct {
	RuleID    string    `json:"ruleId"`
	Level     string    `json:"level"`
	Message   sarifText `json:"message"`
	Locations [1]struct {
		PhysicalLocation struct {
			ArtifactLocation struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
	} `json:"locations"`
	// GitHub computes primaryLocationLineHash itself, and warns of any other value there.
	PartialFingerprints struct {
		Finding string `json:"kubeplainFinding/v1"`
	} `json:"partialFingerprints"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

// SARIF prints a SARIF 2.1.0 log, as code scanning takes it.
func (f *Findings) SARIF(w io.Writer) error {
	levels := map[render.Severity]string{render.Error: "error", render.Warning: "warning", render.Notice: "note"}
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Properties.Verdict = f.summary()
	driver := &run.Tool.Driver
	driver.Name = "kubeplain"
	driver.Rules = []sarifRule{}
	prints := fingerprints{}
	all := f.All()
	for _, d := range all[:min(len(all), maxSARIFResults)] {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == d.Code }) {
			about := sarifText{cmp.Or(f.Rules[d.Code], "A source cannot be rendered.")}
			driver.Rules = append(driver.Rules, sarifRule{d.Code, about, about, about})
		}
		result := sarifResult{RuleID: d.Code, Level: levels[d.Severity], Message: sarifText{whole(d)}}
		path, line := f.place(d)
		location := &result.Locations[0].PhysicalLocation
		column := max(d.Range.Column, 1)
		location.ArtifactLocation.URI = (&url.URL{Path: path}).String()
		location.Region = sarifRegion{
			line,
			column,
			line,
			max(cmp.Or(d.Range.EndColumn, len([]rune(d.Source))+1), column+1),
		}
		result.PartialFingerprints.Finding = prints.next(path, d)
		run.Results = append(run.Results, result)
	}
	return writeJSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", [1]sarifRun{run}})
}
