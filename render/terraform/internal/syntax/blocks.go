package syntax

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/internal/parallel"
	"github.com/kubeplain/kubeplain/render/terraform/internal/limit"
)

const (
	// blockEnd is how a block at the top of a formatted file ends.
	blockEnd = "\n}\n"
	// sectionBytes is small, since the lexer copies its list of tokens each time that it grows.
	sectionBytes = 1 << 10
)

// parseByBlocks parses a long file in sections, which spares the guard from lexing it first. It returns nil unless
// there are several, and each is a run of whole blocks, which a cut inside a block, heredoc or comment never leaves.
func parseByBlocks(name, text string) *hclsyntax.Body {
	sections := sectionsOf(name, text)
	if len(sections) < 2 {
		return nil
	}
	bodies := make([]*hclsyntax.Body, len(sections))
	parallel.Each(len(sections), func(i int) bool {
		at := sections[i]
		file, problems := hclsyntax.ParseConfig([]byte(text[at.Start.Byte:at.End.Byte]), name, at.Start)
		if body := file.Body.(*hclsyntax.Body); !problems.HasErrors() && len(body.Attributes) == 0 {
			bodies[i] = body
		}
		return bodies[i] != nil
	})
	whole := &hclsyntax.Body{
		Attributes: hclsyntax.Attributes{},
		SrcRange:   hcl.RangeBetween(sections[0], sections[len(sections)-1]),
	}
	for _, body := range bodies {
		if body == nil {
			return nil
		}
		whole.Blocks = append(whole.Blocks, body.Blocks...)
	}
	return whole
}

// sectionsOf cuts a text where blocks seem to end. It returns nil if the sections could still overwhelm the parser.
func sectionsOf(name, text string) []hcl.Range {
	var sections []hcl.Range
	copied := 0
	for start := hcl.InitialPos; start.Byte < len(text); start = sections[len(sections)-1].End {
		section := firstSection(text[start.Byte:])
		copied += mostCopied(section)
		if mayNestDeeply(section) || copied > limit.Copied || strings.HasPrefix(section, byteOrderMark) {
			return nil
		}
		end := hcl.Pos{Line: start.Line + strings.Count(section, "\n"), Column: 1, Byte: start.Byte + len(section)}
		sections = append(sections, hcl.Range{Filename: name, Start: start, End: end})
	}
	return sections
}

// firstSection goes on past a closing brace that no keyword or comment follows, such as one of JSON in a heredoc.
func firstSection(text string) string {
	for rest := text[min(sectionBytes, len(text)):]; rest != ""; {
		_, rest, _ = strings.Cut(rest, blockEnd)
		next := strings.TrimLeft(rest, "\n")
		if next != "" && (next[0] == '#' || next[0] >= 'a' && next[0] <= 'z') {
			return text[:len(text)-len(rest)]
		}
	}
	return text
}
