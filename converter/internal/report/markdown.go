package report

import (
	"strings"
)

// prose makes a text literal in a Markdown paragraph or table cell. Entities, unlike backslashes, also keep
// forges from reading @name and #1 as mentions.
func prose(text string) string {
	return strings.NewReplacer(
		"&",
		"&amp;",
		"<",
		"&lt;",
		">",
		"&gt;",
		"|",
		"&#124;",
		"\\",
		"&#92;",
		"`",
		"&#96;",
		"*",
		"&#42;",
		"_",
		"\\_",
		"[",
		"&#91;",
		"]",
		"&#93;",
		"~",
		"&#126;",
		"$",
		"&#36;",
		"@",
		"@&#8203;",
		"#",
		"&#35;&#8203;",
		"://",
		":&#8203;//",
	).Replace(visible(strings.ReplaceAll(text, "\n", " ")))
}

// fenced returns a code block whose fence is longer than any run of backticks in the text.
func fenced(language, text string) string {
	longest := 2
	run := 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n"
}

// table returns a Markdown table of literal cells. The first row is the header.
func table(rows [][]string) string {
	var out strings.Builder
	for i, row := range rows {
		for _, cell := range row {
			out.WriteString("| " + prose(cell) + " ")
		}
		out.WriteString("|\n")
		if i == 0 {
			out.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return out.String()
}
