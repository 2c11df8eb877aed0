package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubeplain/kubeplain/converter"
	"github.com/kubeplain/kubeplain/render"
)

// sideFlags are the settings that one side of a comparison has for itself.
type sideFlags struct {
	values              valueFlags
	ref, ansibleVersion string
}

func addSideFlags(flags *pflag.FlagSet, name string) *sideFlags {
	side := &sideFlags{}
	side.values.add(flags, name+"-", " of the "+name+" side")
	flags.StringVar(&side.ref, name+"-ref", "", "read the "+name+" side from a git `REVISION`")
	flags.StringVar(&side.ansibleVersion, name+"-ansible-version", "", "the ansible-core `VERSION` of the "+name+" side")
	return side
}

func (s *sideFlags) given() bool {
	return s.ref != "" || s.ansibleVersion != "" || len(s.values.vars)+len(s.values.files) > 0
}

func (s *sideFlags) side(path string, options converter.Options) (converter.Side, error) {
	options.AnsibleVersion = cmp.Or(s.ansibleVersion, options.AnsibleVersion)
	err := s.values.applyTo(&options)
	return converter.Side{Path: path, Ref: s.ref, Options: options}, err
}

func (a *app) diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff LEFT [RIGHT]",
		Short: "Compare two inputs as the API server would store them",
		Long: `Compare two inputs as the API server would store them. Any input that render takes may stand on either side.
With --left-* or --right-* flags, one path may stand for both.

Exit status: 0 the same, 1 different, 2 error.`,
		Example: `  kubeplain diff roles/app terraform/
  kubectl get deployment,service -o yaml | kubeplain diff roles/app -
  kubeplain diff site.yml --left-var-file staging.yml --right-var-file production.yml
  kubeplain diff terraform/ --left-ref origin/main --format markdown
  KUBECTL_EXTERNAL_DIFF="kubeplain diff" kubectl diff -f rendered/`,
		Args: needs(1, 2, "two paths"),
	}
	format, compare := "text", converter.CompareOptions{}
	addChoice(command, &format, "format", "", "the format", "text", "unified", "json", "markdown")
	addCompareFlags(command.Flags(), &compare)
	command.Flags().BoolVar(&compare.OnlyLeft, "only-left", false, "compare only the objects that the left side has")
	leftFlags := addSideFlags(command.Flags(), "left")
	rightFlags := addSideFlags(command.Flags(), "right")
	sources := addSourceFlags(command)
	command.RunE = func(_ *cobra.Command, paths []string) error {
		if len(paths) == 1 && !leftFlags.given() && !rightFlags.given() {
			return errors.New("diff takes two paths, or one with a --left-* or --right-* flag")
		}
		options, err := sources.resolve(a)
		left, leftErr := leftFlags.side(paths[0], options)
		right, rightErr := rightFlags.side(paths[len(paths)-1], options)
		if err = cmp.Or(err, leftErr, rightErr); err != nil {
			return err
		}
		var comparison *converter.Comparison
		var diagnostics render.Diagnostics
		work := func(ctx context.Context) { comparison, diagnostics = converter.Diff(ctx, left, right, compare) }
		if left.Ref+right.Ref == "" {
			work(context.Background())
		} else if !a.interruptible(work) {
			return nil
		}
		if a.report(diagnostics); comparison != nil {
			a.wrote(comparison.Write(a.stdout, converter.Format(format), a.colored(a.stdout)))
			if !comparison.Equal() {
				a.exit(exitDifferent)
			}
		}
		return nil
	}
	return command
}
