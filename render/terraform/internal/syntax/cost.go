package syntax

import "strings"

const (
	// tokenSteps is the cost of one token, which takes some hundred bytes until the parser is done.
	tokenSteps = 48
	// literalByteSteps is the cost of one byte of a template's text, in which HCL finds each grapheme's end.
	literalByteSteps = 5
)

// parsingSteps is the cost of parsing a text, which must be known before the lexer makes all its tokens at once.
func parsingSteps(text string, isTemplate bool) int {
	steps := 10 * tokenSteps
	for isTemplate && text != "" {
		literal := text[:sequenceStart(text)]
		pieces := strings.Count(literal, "\n") + 2*strings.Count(literal, "$") + 2*strings.Count(literal, "%")
		steps += pieces*tokenSteps + literalByteSteps*len(literal)
		text = text[len(literal):]
		sequence := text[:sequenceEnd(text)]
		steps, text = steps+codeSteps(sequence), text[len(sequence):]
	}
	return steps + codeSteps(text)
}

// sequenceStart returns where the next ${ or %{ is, or the text's length.
func sequenceStart(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '{' && (text[i-1] == '$' || text[i-1] == '%') {
			return i - 1
		}
	}
	return len(text)
}

// sequenceEnd returns where the sequence that starts the text ends. Where a comment, a heredoc or a template in a
// string makes that hard to tell, it is the text's length.
func sequenceEnd(text string) int {
	depth, inString := 0, false
	for i := 1; i < len(text); i++ {
		switch char, pair := text[i], text[i-1:i+1]; {
		case inString && (pair == "${" || pair == "%{" || char == '\n'),
			!inString && (char == '#' || pair == "//" || pair == "/*" || pair == "<<"):
			return len(text)
		case char == '"':
			inString = !inString
		case inString && char == '\\':
			i++
		case !inString && char == '{':
			depth++
		case !inString && char == '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// codeSteps counts what may start a token.
func codeSteps(text string) int {
	tokens, digits, numbers := 0, 0, 0
	for i := range len(text) {
		switch char := text[i]; {
		case char >= '0' && char <= '9':
			digits++
			numbers += digits / 64 // reading a number takes quadratic time
			continue
		case char != ' ' && char != '_' && (char|0x20 < 'a' || char|0x20 > 'z'):
			tokens++
		case char == ' ' && i > 0 && text[i-1] != ' ':
			tokens++
		}
		digits = 0
	}
	return tokens*tokenSteps + 2*len(text) + numbers/32
}
