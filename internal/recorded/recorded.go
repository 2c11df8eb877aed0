// Package recorded reads and writes the test cases whose answers come from the real tools. Only tests use it:
// those of the command run the cases, and those here record them again. docs/testing.md has the format.
package recorded

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"
)

// Case is one run of kubeplain, with its answer.
type Case struct {
	Name string `json:"-"`
	Note string `json:"note"`
	// By names the source of the answer, where it is not the suite's usual one.
	By    string            `json:"by"`
	Args  []string          `json:"args"`
	Env   map[string]string `json:"env"`
	Links map[string]string `json:"links"`
	Files map[string]string `json:"-"`
	// Tools are programs that kubeplain runs. Unless they are on PATH, the case is skipped.
	Tools []string `json:"tools"`
	// EquivalentArgs and EquivalentFiles are what to give the real tool, if it cannot take the case as it is.
	EquivalentArgs  []string          `json:"equivalentArgs"`
	EquivalentFiles map[string]string `json:"-"`

	// Exit has the allowed exit statuses.
	Exit []int `json:"exit"`
	// Mentions must be in the output, and Never must not.
	Mentions []string `json:"mentions"`
	Never    []string `json:"never"`
	// Stdout, unless nil, is the exact output.
	Stdout *string `json:"-"`
	// Objects, unless nil, has the items of the JSON output in any order, one a line.
	Objects *string `json:"-"`
	// Releases, unless nil, has what Flux would install for those items, one release a line.
	Releases *string `json:"-"`
}

// Topic is a file of cases.
type Topic struct {
	Cases   []*Case
	path    string
	archive *txtar.Archive
}

// The endings of a section's name that mark content which an archive cannot hold as it is.
const (
	unended = " (no final newline)"
	quoted  = " (quoted)"
)

// Read reads a file of cases.
func Read(path string) (*Topic, error) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		return nil, err
	}
	topic := &Topic{path: path, archive: archive}
	var c *Case
	for _, section := range archive.Files {
		name, text, err := decode(section)
		if err == nil && !strings.ContainsAny(name, " /") {
			c = &Case{Name: name, Exit: []int{0}, Files: map[string]string{}, EquivalentFiles: map[string]string{}}
			topic.Cases = append(topic.Cases, c)
			err = yaml.UnmarshalStrict([]byte(text), c)
		} else if err == nil {
			err = c.add(name, text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, section.Name, err)
		}
	}
	return topic, nil
}

func (c *Case) add(section, text string) error {
	if c == nil {
		return errors.New("it stands before the first case")
	}
	switch part, file, isFile := strings.Cut(section, "/"); {
	case isFile && part == c.Name:
		c.Files[file] = text
	case isFile && part == c.Name+" equivalent":
		c.EquivalentFiles[file] = text
	case section == c.Name+" stdout":
		c.Stdout = &text
	case section == c.Name+" objects":
		c.Objects = &text
	case section == c.Name+" releases":
		c.Releases = &text
	default:
		return fmt.Errorf("it is no part of the case %s", c.Name)
	}
	return nil
}

func decode(section txtar.File) (name, text string, err error) {
	if name, ok := strings.CutSuffix(section.Name, quoted); ok {
		err = json.Unmarshal(section.Data, &text)
		return name, text, err
	}
	if name, ok := strings.CutSuffix(section.Name, unended); ok {
		return name, strings.TrimSuffix(string(section.Data), "\n"), nil
	}
	return section.Name, string(section.Data), nil
}

func encode(name, text string) txtar.File {
	hidden := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) }
	switch {
	case strings.ContainsFunc(text, hidden) || strings.Contains("\n"+text, "\n-- "):
		data, _ := json.Marshal(text) // a string cannot fail
		return txtar.File{Name: name + quoted, Data: append(data, '\n')}
	case text != "" && !strings.HasSuffix(text, "\n"):
		return txtar.File{Name: name + unended, Data: []byte(text + "\n")}
	}
	return txtar.File{Name: name, Data: []byte(text)}
}

// LayOut writes files and links into a folder.
func LayOut(dir string, files, links map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// Canonical returns JSON objects as lines in which equal values have equal text, sorted.
func Canonical(objects []json.RawMessage) (string, error) {
	lines := make([]string, len(objects))
	for i, object := range objects {
		var value any
		decoder := json.NewDecoder(bytes.NewReader(object))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			return "", err
		}
		line, err := json.Marshal(withPlainNumbers(value))
		if err != nil {
			return "", err
		}
		lines[i] = string(line) + "\n"
	}
	slices.Sort(lines)
	return strings.Join(lines, ""), nil
}

// withPlainNumbers spells 1.0 as 1, and keeps large integers exact.
func withPlainNumbers(value any) any {
	switch value := value.(type) {
	case json.Number:
		if number, err := value.Float64(); err == nil && strings.ContainsAny(string(value), ".eE") {
			return json.Number(strconv.FormatFloat(number, 'f', -1, 64))
		}
	case []any:
		for i := range value {
			value[i] = withPlainNumbers(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = withPlainNumbers(value[key])
		}
	}
	return value
}

// WantedObjects returns [Case.Objects] as [Canonical] does.
func (c *Case) WantedObjects() (string, error) {
	return Canonical(jsonLines(*c.Objects))
}

func jsonLines(text string) (values []json.RawMessage) {
	for line := range strings.Lines(text) {
		values = append(values, json.RawMessage(line))
	}
	return values
}
