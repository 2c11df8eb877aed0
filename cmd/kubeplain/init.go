package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kubeplain/kubeplain/converter"
)

func (a *app) initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init [REPO]",
		Short: "Write a kubeplain.yaml for the sources in a repository",
		Example: `  kubeplain init
  kubeplain init ../platform --out deploy/rendered`,
		Args: needs(0, 1, "one repository at most"),
	}
	var options converter.InitOptions
	command.Flags().StringVar(&options.Out, "out", "rendered", "the `DIR` for the output, relative to the repository")
	command.Flags().BoolVar(&options.Force, "force", false, "replace a "+converter.ConfigName+" that exists")
	command.RunE = func(_ *cobra.Command, args []string) error {
		options.HiddenEnv = os.Environ()
		options.AllowEnv = toolEnv
		path, diagnostics := converter.Init(context.Background(), optional(args), options)
		a.report(diagnostics)
		if path != "" {
			const next = "`kubeplain vars` lists missing values and `kubeplain convert` writes the files"
			_, err := fmt.Fprintf(a.stdout, "wrote %s; next, %s\n", path, next)
			a.wrote(err)
		}
		return nil
	}
	return command
}
