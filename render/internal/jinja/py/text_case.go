package py

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nikolalohinski/gonja/v2/builtins/methods/pystring"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Lower is Python's str.lower.
func Lower(text string) string {
	if pystring.IsASCII(text) {
		return flipCase(text, 'A')
	}
	return cases.Lower(language.Und).String(text)
}

// Upper is Python's str.upper.
func Upper(text string) string {
	if pystring.IsASCII(text) {
		return flipCase(text, 'a')
	}
	return cases.Upper(language.Und).String(text)
}

// flipCase changes the case of the ASCII alphabet that starts at a letter, in one pass and one allocation.
func flipCase(text string, first byte) string {
	flipped := append(make([]byte, 0, 64), text...)
	for i, c := range flipped {
		if c-first < 26 {
			flipped[i] = c ^ ('a' - 'A')
		}
	}
	return string(flipped)
}

func isUpper(c rune) bool { return unicode.IsUpper(c) || unicode.Is(unicode.Other_Uppercase, c) }

func isCased(c rune) bool {
	return unicode.IsLower(c) || isUpper(c) || unicode.IsTitle(c) || unicode.Is(unicode.Other_Lowercase, c)
}

// capitalize is Python's str.capitalize. One character can become several, which those of pystring do not know.
func capitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	first := text[:size]
	rest := Lower(text)[len(Lower(first)):] // a final sigma needs the letter before it
	if size <= 1 {
		return Upper(first) + rest
	}
	return cases.Title(language.Und).String(first) + rest
}

// eachWord changes each run of characters that have a case.
func eachWord(text string, change func(string) string) string {
	var out strings.Builder
	for text != "" {
		word := strings.TrimLeftFunc(text, func(c rune) bool { return !isCased(c) })
		rest := strings.TrimLeftFunc(word, isCased)
		out.WriteString(text[:len(text)-len(word)])
		out.WriteString(change(word[:len(word)-len(rest)]))
		text = rest
	}
	return out.String()
}

func title(text string) string { return eachWord(text, capitalize) }

func swapCase(text string) string {
	return eachWord(text, func(word string) string {
		var out strings.Builder
		for i, c := range word {
			switch {
			case c == 'Σ' && i > 0 && word[i:] == "Σ":
				out.WriteRune('ς')
			case isUpper(c):
				out.WriteString(Lower(string(c)))
			case unicode.IsTitle(c):
				out.WriteRune(c)
			default:
				out.WriteString(Upper(string(c)))
			}
		}
		return out.String()
	})
}

func addCaseMethods(table methodTable) {
	add := func(name string, change func(string) string) {
		textAdder(table)(name, "", func(_ *Runtime, s string, _ *Args) Value {
			return change(s)
		})
	}
	add("lower", Lower)
	add("upper", Upper)
	add("casefold", pystring.Casefold)
	add("capitalize", capitalize)
	add("title", title)
	add("swapcase", swapCase)
}
