package templar

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// RawFile turns the nodes of one file into raw data. A node that aliases repeat is converted once, and shared.
type RawFile struct {
	name string
	Raw  func(*pyyaml.Node) py.Value
}

// Vars returns the variables of a mapping, or none for a null.
func (f RawFile) Vars(node *pyyaml.Node) (Vars, error) {
	switch raw := f.Raw(node).(type) {
	case nil:
		return Vars{Dict: &py.Dict{}}, nil
	case *py.Dict:
		if node.Protected {
			raw = py.AsDict(ProtectRaw(raw))
			raw.KeyMarks = 0 // the sources spell out the names of variables
		}
		return Vars{Dict: raw}, nil
	}
	return Vars{}, render.Errorf(render.Range{File: f.name, Line: node.Line}, render.CodeSyntax,
		"variables must be a dictionary of names and values")
}

// NewRawFile returns the converter for the named file. It belongs to one goroutine.
func NewRawFile(file string) RawFile {
	return RawFile{file, pyyaml.Converter(func(scalar *pyyaml.Node, unsafe bool) py.Value {
		text, isText := scalar.Value.(string)
		at := render.Range{File: file, Line: scalar.Line, Column: scalar.Column}
		switch {
		case scalar.Vault:
			return &Encrypted{text, at}
		case scalar.Unsafe && pyyaml.Plain(text) != text:
			return Computed(func(t *Templar) py.Value { return t.unsafeScalar(text) })
		case !isText || unsafe:
			return scalar.Value
		case scalar.Block:
			at.Line++
		}
		raw := RawText(text, at)
		if source, ok := raw.(*Source); ok {
			source.Folded = !scalar.Block
		}
		return raw
	})}
}

// RawText returns a text as raw data: a *[Source] if it has markup, else the string.
func RawText(text string, at render.Range) py.Value {
	if settings := DefaultSettings(); settings.HasMarkup(text) || strings.HasPrefix(text, headerPrefix) {
		return NewSource(text, at)
	}
	return text
}

// Source is a text in raw data that is a template or an expression.
type Source struct {
	syntax.Source
	parsed Cache[sourceKey, *parsed]
}

// NewSource returns a text that stands at one place.
func NewSource(text string, at render.Range) *Source {
	at.Column = max(at.Column, 1)
	return &Source{Source: syntax.Source{Text: text, At: at, Folded: true}}
}

// TypeName implements [py.Object].
func (*Source) TypeName() string { return "template" }

// Repr implements [py.Object].
func (s *Source) Repr(*py.Runtime) string { return py.Quote(s.Text) }

// Encrypted is a !vault value in raw data.
type Encrypted struct {
	data string
	at   render.Range
}

// TypeName implements [py.Object].
func (*Encrypted) TypeName() string { return "vault" }

// Repr implements [py.Object].
func (*Encrypted) Repr(*py.Runtime) string { return secret.Masked }

// Computed is raw data that a function gives when it is used.
type Computed func(*Templar) py.Value
