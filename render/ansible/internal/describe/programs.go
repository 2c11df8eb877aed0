package describe

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// termPart finds the string literals of an expression, and the code between them. A subscript counts as code.
var termPart = lazy.Regexp(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:\[[^\]]*\]|[^'"~+])+`)

// SketchProgram is [Sketch] for the command line of a lookup, from the text of its call.
func SketchProgram(t *templar.Templar, program templar.Program) string {
	_, term, _ := strings.Cut(strings.TrimSuffix(program.Code, ")"), ",")
	var line strings.Builder
	for _, part := range termPart().FindAllString(term, -1) {
		switch code := strings.TrimSpace(part); {
		case code == "":
		case code[0] == '\'' || code[0] == '"':
			line.WriteString(Sketch(t, templar.RawText(code[1:len(code)-1], program.At)))
		case code[0] == ',': // the options of the lookup, or a further command
			if strings.Contains(code, "=") {
				return line.String()
			}
			line.WriteString("\n")
		default:
			line.WriteString(Sketch(t, t.SourceOf("{{ "+code+" }}", program.At)))
		}
	}
	return line.String()
}

// Reaches reports whether raw data, or a variable that it may name, has a template that passes a test. It evaluates
// nothing.
func Reaches(scope templar.Scope, raw py.Value, test func(template string) bool) bool {
	seen := map[py.Value]bool{}
	for queue := []py.Value{raw}; len(queue) > 0; queue = queue[1:] {
		switch next := py.Plain(queue[0]).(type) {
		case *py.Dict:
			if !seen[next] {
				seen[next] = true
				for _, item := range next.All() {
					queue = append(queue, item)
				}
			}
		case *py.List:
			if !seen[next] {
				seen[next] = true
				queue = append(queue, next.Items()...)
			}
		case *templar.Source:
			if test(next.Text) {
				return true
			}
			for _, name := range identifier.FindAllString(next.Text, -1) {
				if !seen[name] {
					seen[name] = true
					variable, _ := scope.Lookup(name)
					queue = append(queue, variable)
				}
			}
		}
	}
	return false
}
