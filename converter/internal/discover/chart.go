package discover

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/load"
)

const chartFile = "Chart.yaml"

// isChartPart reports whether an entry of a chart's folder is Helm's alone.
func isChartPart(entry fs.DirEntry) bool {
	return slices.Contains([]string{chartFile, "values.yaml", "templates", "charts", "crds"}, entry.Name())
}

// settleChart adds a chart, once the rest of its folder is searched. The playbooks, roles and modules there remain
// sources, and the loose files are taken for the chart's examples and tests. First is the first candidate in it.
func (s *Search) settleChart(dir string, first int) {
	inside := slices.DeleteFunc(s.Candidates[first:], func(c Candidate) bool {
		return c.Kind == load.Foreign || (c.Kind == load.Manifest || c.Kind == load.Template) && c.Owner == ""
	})
	s.Candidates = s.Candidates[:first+len(inside)]
	chart := Candidate{Path: dir, Kind: load.Foreign, Sure: true, Reason: "a Helm chart"}
	if slices.ContainsFunc(inside, func(c Candidate) bool { return c.Path == dir }) {
		chart.Path = filepath.Join(dir, chartFile)
	}
	s.Candidates = append(s.Candidates, chart)
}
