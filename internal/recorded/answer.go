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
	Exit                      int
	Stdout, Objects, Releases *string
	// Want, unless nil, is the content of the case's [WantFile].
	Want *string
}

// WantFile is the file in which a case of kubeplain diff keeps the real tool's objects.
const WantFile = "want.yaml"

// Rewrite stores the answer of a case in place of the one that it has, if any, and saves the file.
// All else in the file stays as it was written.
func (t *Topic) Rewrite(c *Case, answer Answer) error {
	sections := slices.DeleteFunc(t.archive.Files, func(section txtar.File) bool {
		name, _, _ := decode(section)
		return name == c.Name+" stdout" || name == c.Name+" objects" || name == c.Name+" releases" ||
			name == c.Name+"/"+WantFile && answer.Want != nil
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
	c.Releases = answer.Releases
	if c.Releases != nil {
		sections = slices.Insert(sections, end, encode(c.Name+" releases", *c.Releases))
	}
	c.Objects = answer.Objects
	if c.Objects != nil {
		sections = slices.Insert(sections, end, encode(c.Name+" objects", *c.Objects))
	}
	c.Stdout = answer.Stdout
	if c.Stdout != nil {
		sections = slices.Insert(sections, end, encode(c.Name+" stdout", *c.Stdout))
	}
	if answer.Want != nil {
		c.Files[WantFile] = *answer.Want
		sections = slices.Insert(sections, end, encode(c.Name+"/"+WantFile, *answer.Want))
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
