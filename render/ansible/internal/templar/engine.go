// Package templar is Ansible's layer over Jinja: variables whose values are templates, the two dialects, the
// search for files, vault and the call of lookups.
//
// An [Engine] is shared, and parses each file once. A [Session] is the work for one input, on one goroutine.
// A [Templar] evaluates with one [Scope] of variables.
//
// Data as it is read is raw: a string with markup is a *[Source], an inline secret an *[Encrypted]. A plain Go string
// is never a template. Raw data is shared and never changes; a templar hands out copies.
package templar

import (
	"errors"
	"io/fs"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyregex"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/vault"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// Config are the settings of an [Engine].
type Config struct {
	render.Options
	// Early chooses the dialect of ansible-core before 2.19.
	Early bool
	// Managed is the setting ansible_managed, if there is one.
	Managed string
	// TemplatePaths are searched after the folders that Ansible would search.
	TemplatePaths  []string
	VaultPasswords []string
	Filters, Tests []*jinja.Builtin
	// Lookups come from [DefineLookup]. A later one replaces an earlier one of the same name.
	Lookups []*jinja.Builtin
}

// Engine has what all renders with the same settings share. It is safe for concurrent use.
type Engine struct {
	Config
	// Patterns are the regular expressions that templates have used.
	Patterns pyregex.Cache

	environment jinja.Environment
	lookups     jinja.Table
	functions   jinja.Table

	texts     Cache[string, string]
	nodes     Cache[string, *pyyaml.Node]
	variables Cache[string, Vars]
	templates Cache[templateKey, *parsed]
	secrets   Cache[string, string]
	modes     Cache[string, fs.FileMode]
	named     Cache[namedVars, []string]
}

// NewEngine returns an engine. It reads nothing yet.
func NewEngine(config Config) *Engine {
	prefixes := []string{"ansible.builtin.", "ansible.legacy."}
	return &Engine{
		Config: config,
		environment: jinja.Environment{
			Dialect:      language(config.Early),
			Filters:      jinja.NewTable("filter", prefixes, jinja.Filters(), config.Filters),
			Tests:        jinja.NewTable("test", prefixes, jinja.Tests(), config.Tests),
			Placeholders: config.Placeholders,
		},
		lookups:   jinja.NewTable("lookup", prefixes, config.Lookups),
		functions: jinja.NewTable("function", nil, functions()),
	}
}

// Tables returns all that templates can call.
func (e *Engine) Tables() []jinja.Table {
	return []jinja.Table{
		e.environment.Filters, e.environment.Tests, e.lookups, jinja.NewTable("function", nil, jinja.Functions(), functions()),
	}
}

// Cache computes the value of each key once. It is safe for concurrent use.
type Cache[K comparable, V any] struct{ entries sync.Map }

// Get returns the value of a key, computed by this call or by an earlier one.
func (c *Cache[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	entry, ok := c.entries.Load(key)
	if !ok {
		entry, _ = c.entries.LoadOrStore(key, sync.OnceValues(compute))
	}
	return entry.(func() (V, error))()
}

// Mode returns the mode of a file or folder. It asks the disk only once.
func (e *Engine) Mode(path string) (fs.FileMode, error) {
	return e.modes.Get(path, func() (fs.FileMode, error) {
		info, err := e.Files.Stat(path)
		if err != nil {
			return 0, err
		}
		return info.Mode(), nil
	})
}

// readText returns a source file, decrypted if it is vault data.
func (e *Engine) readText(path string) (string, error) {
	return e.texts.Get(path, func() (string, error) {
		text, err := e.Files.ReadText(path)
		if err != nil || !vault.IsEncrypted(text) {
			return text, err
		}
		if text, err = e.decrypt(text, render.Range{File: e.Files.Name(path)}); err != nil {
			return "", err
		}
		return render.Text([]byte(text))
	})
}

// decrypt opens vault data, and registers what it held as secret.
func (e *Engine) decrypt(data string, at render.Range) (string, error) {
	text, err := e.secrets.Get(data, func() (string, error) {
		passwords := make([]string, len(e.VaultPasswords))
		for i, password := range e.VaultPasswords {
			passwords[i] = strings.TrimSpace(password)
		}
		text, err := vault.Decrypt(data, passwords)
		e.Secrets.Add(text)
		return text, err
	})
	if err == nil {
		return text, nil
	}
	failure := render.Errorf(at, CodeVault, "%v", err)
	if errors.Is(err, vault.ErrPassword) {
		failure.Hint = "give the password with --vault-password-file"
	}
	return "", failure
}

// CodeVault is the code of the error for vault data that cannot be opened.
const CodeVault = "vault"

// parseData reads YAML or JSON. If the text was vault data, each of its strings is a secret.
func (e *Engine) parseData(name, text string) (*pyyaml.Node, error) {
	if !vault.IsEncrypted(text) {
		return pyyaml.ReadOne(name, text)
	}
	text, err := e.decrypt(text, render.Range{File: name})
	if err != nil {
		return nil, err
	}
	node, err := pyyaml.ReadOne(name, text)
	if err == nil {
		node.Data(func(scalar *pyyaml.Node, _ bool) py.Value {
			if secret, ok := scalar.Value.(string); ok {
				e.Secrets.Add(secret)
			}
			return nil
		})
	}
	return node, err
}

// ParseVars reads a variables file that was given as text.
func (e *Engine) ParseVars(file render.VarFile) (Vars, error) {
	node, err := e.parseData(file.Name, file.Text)
	if err != nil {
		return Vars{}, err
	}
	return NewVars(file.Name, node)
}

// NewVars returns the variables of a mapping, or none for a null.
func NewVars(file string, node *pyyaml.Node) (Vars, error) {
	switch raw := Raw(file, node).(type) {
	case nil:
		return Vars{&py.Dict{}}, nil
	case *py.Dict:
		return Vars{raw}, nil
	}
	return Vars{}, render.Errorf(render.Range{File: file, Line: node.Line}, render.CodeSyntax, "variables must be a dictionary of names and values")
}

// Raw returns a node of the named file as raw data.
func Raw(file string, node *pyyaml.Node) py.Value {
	return node.Data(func(scalar *pyyaml.Node, unsafe bool) py.Value {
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
	})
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
func (*Encrypted) Repr(*py.Runtime) string { return render.Masked }

// Computed is raw data that a function gives when it is used.
type Computed func(*Templar) py.Value
