package project

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
)

// CodeUsage marks a setting that cannot be used.
const CodeUsage = "usage"

// Usage returns an error about a setting.
func Usage(format string, args ...any) render.Diagnostics {
	return render.Diagnostics{*render.Errorf(render.Range{}, CodeUsage, format, args...)}
}

// Resolve checks the words that the settings hold, and returns them with an absolute Dir and absolute paths.
func (s Settings) Resolve() (Settings, render.Diagnostics) {
	dir, err := filepath.Abs(s.Dir)
	if err != nil {
		return s, Usage("%v", err)
	}
	s.Dir = dir
	s.mapPaths(func(path string) string {
		if path == StdinPath {
			return path
		}
		return Absolute(dir, path)
	})
	if !slices.Contains([]sniff.Language{"", sniff.Jinja, sniff.Terraform, sniff.Ansible, sniff.Manifests}, s.From) {
		return s, Usage("there is no kind of input %q", s.From)
	}
	for field, value := range s.fields() {
		words := strings.Fields(field.Tag.Get("enum"))
		if len(words) > 0 && !value.IsZero() && !slices.Contains(words, value.String()) {
			return s, Usage("%s must be one of %s, not %q", field.Tag.Get("yaml"), strings.Join(words, ", "), value)
		}
	}
	return s, nil
}

// fields yields each setting, those of the embedded types included.
func (s *Settings) fields() func(yield func(reflect.StructField, reflect.Value) bool) {
	return func(yield func(reflect.StructField, reflect.Value) bool) {
		settings := reflect.ValueOf(s).Elem()
		for _, field := range reflect.VisibleFields(settings.Type()) {
			if !field.Anonymous && !yield(field, settings.FieldByIndex(field.Index)) {
				return
			}
		}
	}
}

// mapPaths replaces each path, and changes no list that the settings share with their caller.
func (s *Settings) mapPaths(replace func(string) string) {
	for field, value := range s.fields() {
		if field.Tag.Get("path") == "" || value.IsZero() {
			continue
		}
		if value.Kind() == reflect.String {
			value.SetString(replace(value.String()))
			continue
		}
		paths := make([]string, value.Len())
		for i := range paths {
			paths[i] = replace(value.Index(i).String())
		}
		value.Set(reflect.ValueOf(paths))
	}
	s.VarTexts = maps.Clone(s.VarTexts)
	for name, path := range s.VarTexts {
		s.VarTexts[name] = replace(path)
	}
	s.VarFiles = slices.Clone(s.VarFiles)
	for i, file := range s.VarFiles {
		if file.Text == "" {
			s.VarFiles[i].Path = replace(file.Path)
		}
	}
}

// Paths returns every path that the settings name.
func (s Settings) Paths() []string {
	var paths []string
	s.mapPaths(func(path string) string {
		paths = append(paths, path)
		return path
	})
	return paths
}

// fallBackOn adds settings of lower precedence. In a list, theirs come first.
func (s *Settings) fallBackOn(weaker Settings) {
	fallbacks := reflect.ValueOf(weaker)
	for field, value := range s.fields() {
		fallback := fallbacks.FieldByIndex(field.Index)
		isList := value.Kind() == reflect.Slice
		switch {
		case value.IsZero() || isList && value.Len() == 0:
			value.Set(fallback)
		case isList && field.Tag.Get("merge") != "replace":
			joined := reflect.MakeSlice(value.Type(), 0, fallback.Len()+value.Len())
			value.Set(reflect.AppendSlice(reflect.AppendSlice(joined, fallback), value))
		}
	}
}

// Placeholders reports whether missing values become placeholders.
func (s *Settings) Placeholders() bool { return s.Missing == MissingPlaceholder }

// Limits returns the limits of each input.
func (s *Settings) Limits() budget.Limits {
	const maxFactor = 1 << 20 // keeps the products far from overflow
	limits := budget.DefaultLimits()
	limits.Time = min(s.TimeLimit, time.Hour)
	return limits.Times(min(max(s.LimitFactor, 1), maxFactor))
}
