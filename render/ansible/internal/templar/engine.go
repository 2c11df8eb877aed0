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
	"fmt"
	"io/fs"
	"math/big"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyregex"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/vault"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Config are the settings of an [Engine].
type Config struct {
	renderer.Options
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
	patterns  pyregex.Cache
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
		return rootfs.Text([]byte(text))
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

// parseData reads YAML or JSON. If the text was vault data, each of its strings and long numbers is a secret.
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
			switch secret := scalar.Value.(type) {
			case string:
				e.Secrets.Add(secret)
			case int, *big.Int:
				e.addNumber(fmt.Sprint(secret))
			case float64:
				e.addNumber(strconv.FormatFloat(secret, 'f', -1, 64))
			}
			return nil
		})
	}
	return node, err
}

// addNumber leaves out ports and the like, which would make every object that has the same one secret.
func (e *Engine) addNumber(digits string) {
	if len(digits) > len("65535") {
		e.Secrets.Add(digits)
	}
}

// ParseVars reads a variables file that was given as text.
func (e *Engine) ParseVars(file render.VarFile) (Vars, error) {
	node, err := e.parseData(file.Name, file.Text)
	if err != nil {
		return Vars{}, err
	}
	return NewRawFile(file.Name).Vars(node)
}
