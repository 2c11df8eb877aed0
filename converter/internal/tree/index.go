// Package tree lays objects out as a folder of plain files that kustomize can build, and brings a folder on disk to
// that state without losing anything that a person wrote. An index in the folder records which files are its own.
package tree

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
)

// IndexName is the name of the index in a converted folder.
const IndexName = ".kubeplain-index.json"

const indexVersion = 1

// Layout says how objects are spread over files.
type Layout string

// The layouts.
const (
	PerObject Layout = "object"
	PerSource Layout = "source"
)

// SecretPolicy says what becomes of Secrets that have values.
type SecretPolicy string

// The policies.
const (
	WriteSecrets SecretPolicy = "write"
	OmitSecrets  SecretPolicy = "omit"
)

// Settings are the choices that a folder remembers, so that a later run which names none does not undo them.
type Settings struct {
	Layout  Layout       `json:"layout"`
	Secrets SecretPolicy `json:"secrets"`
}

// Check finds a setting that does not exist.
func (s Settings) Check() error {
	if s.Layout != PerObject && s.Layout != PerSource {
		return fmt.Errorf("there is no layout %q", s.Layout)
	}
	if s.Secrets != WriteSecrets && s.Secrets != OmitSecrets {
		return fmt.Errorf("there is no way %q to deal with Secrets", s.Secrets)
	}
	return nil
}

// Index lists the files that an earlier run wrote.
type Index struct {
	Version int `json:"version"`
	Settings
	// Home is the folder that the names of sources start from, relative to the converted folder.
	Home  string  `json:"home,omitempty"`
	Files []*File `json:"files"`
}

// File is a file of a converted folder.
type File struct {
	// Path is relative to the folder, with slashes.
	Path string `json:"path"`
	// Source is empty for a kustomization.
	Source string `json:"source,omitempty"`
	Digest string `json:"sha256"`
	// Replaces is the digest of the earlier content while a run is under way, so that one that is killed leaves
	// nothing that looks edited.
	Replaces string `json:"replaces,omitempty"`
	// Objects identifies the file's objects as kustomize does.
	Objects []string `json:"objects,omitempty"`
	// Private files hold secret values, and only their owner may read them.
	Private bool `json:"private,omitempty"`
	// Unlisted says why kustomize could not take the file.
	Unlisted string `json:"unlisted,omitempty"`

	// content is nil for a file that stays as it is.
	content []byte
	rank    int
}

// ReadIndex returns the index of a folder. That of a folder which has none is empty, with the default settings.
func ReadIndex(dir string) (*Index, error) {
	index := &Index{Version: indexVersion, Settings: Settings{PerObject, WriteSecrets}}
	root, err := os.OpenRoot(dir)
	var data []byte
	if err == nil {
		defer root.Close()
		data, err = readRegular(root, IndexName)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return index, nil
	}
	if err != nil {
		return nil, err
	}
	text, err := rootfs.Text(data)
	if err == nil {
		err = json.Unmarshal([]byte(text), index)
	}
	at := render.Range{File: filepath.ToSlash(filepath.Join(dir, IndexName))}
	if index.Version > indexVersion {
		return nil, render.Errorf(at, render.CodeFile, "the index has version %d, and this release reads up to %d", index.Version, indexVersion).
			WithHint("upgrade kubeplain")
	}
	if err = errors.Join(err, index.check()); err != nil {
		return nil, render.Errorf(at, render.CodeFile, "the index is damaged: %v", err).
			WithHint("restore it from version control, or delete it; without it no stale file is removed, and a file that differs needs --force")
	}
	return index, nil
}

// check keeps an index that came with a stranger's repository from naming files that no run could have written.
func (index *Index) check() error {
	for _, file := range index.Files {
		if file == nil {
			return errors.New("an entry is null")
		}
		ours := strings.HasSuffix(file.Path, yamlExtension) || strings.HasSuffix(file.Path, removedExtension)
		if !ours || !fs.ValidPath(file.Path) || strings.Contains("/"+file.Path, "/.") || strings.Contains(file.Path, `\`) {
			return fmt.Errorf("it lists %q", file.Path)
		}
	}
	return index.Check()
}

func (index *Index) text() []byte {
	data, _ := json.MarshalIndent(index, "", "  ") // strings and booleans cannot fail
	return append(data, '\n')
}

// digest ignores the kind of line end, which git may change in a checkout.
func digest(content []byte) string {
	sum := sha256.Sum256(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
	return hex.EncodeToString(sum[:])
}

var errIrregular = errors.New("it is not a regular file")

func readRegular(root *os.Root, name string) ([]byte, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errIrregular}
	}
	return root.ReadFile(name)
}
