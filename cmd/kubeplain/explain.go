package main

import (
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/kubeplain/kubeplain/converter"
	"github.com/kubeplain/kubeplain/render"
)

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain [PATH...] OBJECT[:FIELD]",
		Short: "Tell why a field has its value, or which steps made an object",
		Long: `Tell why a field has its value: the line that wrote it, the variables that were read for it, where each
was set and what it overrode. For an object alone, tell which steps made and changed it, or why it is absent.

OBJECT is KIND/NAME or KIND/NAMESPACE/NAME, and FIELD is spelled as for diff --ignore. With no path, the sources are the
targets in ` + converter.ConfigName + `, for one environment.

Exit status: 0 fine, 1 the object or field is absent, 2 error.`,
		Example: `  kubeplain explain site.yml -i inventory Deployment/web:spec.replicas
  kubeplain explain terraform/ 'Deployment/web:spec.template.spec.containers[name=web].image'
  kubeplain explain --environment staging Ingress/web`,
		Args: needs(1, math.MaxInt, "an object such as Deployment/web, after the paths"),
	}
	format := "text"
	addChoice(command, &format, "format", "", "the format", "text", "json")
	var question converter.Question
	command.Flags().BoolVar(&question.ShowSecrets, "show-secrets", false,
		"show protected values, such as those of Secrets")
	var search converter.SearchOptions
	addTargetFlags(command.Flags(), &search.Targets, &search.Environments)
	sources := addSourceFlags(command)
	sources.addFormFlags(command)
	command.RunE = func(_ *cobra.Command, arguments []string) (err error) {
		paths := arguments[:len(arguments)-1]
		question.About = arguments[len(arguments)-1]
		search.Options, err = sources.resolve(a)
		var explanations *converter.Explanations
		var diagnostics render.Diagnostics
		switch {
		case err != nil:
			return err
		case len(paths) == 0:
			explanations, diagnostics = converter.ExplainTargets(context.Background(), question, search)
		case len(search.Targets)+len(search.Environments) > 0:
			return errTargetWithPath
		default:
			explanations, diagnostics = converter.Explain(context.Background(), paths, question, search.Options)
		}
		a.report(diagnostics)
		if explanations == nil {
			return nil
		}
		a.wrote(explanations.Write(a.stdout, converter.Format(format), a.colored(a.stdout)))
		if !explanations.Found() {
			a.exit(exitDifferent)
		}
		return nil
	}
	return command
}

var errTargetWithPath = errors.New("--target and --environment choose among the sources of " + converter.ConfigName +
	", so they take no path")
