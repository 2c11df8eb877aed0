package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeplain/kubeplain/converter"
)

// searchFlags are the flags of every command that searches a repository.
type searchFlags struct {
	*sourceFlags
	search converter.SearchOptions
}

func addSearchFlags(command *cobra.Command) *searchFlags {
	s, flags := &searchFlags{}, command.Flags()
	flags.StringArrayVar(&s.search.Include, "include", nil, "take only the sources that match a `GLOB`, or lie under a folder that does")
	flags.StringArrayVar(&s.search.Exclude, "exclude", nil, "leave out the sources that match a `GLOB`, or lie under a folder that does")
	flags.StringSliceVarP(&s.search.Targets, "target", "t", nil, "take only the targets of "+converter.ConfigName+" with these `NAMES`")
	flags.StringSliceVar(&s.search.Environments, "environment", nil, "take only the environments of "+converter.ConfigName+" with these `NAMES`")
	s.sourceFlags = addSourceFlags(command)
	return s
}

func (s *searchFlags) resolve(a *app) (options converter.SearchOptions, err error) {
	options = s.search
	options.Options, err = s.sourceFlags.resolve(a)
	if isTerminal(a.stderr) && os.Getenv("TERM") != "dumb" {
		options.Progress = a.drawProgress
	}
	return options, err
}

// drawProgress draws a bar on standard error, and wipes it when the work is done. A library for this would link
// net/http, which slows every start.
func (a *app) drawProgress(done, total int) {
	const width, clearLine = 30, "\r\x1b[K"
	if filled := done * width / total; done == total {
		fmt.Fprint(a.stderr, clearLine)
	} else {
		fmt.Fprintf(a.stderr, "%srendering [%s%s] %d/%d", clearLine, strings.Repeat("#", filled), strings.Repeat(" ", width-filled), done, total)
	}
}

func addTreeFlags(command *cobra.Command, options *converter.TreeOptions) {
	addChoice(command, (*string)(&options.Layout), "layout", "", "one file an object or one a source (default as last time, else object)", "object", "source")
	addChoice(command, (*string)(&options.Secrets), "secrets", "", "what becomes of Secrets with values (default as last time, else write)", "write", "omit")
	command.Flags().BoolVar(&options.Force, "force", false, "also overwrite and remove files that a person made or edited")
}

// optional returns the one argument of a command that may have none.
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
