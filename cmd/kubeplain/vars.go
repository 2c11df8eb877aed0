package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/kubeplain/kubeplain/converter"
)

func (a *app) varsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "vars [PATH...]",
		Short: "Print a variables file with everything that the sources still need",
		Long: `Print a commented variables file with everything that the sources still need. Filled in, it works as
--var-file. A folder that is neither module nor role is searched as convert searches it.`,
		Example: `  kubeplain vars roles/app > values.yml
  kubeplain vars --var-file values.yml`,
	}
	search := addSearchFlags(command)
	command.RunE = func(_ *cobra.Command, paths []string) error {
		options, err := search.resolve(a)
		if err != nil {
			return err
		}
		text, diagnostics := converter.Vars(context.Background(), paths, options)
		a.report(diagnostics)
		_, err = io.WriteString(a.stdout, text)
		a.wrote(err)
		return nil
	}
	return command
}
