// Package secret is the one policy of protected values: what counts as one, and how it is kept out of reports.
package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/render"
)

// Masked stands in messages and reports for a secret value.
const Masked = "***"

// minSecretLength keeps a secret such as "1" from blanking digits all over a message, which would also reveal it.
const minSecretLength = 4

// Set is the set of vault and sensitive values that a run has seen. It is safe for concurrent use.
// The zero value is empty, and a nil set masks nothing.
type Set struct {
	mutex    sync.Mutex
	values   map[string]bool
	replacer *strings.Replacer
}

// Add marks a value as secret, with each of its lines, their quoted spellings and its base64 form.
func (s *Set) Add(value string) {
	if s == nil || len(value) < minSecretLength {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.values == nil {
		s.values = map[string]bool{}
	}
	s.values[base64.StdEncoding.EncodeToString([]byte(value))] = true
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= minSecretLength {
			for _, spelling := range spellings(line) {
				s.values[spelling] = true
			}
		}
	}
	s.replacer = nil
}

// spellings returns a line as it is, and as it stands between the quotes of Go, JSON, Python and YAML.
func spellings(line string) []string {
	inGo := strconv.Quote(line)
	inGo = inGo[1 : len(inGo)-1]
	inJSON, _ := json.Marshal(line) // strings always encode
	inPython := strings.ReplaceAll(strings.ReplaceAll(inGo, `\"`, `"`), "'", `\'`)
	return []string{line, inGo, string(inJSON[1 : len(inJSON)-1]), inPython, strings.ReplaceAll(line, "'", "''")}
}

// Merge adds the secrets of another set, which may be nil.
func (s *Set) Merge(other *Set) {
	if s == nil || other == nil {
		return
	}
	other.mutex.Lock()
	values := maps.Clone(other.values)
	other.mutex.Unlock()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.values == nil {
		s.values = map[string]bool{}
	}
	maps.Copy(s.values, values)
	s.replacer = nil
}

// Mask replaces each secret in the text with [Masked].
func (s *Set) Mask(text string) string {
	if s == nil {
		return text
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.values) == 0 {
		return text
	}
	if s.replacer == nil {
		longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
		var pairs []string
		for _, value := range slices.SortedFunc(maps.Keys(s.values), longestFirst) {
			pairs = append(pairs, value, Masked)
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	return s.replacer.Replace(text)
}

// MaskDiagnostic masks the secrets in each text of a message, and changes no list that it shares with another.
func (s *Set) MaskDiagnostic(d *render.Diagnostic) {
	d.Message = s.Mask(d.Message)
	d.Hint = s.Mask(d.Hint)
	d.Source = s.Mask(d.Source)
	d.Notes = slices.Clone(d.Notes)
	for i := range d.Notes {
		d.Notes[i].Message = s.Mask(d.Notes[i].Message)
	}
	d.Rendered = slices.Clone(d.Rendered)
	for i := range d.Rendered {
		d.Rendered[i].Text = s.Mask(d.Rendered[i].Text)
	}
}
