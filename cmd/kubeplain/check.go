package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubeplain/kubeplain/converter"
	"github.com/kubeplain/kubeplain/render"
)

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Find what the API server would refuse, and drift from committed output",
		Long: `Render sources, find what the API server would refuse, and compare the objects with committed output.
Paths are read as render reads them. With no path, with --against or with a kubeplain.yaml, sources are found as
convert finds them.

Exit status: 0 fine, 1 findings or drift, 2 error.`,
		Example: `  kubeplain check roles/app --kube-version 1.32 --crds crds/
  kubeplain check --against rendered --format github
  kubeplain check --update`,
	}
	format := "text"
	options := converter.CheckOptions{}
	command.Flags().StringVar(&options.Against, "against", "", "compare with the committed output in `DIR`")
	command.Flags().BoolVar(&options.Update, "update", false, "rewrite the committed output first")
	command.Flags().BoolVar(&options.FailOnPartial, "fail-on-partial", false,
		"also fail if a step is not rendered and not skipped")
	addChoice(command, &format, "format", "", "the format",
		"text", "json", "sarif", "github", "gitlab", "junit", "markdown")
	command.Flags().StringSliceVar(&options.Disable, "disable", nil, "switch off the `RULES` with these names")
	addCompareFlags(command.Flags(), &options.CompareOptions)
	addTreeFlags(command, &options.TreeOptions)
	search := addSearchFlags(command)
	search.addFormFlags(command)
	command.RunE = func(_ *cobra.Command, paths []string) (err error) {
		if options.SearchOptions, err = search.resolve(a); err != nil {
			return err
		}
		var findings *converter.Findings
		var diagnostics render.Diagnostics
		work := func(ctx context.Context) { findings, diagnostics = converter.Check(ctx, paths, options) }
		if !options.Update {
			work(context.Background())
		} else if !a.interruptible(work) {
			return nil
		}
		a.report(diagnostics)
		if findings != nil {
			a.wrote(findings.Write(a.stdout, converter.Format(format), a.colored(a.stdout)))
			if !findings.Passed() {
				a.exit(exitDifferent)
			}
		}
		return nil
	}
	return command
}
