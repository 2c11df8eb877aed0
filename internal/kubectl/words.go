package kubectl

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// The characters that a backslash escapes. Outside quotes it escapes all.
const (
	inDoubleQuotes = "$`\"\\\n"
	inHereDocument = "$`\\\n"
	outsideQuotes  = ""
)

var (
	// pattern finds what the shell would match against files. In `*=image` it finds nothing, as no file is so named.
	pattern = lazy.Regexp(`^[^=]*[*?[][^=]*$`)
	braces  = lazy.Regexp(`\{.*(,|\.\.).*\}`)
	field   = lazy.Regexp(`[^ \t\n]+`)
)

// words expands the words of a command.
func (s *shell) words(written []*syntax.Word) []Word {
	var words []Word
	for _, word := range written {
		s.Budget.Step()
		if parameter, ok := word.Parts[0].(*syntax.ParamExp); ok && len(word.Parts) == 1 {
			words = append(words, s.fields(s.parameter(parameter))...)
			continue
		}
		var unquoted strings.Builder
		for _, part := range word.Parts {
			switch part := part.(type) {
			case *syntax.Lit:
				unquoted.WriteString(part.Value)
			case *syntax.ParamExp:
				if strings.ContainsAny(s.parameter(part).Text, " \t\n*?[") {
					giveUp("it splits a variable within a word")
				}
			}
		}
		checkLiteral(unquoted.String())
		words = append(words, s.text(word))
	}
	return words
}

func checkLiteral(unquoted string) {
	if pattern().MatchString(unquoted) && unquoted != "[" || braces().MatchString(unquoted) {
		giveUp("it has a pattern that the shell expands")
	}
}

func (s *shell) fields(value Word) []Word {
	var words []Word
	indexed := rendered.Index(value)
	for _, at := range field().FindAllStringIndex(value.Text, -1) {
		s.Budget.Step()
		checkLiteral(value.Text[at[0]:at[1]])
		var word rendered.Builder
		word.Add(indexed, at[0], at[1])
		words = append(words, word.Document())
	}
	return words
}

// text expands a word, which may be nil, without splitting it.
func (s *shell) text(word *syntax.Word) Word {
	var text rendered.Builder
	if word != nil {
		s.expand(&text, word.Parts, outsideQuotes)
	}
	return text.Document()
}

func (s *shell) expand(to *rendered.Builder, parts []syntax.WordPart, escaped string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			unescape(to, s.literal(int(part.Pos().Offset()), part.Value), escaped)
		case *syntax.SglQuoted:
			checkQuotes(part.Dollar)
			to.AddAll(s.literal(int(part.Pos().Offset())+1, part.Value))
		case *syntax.DblQuoted:
			checkQuotes(part.Dollar)
			s.expand(to, part.Parts, inDoubleQuotes)
		case *syntax.ParamExp:
			value := s.parameter(part)
			s.Budget.Reserve(len(value.Text))
			to.AddAll(value)
		default:
			giveUp("it has a substitution that only a shell could make")
		}
	}
}

func checkQuotes(hasDollar bool) {
	if hasDollar {
		giveUp("it has quotes that differ between shells")
	}
}

// literal finds a text of the parser's in the source, for its marks and lines. The parser leaves out escaped line
// breaks.
func (s *shell) literal(offset int, value string) Word {
	var found rendered.Builder
	source := s.source.Text
	start := min(offset, len(source))
	end := start
	for value != "" {
		switch {
		case strings.HasPrefix(source[end:], "\\\n") && !strings.HasPrefix(value, "\\\n"):
			found.Add(s.source, start, end)
			end += len("\\\n")
			start = end
		case end < len(source) && source[end] == value[0]:
			end++
			value = value[1:]
		default:
			giveUp("it is not plain shell")
		}
	}
	found.Add(s.source, start, end)
	return found.Document()
}

func unescape(to *rendered.Builder, literal Word, escaped string) {
	indexed := rendered.Index(literal)
	text := literal.Text
	start := 0
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '\\' || escaped != outsideQuotes && !strings.Contains(escaped, text[i+1:i+2]) {
			continue
		}
		to.Add(indexed, start, i)
		i++
		start = i
		if text[i] == '\n' {
			start++
		}
	}
	to.Add(indexed, start, len(text))
}

func (s *shell) parameter(parameter *syntax.ParamExp) Word {
	if parameter.Param == nil {
		giveUp("it has a substitution that only a shell could make")
	}
	name := parameter.Param.Value
	if !parameter.Short && int(parameter.End().Offset()-parameter.Pos().Offset()) != len("${}")+len(name) {
		giveUp("it has a substitution that only a shell could make")
	}
	if s.literal(int(parameter.Param.Pos().Offset()), name).Spans != nil {
		giveUp("a protected or missing value names a variable of the shell")
	}
	return s.lookUp(name)
}

func (s *shell) lookUp(name string) Word {
	found, isSet := s.variables[name]
	if !isSet {
		giveUp("it uses a variable of the shell that only a real run knows")
	}
	return found.value
}

func (s *shell) hereDocument(redirect *syntax.Redirect) Word {
	var body rendered.Builder
	delimiter := redirect.Word.Lit()
	switch {
	case redirect.Hdoc == nil:
	case delimiter == "" || strings.Contains(delimiter, `\`):
		body.AddAll(s.literal(int(redirect.Hdoc.Pos().Offset()), redirect.Hdoc.Lit()))
	default:
		s.expand(&body, redirect.Hdoc.Parts, inHereDocument)
	}
	if redirect.Op == syntax.Hdoc {
		return body.Document()
	}
	indented := rendered.Index(body.Document())
	var text rendered.Builder
	end := 0
	for line := range strings.Lines(indented.Text) {
		end += len(line)
		text.Add(indented, end-len(strings.TrimLeft(line, "\t")), end)
	}
	return text.Document()
}

// SplitWords cuts a command that no shell reads, as Python's shlex.split does. It reports false for an open quote.
func SplitWords(line Word) ([]Word, bool) {
	indexed := rendered.Index(line)
	text := line.Text
	words := []Word{}
	var word *rendered.Builder
	var quote byte
	start := 0
	// drop leaves out the byte at i.
	drop := func(i int) {
		word.Add(indexed, start, i)
		start = i + 1
	}
	for i := 0; i <= len(text); i++ {
		if i == len(text) || quote == 0 && strings.ContainsAny(text[i:i+1], " \t\r\n") {
			if word != nil {
				drop(i)
				words = append(words, word.Document())
			}
			word = nil
			continue
		}
		if word == nil {
			word = &rendered.Builder{}
			start = i
		}
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && i+1 == len(text):
			return nil, false
		case c == '\\' && (quote == 0 || quote == '"' && (text[i+1] == '"' || text[i+1] == '\\')):
			drop(i)
			i++
		case quote == 0 && (c == '\'' || c == '"'):
			drop(i)
			quote = c
		case quote != 0 && c == quote:
			drop(i)
			quote = 0
		}
	}
	return words, quote == 0
}

// cut is [strings.Cut] for a word.
func cut(word Word, separator string) (before, after Word, found bool) {
	at := strings.Index(word.Text, separator)
	if at < 0 {
		return word, Word{}, false
	}
	return word.Slice(0, at), word.Slice(at+len(separator), len(word.Text)), true
}

// split is [strings.Split] for a word.
func split(word Word, separator string) []Word {
	indexed := rendered.Index(word)
	var parts []Word
	start := 0
	for text := range strings.SplitSeq(word.Text, separator) {
		var part rendered.Builder
		part.Add(indexed, start, start+len(text))
		parts = append(parts, part.Document())
		start += len(text) + len(separator)
	}
	return parts
}
