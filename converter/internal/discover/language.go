package discover

import "strings"

const (
	// goAction starts an action that Jinja would not have: a field, a variable, a comment, a keyword, or a function of
	// a field.
	goAction = `\{\{-?\s*(\.[A-Za-z\s}]|\$[\w.\s]|/\*|(if|range|with|include|template|toYaml|define)\s|` +
		`end\s*-?\}\}|\(*\w+\s+((\(*\w+|"[^"]*")\s+)*\(*[.$])`
	// inFlow goes from an opening bracket to any place outside quotes, short of a comment or a Jinja statement.
	inFlow = `[\[{]("(\\.|[^"\\])*"|'[^']*'|[^"'#%])*`
)

// Markup counts where it can break YAML. Inside quotes, after plain text or in a block of text, it is text.
var (
	// hasGoAction is much quicker than hasGoTemplate, and errs towards yes.
	hasGoAction   = lines(goAction, "{{")
	hasGoTemplate = lines(`^[\s-]*([^\s#]\S*:\s+)?(`+inFlow+`)?`+goAction+
		`|^[^#]*"[^"]*\{\{-?\s*(\.[A-Za-z]|(if|include|template)\s)[^}\\]*"`, "{{")
	hasHCLTemplate = lines(`^[^#]*%\{~?\s*(if|for)\s|^\s*\$\{`, "%{", "${")
	opensBlock     = lines(`(:|^\s*-)\s+[|>][-+0-9]*\s*(#.*)?$`, "|", ">")
)

// otherLanguage names the template language, other than Jinja, that would explain why a text is not valid YAML.
func otherLanguage(text string) string {
	switch {
	case hasGoAction(text) && hasGoTemplate(withoutBlocks(text)):
		return "a Go template"
	case hasHCLTemplate(text) && hasHCLTemplate(withoutBlocks(text)):
		return "a template for Terraform or envsubst that no module reaches"
	}
	return ""
}

// withoutBlocks leaves out the lines of YAML's block scalars.
func withoutBlocks(text string) string {
	var kept strings.Builder
	// owner is the indentation of the line that opened a block, and margin that of the block's first line.
	owner := -1
	margin := -1
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if margin < 0 {
			margin = indent
		}
		if owner >= 0 && indent > owner && indent >= margin {
			continue
		}
		kept.WriteString(line)
		owner = -1
		margin = -1
		if opensBlock(line) {
			owner = indent
		}
	}
	return kept.String()
}
