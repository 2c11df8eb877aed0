package main

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubeplain/kubeplain/converter"
)

// searchFlags are the flags of every command that searches a repository.
type searchFlags struct {
	*sourceFlags
	search converter.SearchOptions
}

func addSearchFlags(command *cobra.Command) *searchFlags {
	s := &searchFlags{}
	flags := command.Flags()
	flags.StringArrayVar(&s.search.Include, "include", nil,
		"take only the sources that match a `GLOB`, or lie under a folder that does")
	flags.StringArrayVar(&s.search.Exclude, "exclude", nil,
		"leave out the sources that match a `GLOB`, or lie under a folder that does")
	addTargetFlags(flags, &s.search.Targets, &s.search.Environments)
	s.sourceFlags = addSourceFlags(command)
	return s
}

func addTargetFlags(flags *pflag.FlagSet, targets, environments *[]string) {
	const these = " of " + converter.ConfigName + " with these `NAMES`"
	flags.StringSliceVarP(targets, "target", "t", nil, "take only the targets"+these)
	flags.StringSliceVar(environments, "environment", nil, "take only the environments"+these)
}

func (s *searchFlags) resolve(a *app) (options converter.SearchOptions, err error) {
	options = s.search
	options.Options, err = s.sourceFlags.resolve(a)
	if isTerminal(a.stderr) && os.Getenv("TERM") != "dumb" {
		options.Progress = a.drawProgress
	}
	return options, err
}
