package load

import (
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/lazy"
)

// This file finds what the files of a source that is not rendered reach outside its folder.

// pathInSettings finds the written end of a path, after any expression.
var pathInSettings = lazy.Regexp(`["}]([\w./-]+\.(?:hcl|tfvars|ya?ml|json))"`)

// upwardPath finds a path that leads out of a folder.
var upwardPath = lazy.Regexp(`(\.\./)+[\w.-][\w./-]*`)

// addSettingsAbove adds the files that a Terragrunt unit may include.
func (t *fileTexts) addSettingsAbove(dir string) {
	for above := filepath.Dir(dir); above != filepath.Dir(above); above = filepath.Dir(above) {
		entries, _ := t.files.ReadDir(above) // the folders above the root have nothing to read
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".hcl") {
				t.add(filepath.Join(above, entry.Name()))
			}
		}
	}
}

// addAllNamed adds what the files name, and what those name.
func (t *fileTexts) addAllNamed(b *budget.Budget) {
	for done := 0; done < len(t.paths); { // the list grows
		b.Step()
		t.addNamedBy(t.paths[done])
		done++
	}
}

// addNamedBy adds the local modules that a file calls, the files that it reaches with .., and those that Terragrunt's
// settings name.
func (t *fileTexts) addNamedBy(path string) {
	text, _ := t.files.ReadText(path) // what cannot be read names nothing
	switch {
	case sniff.IsTerragruntName(filepath.Base(path)):
		t.addSettingsAbove(filepath.Dir(path))
		t.addNamedBySettings(text)
	case filepath.Ext(path) == ".hcl":
		t.addNamedBySettings(text)
	case sniff.ByName(path) == sniff.Terraform:
		for _, source := range sniff.ModuleSources(text) {
			if strings.HasPrefix(source, ".") {
				t.addFolder(filepath.Join(filepath.Dir(path), source), 0)
			}
		}
		t.addUpwardPaths(filepath.Dir(path), text)
	}
}

func (t *fileTexts) addUpwardPaths(dir, text string) {
	for _, relative := range upwardPath().FindAllString(text, -1) {
		path := filepath.Join(dir, relative)
		if !project.Under(dir, path) { // a folder around it has every other source too
			first := len(t.paths)
			t.add(path)
			t.addFolder(path, 0)
			for _, added := range t.paths[first:] {
				t.mayHoldSecrets[added] = true
			}
		}
	}
}

func (t *fileTexts) addNamedBySettings(text string) {
	for _, source := range sniff.UnitSources(text) {
		t.addFolder(t.nearest(source[strings.LastIndexByte(source, '}')+1:]), 0)
	}
	for _, match := range pathInSettings().FindAllStringSubmatch(text, -1) {
		t.add(t.nearest(match[1]))
	}
}

// nearest returns what the end of a path names from the unit's folder or the nearest above it. Where an expression
// starts is not known.
func (t *fileTexts) nearest(end string) string {
	for dir := t.base; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, end)
		if _, err := t.files.Stat(path); err == nil {
			return path
		}
	}
	return filepath.Join(t.base, end)
}
