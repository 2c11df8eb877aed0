package py

import (
	"slices"
	"strings"
)

// Signature lists the parameters of a function.
type Signature struct {
	names    []string
	required int
	variadic bool
	keywords bool
}

// NewSignature reads parameters such as "old, new, count?, *items, **options": a name with ? may be left out.
func NewSignature(parameters string) Signature {
	var s Signature
	for name := range strings.SplitSeq(parameters, ", ") {
		short, optional := strings.CutSuffix(name, "?")
		switch {
		case strings.HasPrefix(name, "**"):
			s.keywords = true
		case strings.HasPrefix(name, "*"):
			s.variadic = true
		case name != "":
			s.names = append(s.names, short)
			if !optional {
				s.required++
			}
		}
	}
	return s
}

// absent fills the place of an argument that was left out before one that was given.
type absent struct{}

// Args are the arguments of a call, by position in the signature. They are valid only during the call.
type Args struct {
	values []Value
	// Rest are the positional arguments beyond the named ones.
	Rest []Value
	// Keywords are the keyword arguments that the signature does not name.
	Keywords []Keyword
}

// Bind matches arguments to the parameters of the named function.
func (s *Signature) Bind(function string, values []Value, keywords []Keyword) (args Args) {
	args.values = values
	if len(values) > len(s.names) {
		if !s.variadic {
			Fail("%s takes at most %d arguments, but was given %d", function, len(s.names), len(values))
		}
		args.values = values[:len(s.names)]
		args.Rest = values[len(s.names):]
	}
	if len(keywords) > 0 {
		args.values = append(make([]Value, 0, len(s.names)), args.values...)
	}
	for _, keyword := range keywords {
		switch i := slices.Index(s.names, keyword.Name); {
		case i < 0 && s.keywords:
			args.Keywords = append(args.Keywords, keyword)
		case i < 0:
			Fail("%s has no parameter %s", function, keyword.Name)
		case args.Has(i):
			Fail("%s was given two values for %s", function, keyword.Name)
		default:
			for len(args.values) <= i {
				args.values = append(args.values, absent{})
			}
			args.values[i] = keyword.Value
		}
	}
	for i := range s.required {
		if !args.Has(i) {
			Fail("%s needs the argument %s", function, s.names[i])
		}
	}
	return args
}

// Has reports whether an argument was given.
func (a *Args) Has(i int) bool { return i < len(a.values) && !Is[absent](a.values[i]) }

// Arg returns an argument, or None.
func (a *Args) Arg(i int) Value { return a.Or(i, nil) }

// Or returns an argument, or its default.
func (a *Args) Or(i int, otherwise Value) Value {
	if a.Has(i) {
		return a.values[i]
	}
	return otherwise
}

// Flag returns the truth of an argument that is false by default.
func (a *Args) Flag(i int) bool { return Truth(a.Arg(i)) }

// Option returns one of the Keywords, or its default.
func (a *Args) Option(name string, otherwise Value) Value {
	for _, keyword := range a.Keywords {
		if keyword.Name == name {
			return keyword.Value
		}
	}
	return otherwise
}

// Given returns the named arguments, to pass them on to a function with the same parameters.
func (a *Args) Given() []Value { return a.values }
