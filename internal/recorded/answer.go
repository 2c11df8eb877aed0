package recorded

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// Answer is what a real tool made of a case, in the terms of [Case].
type Answer struct {
	Exit            int
	Stdout, Objects *string
}

// Rewrite stores the answer of a case in place of the one that it has, if any, and saves the file.
// All else in the file stays as it was written.
func (t *Topic) Rewrite(c *Case, answer Answer) error {
	sections := slices.DeleteFunc(t.archive.Files, func(section txtar.File) bool {
		name, _, _ := decode(section)
		return name == c.Name+" stdout" || name == c.Name+" objects"
	})
	at := slices.IndexFunc(sections, func(section txtar.File) bool { return section.Name == c.Name })
	if !slices.Contains(c.Exit, answer.Exit) {
		c.Exit = []int{answer.Exit}
		sections[at].Data = withExit(sections[at].Data, answer.Exit)
	}
	end := at + 1
	for end < len(sections) && strings.ContainsAny(sections[end].Name, " /") {
		end++
	}
	c.Objects = answer.Objects
	if c.Objects != nil {
		sections = slices.Insert(sections, end, encode(c.Name+" objects", *c.Objects))
	}
	c.Stdout = answer.Stdout
	if c.Stdout != nil {
		sections = slices.Insert(sections, end, encode(c.Name+" stdout", *c.Stdout))
	}
	t.archive.Files = sections
	return os.WriteFile(t.path, txtar.Format(t.archive), 0o644)
}

func withExit(header []byte, status int) []byte {
	header = regexp.MustCompile(`(?m)^exit:.*\n([ -].*\n)*`).ReplaceAll(header, nil)
	if status == 0 {
		return header
	}
	return fmt.Appendf(header, "exit: [%d]\n", status)
}
