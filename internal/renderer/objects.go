package renderer

import (
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// ReadObjects reads rendered text as kubectl would. Its errors quote the text around the problem, without secrets.
func ReadObjects(b *budget.Budget, document *rendered.Document) ([]*manifest.Object, render.Diagnostics) {
	objects, problems := manifest.Read(b, document)
	secret.QuoteRendered(document, problems)
	return objects, problems
}

// RawTextWarning says why a document that is printed under [Input.Raw] is not what reaches the cluster.
func RawTextWarning(at render.Range, why string) render.Diagnostic {
	return render.Diagnostic{
		Severity: render.Warning,
		Code:     "raw-text",
		Range:    at,
		Message:  "the text is not what is applied: " + why,
		Hint:     "leave out --raw to see what is applied",
	}
}
