// Package parseerror reads the errors of the YAML and JSON libraries, which have their facts only in their text.
package parseerror

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
)

// IsTooDeep reports whether a library gave up because of how deeply its input nests.
func IsTooDeep(err error) bool {
	return err != nil && strings.Contains(err.Error(), "exceeded max depth")
}

// JSONLine returns the line of the text at which encoding/json found an error.
func JSONLine(err *json.SyntaxError, text string) int {
	return 1 + strings.Count(text[:min(int(err.Offset), len(text))], "\n")
}

// parserErrors are the errors of the stage after the scanner. Their line is counted from zero, and version 3 of the
// library gives that of the enclosing map or list.
var parserErrors = []string{
	"did not find expected key", "did not find expected node content", "did not find expected '-' indicator",
	"did not find expected ',' or ']'", "did not find expected ',' or '}'", "did not find expected <document start>",
	"found undefined tag handle",
}

// quotingErrors are the starts of the errors that go on to quote the text.
var quotingErrors = []string{"invalid map key", "unsupported map key", "cannot decode"}

// YAML returns the line and the cause of an error that version 2 or 3 of the library gave for the text. The cause
// quotes no value, since that may be secret.
func YAML(err error, text string) (line int, cause error) {
	line, message := split(err)
	if slices.Contains(parserErrors, message) {
		if exact, same := split(firstErrorOfVersion2(text)); same == message {
			line = exact
		}
		line++
	}
	if anchor, found := strings.CutPrefix(message, "unknown anchor '"); found {
		// The name is left out, because it is often a password that starts with a star.
		anchor, _, _ = strings.Cut(anchor, "'")
		before, _, _ := strings.Cut(text, "*"+anchor)
		line = 1 + strings.Count(before, "\n")
		message = "a value starts with * but names no anchor"
	}
	for _, start := range quotingErrors {
		if strings.HasPrefix(message, start) {
			message = start
		}
	}
	lastLine := 1 + strings.Count(strings.TrimRight(text, "\n"), "\n")
	return min(max(line, 1), lastLine), errors.New(message) // the library leaves out the number of the first line
}

func split(err error) (line int, message string) {
	message = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "unmarshal errors:"))
	if _, err := fmt.Sscanf(message, "line %d:", &line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	message, _, _ = strings.Cut(message, "\n")
	return line, message
}

// firstErrorOfVersion2 gives io.EOF for a text without a fault.
func firstErrorOfVersion2(text string) (err error) {
	for decoder := yamlv2.NewDecoder(strings.NewReader(text)); err == nil; {
		err = decoder.Decode(&unread{})
	}
	return err
}

// unread takes a document without expanding its aliases.
type unread struct{}

func (*unread) UnmarshalYAML(func(any) error) error { return nil }
