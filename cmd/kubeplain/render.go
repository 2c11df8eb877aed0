package main

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubeplain/kubeplain/converter"
	"github.com/kubeplain/kubeplain/render"
)

func (a *app) renderCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "render [PATH...]",
		Short: "Print the objects that templates, playbooks, roles, modules or manifests yield",
		Long: `Print the objects that templates, playbooks, roles, modules or manifests leave in a cluster.
With no path, it prints those of the targets in ` + converter.ConfigName + `, for one environment.

Exit status: 0 fine, 1 some step is not rendered, 2 error.`,
		Example: `  kubeplain render templates/deployment.yml.j2 --var-file vars.yml
  kubeplain render site.yml -i inventory --host web1
  kubeplain render terraform/ --var replicas=3 -o json
  kubeplain render --target shop --environment staging
  kubectl get deployment web -o yaml | kubeplain render -`,
	}
	output := "yaml"
	addChoice(command, &output, "output", "o", "the format", "yaml", "json", "kyaml")
	raw := command.Flags().Bool("raw", false,
		"print a template's text as Ansible would write it, without reading it as YAML")
	failOnEmpty := command.Flags().Bool("fail-on-empty", false, "exit 2 if the inputs yield no object")
	var search converter.SearchOptions
	addTargetFlags(command.Flags(), &search.Targets, &search.Environments)
	sources := addSourceFlags(command)
	sources.addFormFlags(command)
	command.RunE = func(_ *cobra.Command, paths []string) error {
		sources.seesAllEnv = len(paths) > 0
		options, err := sources.resolve(a)
		search.Options = options
		switch {
		case err != nil:
			return err
		case len(paths) > 0 && len(search.Targets)+len(search.Environments) > 0:
			return errTargetWithPath
		case len(paths) == 0 && *raw:
			return errors.New("--raw takes one path or more, or - for standard input")
		case len(paths) == 0:
			objects, diagnostics := converter.RenderTargets(context.Background(), search)
			a.printObjects(objects, diagnostics, converter.Format(output), *failOnEmpty)
		case !*raw:
			objects, diagnostics := converter.Render(context.Background(), paths, options)
			a.printObjects(objects, diagnostics, converter.Format(output), *failOnEmpty)
		case output != "yaml" || options.UpgradeAPIs || *failOnEmpty ||
			options.Normalize != "" && options.Normalize != converter.AsWritten:
			return errors.New("--raw prints text and reads no objects, " +
				"so it cannot go with -o, --normalize, --upgrade-apis or --fail-on-empty")
		default:
			a.renderRaw(paths, options)
		}
		return nil
	}
	return command
}

func (a *app) printObjects(
	objects *converter.Objects, diagnostics render.Diagnostics, format converter.Format, failOnEmpty bool,
) {
	for i := range diagnostics {
		if failOnEmpty && diagnostics[i].Code == converter.CodeEmpty {
			diagnostics[i].Severity = render.Error
		}
	}
	a.report(diagnostics)
	if a.status != exitFine {
		return
	}
	a.wrote(objects.Write(a.stdout, format))
	if !objects.Complete() {
		a.exit(exitDifferent)
	}
}

func (a *app) renderRaw(paths []string, options converter.Options) {
	texts, diagnostics := converter.RenderRaw(context.Background(), paths, options)
	a.report(diagnostics)
	if slices.ContainsFunc(diagnostics, func(d render.Diagnostic) bool { return d.Code == render.CodeNotRendered }) {
		a.exit(exitDifferent)
	}
	for _, text := range texts {
		if _, err := io.WriteString(a.stdout, text); err != nil {
			a.wrote(err)
			return
		}
	}
}
