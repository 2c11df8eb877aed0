package syntax

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/sync/errgroup"
)

// runSize is how much of a file one core parses at a time. HCL's list of tokens also stays small that way.
const runSize = 8 << 10

// parseBlocks parses a long file in runs of blocks, on all cores. A cut is made after a brace in the first column.
// If that was inside a block, heredoc or comment, the run before it is not valid, and the result is nil.
func parseBlocks(name, text string) *hclsyntax.Body {
	var runs []*hclsyntax.Body
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for at := hcl.InitialPos; at.Byte < len(text); {
		run, start, body := text[at.Byte:], at, &hclsyntax.Body{}
		if end := strings.Index(run[min(runSize, len(run)):], "\n}\n"); end >= 0 {
			run = run[:runSize+end+len("\n}\n")]
		} else if runs == nil {
			return nil
		}
		runs = append(runs, body)
		group.Go(func() (err error) {
			defer func() {
				if recover() != nil {
					err = errors.ErrUnsupported // the whole parse meets it again, where it can be reported
				}
			}()
			parsed, err := parseBody(name, run, start)
			if err == nil {
				*body = *parsed
			}
			return err
		})
		at.Line, at.Byte = at.Line+strings.Count(run, "\n"), at.Byte+len(run)
	}
	// Only a whole parse finds an attribute that is given twice.
	if group.Wait() != nil || runs == nil || slices.ContainsFunc(runs, func(body *hclsyntax.Body) bool { return len(body.Attributes) > 0 }) {
		return nil
	}
	whole := runs[0]
	for _, body := range runs[1:] {
		whole.Blocks, whole.SrcRange.End, whole.EndRange = append(whole.Blocks, body.Blocks...), body.SrcRange.End, body.EndRange
	}
	return whole
}

func parseBody(name, text string, start hcl.Pos) (*hclsyntax.Body, error) {
	source, err := prepare(text, name, hclsyntax.LexConfig)
	if err != nil {
		return nil, err
	}
	if body := parseIndented(source, name, start); body != nil {
		return body, nil
	}
	file, problems := hclsyntax.ParseConfig(source, name, start)
	return file.Body.(*hclsyntax.Body), FirstError(problems)
}
