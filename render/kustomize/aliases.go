package kustomize

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// checkAliases bounds what a text grows to when its aliases are expanded, which the library does without a limit.
// It reports whether the text may be handed on.
func (s *scan) checkAliases(document *rendered.Document) bool {
	if !strings.Contains(document.Text, "&") || !strings.Contains(document.Text, "*") {
		return true
	}
	s.at = document.Origin
	decoder := yaml.NewDecoder(strings.NewReader(document.Text))
	added := 0
	for {
		var root yaml.Node
		err := decoder.Decode(&root)
		if errors.Is(err, io.EOF) {
			return true
		}
		if err != nil {
			s.failInLibrary(document.Origin, err)
			return false
		}
		expand(s.budget, &root, 0, false, &added)
	}
}

// expand adds up the bytes that the copies of aliased nodes take.
func expand(b *budget.Budget, node *yaml.Node, depth int, isCopy bool, added *int) {
	const nodeSize = 160
	b.Descend(depth)
	if isCopy {
		*added += nodeSize + len(node.Value)
		if limit := b.Limits().Size; int64(*added) > limit {
			b.Exceed(budget.SizeError(limit))
		}
	}
	if node.Alias != nil {
		expand(b, node.Alias, depth+1, true, added)
	}
	for _, child := range node.Content {
		expand(b, child, depth+1, isCopy, added)
	}
}
