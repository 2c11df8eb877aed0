package report

import (
	"fmt"
	"io"
	"strings"
)

// GitHub prints a workflow command for each finding, which GitHub Actions shows on its line.
func (f *Findings) GitHub(w io.Writer) error {
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var out strings.Builder
	for _, d := range f.All() {
		fmt.Fprintf(&out, "::%s ", d.Severity)
		if at := d.Range; at.File != "" {
			fmt.Fprintf(&out, "file=%s,", property.Replace(visible(f.FromRoot(at.File))))
			if at.Line > 0 {
				fmt.Fprintf(&out, "line=%d,endLine=%[1]d,", at.Line)
			}
			if at.Column > 0 {
				fmt.Fprintf(&out, "col=%d,endColumn=%d,", at.Column, max(at.Column, at.EndColumn-1))
			}
		}
		fmt.Fprintf(
			&out,
			"title=%s::%s\n",
			property.Replace("kubeplain "+d.Code),
			message.Replace(visibleLines(whole(d))),
		)
	}
	_, err := io.WriteString(w, out.String()+f.summary()+"\n")
	return err
}
