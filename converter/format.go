package converter

import (
	"fmt"
	"io"

	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/render"
)

// Format is a way to print a result. Each result's Write method names those that it takes.
type Format string

// The formats.
const (
	FormatYAML     Format = "yaml"
	FormatJSON     Format = "json"
	FormatKYAML    Format = "kyaml"
	FormatText     Format = "text"
	FormatUnified  Format = "unified"
	FormatMarkdown Format = "markdown"
	FormatSARIF    Format = "sarif"
	FormatGitHub   Format = "github"
	FormatGitLab   Format = "gitlab"
	FormatJUnit    Format = "junit"
)

func unknownFormat(format Format) error { return fmt.Errorf("this result has no format %q", format) }

// WriteDiagnostics prints messages as a compiler does: position, cause, the source line and how to fix it.
func WriteDiagnostics(w io.Writer, diagnostics render.Diagnostics, color bool) error {
	return report.Diagnostics(w, diagnostics, color)
}
