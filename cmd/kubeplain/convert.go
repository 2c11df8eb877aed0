package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubeplain/kubeplain/converter"
	"github.com/kubeplain/kubeplain/render"
)

func (a *app) convertCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "convert [REPO] --out DIR",
		Short: "Find every source in a repository and write its objects as plain files",
		Long: `Find every playbook, role, template, module and manifest in a repository that yields Kubernetes objects,
and write the objects as a folder that kustomize builds. With a kubeplain.yaml, convert its targets instead.

Exit status: 0 all converted, 1 some not, 2 nothing could be done.`,
		Example: `  kubeplain convert --out rendered
  kubeplain convert ../platform --out rendered --var-file values.yml --secrets omit
  kubeplain convert --out rendered --include 'roles/ingress*' --dry-run
  kubeplain convert --target app --environment production`,
		Args: needs(0, 1, "one repository at most"),
	}
	format := "text"
	options := converter.ConvertOptions{}
	command.Flags().StringVar(&options.Out, "out", "", "the `DIR` to write")
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "report what would be done, and touch nothing")
	addChoice(command, &format, "format", "", "the format of the report", "text", "json", "markdown")
	addTreeFlags(command, &options.TreeOptions)
	search := addSearchFlags(command)
	search.addFormFlags(command)
	command.RunE = func(_ *cobra.Command, args []string) (err error) {
		if options.SearchOptions, err = search.resolve(a); err != nil {
			return err
		}
		var conversion *converter.Conversion
		var diagnostics render.Diagnostics
		finished := a.interruptible(func(ctx context.Context) {
			conversion, diagnostics = converter.Convert(ctx, optional(args), options)
		})
		if !finished {
			return nil
		}
		a.printMessages(diagnostics)
		if conversion == nil || conversion.Converted() == 0 {
			a.exit(exitError)
		} else if !conversion.Complete() {
			a.exit(exitDifferent)
		}
		if conversion != nil {
			a.wrote(conversion.Write(a.stdout, converter.Format(format), a.colored(a.stdout)))
		}
		return nil
	}
	return command
}

func addTreeFlags(command *cobra.Command, options *converter.TreeOptions) {
	addChoice(command, (*string)(&options.Layout), "layout", "",
		"one file per object, one per source, or a base with overlays for environments "+
			"(default as last time, else object)",
		"object", "source", "overlays")
	addChoice(command, (*string)(&options.Secrets), "secrets", "",
		"what to do with objects that hold protected values (default as last time, else not written)",
		"write", "omit", "external")
	command.Flags().StringVar(&options.SecretStore, "secret-store", "",
		"the `NAME` of the ClusterSecretStore for --secrets external")
	addChoice(command, (*string)(&options.GitOps), "gitops", "",
		"also write what makes this tool apply the folder", "argocd", "flux")
	command.Flags().StringVar(&options.RepoURL, "repo-url", "",
		"the repository's `URL` for --gitops (default from git)")
	command.Flags().StringVar(&options.RepoBranch, "repo-branch", "", "the `BRANCH` for --gitops (default from git)")
	command.Flags().BoolVar(&options.Force, "force", false,
		"also overwrite and remove files that a person made or edited")
}
