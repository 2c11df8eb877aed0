package lookups

import (
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/pyregex"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func tableLookups() []*jinja.Builtin {
	return []*jinja.Builtin{
		templar.DefineLookup("csvfile", "*keys, file?, delimiter?, col?, keycol?, default?",
			"A cell of the row that has the key.", keyed(csvCell)),
		templar.DefineLookup("ini", "*keys, file?, section?, type?, re?, default?",
			"Values of an INI or properties file.", keyed(iniValues)),
	}
}

// keyed makes a lookup whose terms are keys, each perhaps with options after it: "user section=db file=a.ini".
func keyed(
	search func(t *templar.Templar, key string, options *py.Args) []value,
) func(*templar.Templar, *call) []value {
	return func(t *templar.Templar, c *call) (results []value) {
		for _, term := range c.Rest {
			pairs, key, err := templar.ParsePairs(py.AsText(term))
			py.Check(err)
			results = append(results, search(t, key, &py.Args{Keywords: append(pairs, c.Keywords...)})...)
		}
		return results
	}
}

func readTable(t *templar.Templar, options *py.Args, defaultFile string) string {
	text := t.Decode(py.Bytes(py.AsText(t.Reveal(read(t, py.AsText(options.Option("file", defaultFile)))))),
		py.AsText(options.Option("encoding", "utf-8")))
	return text
}

func orNothing(v value) []value {
	if v == nil {
		return nil
	}
	return []value{v}
}

func csvCell(t *templar.Templar, key string, options *py.Args) []value {
	text := readTable(t, options, "ansible.csv")
	delimiter := []rune(strings.Replace(py.AsText(options.Option("delimiter", "TAB")), "TAB", "\t", 1))
	if len(delimiter) != 1 {
		py.Fail("the delimiter must be one character, or TAB")
	}
	for row := range csvRows(text, delimiter[0]) {
		cell := func(column value) value {
			text, ok := t.Item(py.ListOf(row), py.ToInt(column))
			if !ok {
				py.Fail("a row of the file has no column %v", column)
			}
			return text
		}
		if cell(options.Option("keycol", 0)) == key {
			return []value{cell(options.Option("col", 1))}
		}
	}
	return orNothing(options.Option("default", nil))
}

func iniValues(t *templar.Templar, key string, options *py.Args) (values []value) {
	key = strings.TrimSpace(key)
	text := readTable(t, options, "ansible.ini")
	section := py.AsText(options.Option("section", "global"))
	if options.Option("type", "ini") == "properties" {
		text = "[properties]\n" + text
		section = "properties"
	}
	file := iniFile{
		Templar:   t,
		keepsCase: flag(options.Option("case_sensitive", false)),
		sections:  map[string]*py.Dict{"DEFAULT": {}},
	}
	file.parse(text, flag(options.Option("allow_no_value", options.Option("allow_none", false))))
	if file.sections[section] == nil {
		py.Fail("the file has no section %s", section)
	}
	entries := file.sections["DEFAULT"].Clone()
	entries.Update(file.sections[section])
	expand := func(v value) value {
		if text, ok := v.(string); ok && flag(options.Option("interpolation", true)) {
			return file.interpolate(text, entries)
		}
		return v
	}
	if flag(options.Option("re", false)) {
		re := t.Patterns.Compile(t.Runtime, pyregex.Pattern{Text: key, Anchor: pyregex.AtStart})
		for name, v := range entries.All() {
			if _, matches := re.Search(t.Runtime, py.AsText(name)); matches {
				values = append(values, expand(v))
			}
		}
		return values
	}
	if v, ok := entries.Get(file.name(key)); ok {
		return orNothing(expand(v))
	}
	return orNothing(options.Option("default", ""))
}

// iniFile is what Python's configparser makes of a text.
type iniFile struct {
	*templar.Templar
	keepsCase bool
	sections  map[string]*py.Dict
}

func (f *iniFile) name(key string) string {
	key = py.TrimSpace(key)
	if !f.keepsCase {
		return py.Lower(key)
	}
	return key
}

func (f *iniFile) parse(text string, bareKeys bool) {
	var section *py.Dict
	key := ""
	keyIndent := 0
	blanks := 0
	for _, line := range f.SplitLines(text, false) {
		content := py.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeftFunc(line, py.IsSpace))
		at := strings.IndexAny(content, "=:")
		switch {
		case content == "":
			blanks++
			continue
		case content[0] == '#' || content[0] == ';':
			continue
		case key != "" && indent > keyIndent:
			before, _ := section.Get(key)
			section.Set(key, f.Binary("+", before, strings.Repeat("\n", blanks+1)+content))
		case content[0] == '[' && strings.Contains(content, "]"):
			title := content[1:strings.LastIndexByte(content, ']')]
			if f.sections[title] == nil {
				f.sections[title] = &py.Dict{}
			}
			section = f.sections[title]
			key = ""
		case section == nil || at == 0 || at < 0 && !bareKeys:
			py.Fail("the file has a line that is neither a section nor a key in one")
		case at < 0:
			section.Set(f.name(content), nil)
			key = ""
		default:
			key = f.name(content[:at])
			keyIndent = indent
			if section.Has(key) {
				py.Fail("the file has the key %s twice in one section", key)
			}
			section.Set(key, py.TrimSpace(content[at+1:]))
		}
		blanks = 0
	}
}

// interpolate puts in the values that a text names as %(key)s.
func (f *iniFile) interpolate(text string, entries *py.Dict) string {
	f.Enter()
	var out []byte
	for text != "" {
		literal, rest, found := strings.Cut(text, "%")
		out = f.Grow(out, literal)
		text = rest
		name, after, closed := strings.Cut(rest, ")s")
		other, known := entries.Get(f.name(strings.TrimPrefix(name, "(")))
		switch {
		case !found:
		case strings.HasPrefix(rest, "%"):
			out = append(out, '%')
			text = rest[1:]
		case closed && known && rest[0] == '(':
			out = f.Grow(out, f.interpolate(py.AsText(other), entries))
			text = after
		default:
			py.Fail("a %% in a value must be doubled or name a key; or pass interpolation=false")
		}
	}
	f.Leave()
	return string(out)
}
