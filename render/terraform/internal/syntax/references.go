package syntax

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// References returns the references to names that no for expression binds. HCL's own search goes through all
// enclosing loops for each.
func References(x hclsyntax.Node) []hcl.Traversal {
	finder := referenceFinder{bound: map[string]int{}}
	_ = hclsyntax.Walk(x, &finder) // the finder reports nothing
	return finder.free
}

// IsIdentifier reports whether a name may follow a dot in a reference. HCL starts its lexer to tell, which the
// usual names are spared.
func IsIdentifier(name string) bool {
	isUnusual := func(char rune) bool { return char != '_' && (char < 'a' || char > 'z') }
	return name != "" && !strings.ContainsFunc(name, isUnusual) || hclsyntax.ValidIdentifier(name)
}

type referenceFinder struct {
	bound map[string]int
	free  []hcl.Traversal
}

func (f *referenceFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if reference, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && f.bound[reference.Traversal.RootName()] == 0 {
		f.free = append(f.free, reference.Traversal)
	}
	f.bind(node, 1)
	return nil
}

func (f *referenceFinder) Exit(node hclsyntax.Node) hcl.Diagnostics {
	f.bind(node, -1)
	return nil
}

func (f *referenceFinder) bind(node hclsyntax.Node, change int) {
	if scope, ok := node.(hclsyntax.ChildScope); ok {
		for name := range scope.LocalNames {
			f.bound[name] += change
		}
	}
}
