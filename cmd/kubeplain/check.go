package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubeplain/kubeplain/converter"
)

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{Use: "check [PATH...]", Short: "Find what the API server would refuse"}
	sources := addSourceFlags(command)
	sources.addFormFlags(command)
	command.RunE = func(_ *cobra.Command, paths []string) error {
		options, err := sources.resolve(a)
		if err != nil {
			return err
		}
		findings, diagnostics := converter.Check(context.Background(), paths, converter.CheckOptions{Options: options})
		if a.report(diagnostics); findings != nil {
			a.wrote(findings.Write(a.stdout, converter.FormatText, a.colored(a.stdout)))
			if !findings.Passed() {
				a.exit(exitDifferent)
			}
		}
		return nil
	}
	return command
}
