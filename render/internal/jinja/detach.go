package jinja

import "github.com/kubeplain/kubeplain/render/internal/jinja/py"

// detached returns the value that crosses a call, a filter or an include under [Dialect.CopiesLiterals].
func (s *State) detached(v Value) Value {
	switch original := v.(type) {
	case *py.List:
		if original.Literal {
			return s.Lazily(original, s.detached)
		}
	case *py.Dict:
		if original.Literal {
			return s.Lazily(original.Clone(), s.detached)
		}
	}
	return v
}

func (s *State) detachAll(args []Value, keywords []py.Keyword) {
	for i, arg := range args {
		args[i] = s.detached(arg)
	}
	for i, keyword := range keywords {
		keywords[i].Value = s.detached(keyword.Value)
	}
}
