package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubeplain/kubeplain/converter"
	"github.com/kubeplain/kubeplain/render"
)

// sideFlags are the settings that one side of a comparison has for itself.
type sideFlags struct {
	values         valueFlags
	ref            string
	ansibleVersion string
	environment    string
}

func addSideFlags(flags *pflag.FlagSet, name string) *sideFlags {
	side := &sideFlags{}
	side.values.add(flags, name+"-", " of the "+name+" side")
	flags.StringVar(&side.ref, name+"-ref", "", "read the "+name+" side from a git `REVISION`")
	flags.StringVar(&side.ansibleVersion, name+"-ansible-version", "",
		"the ansible-core `VERSION` of the "+name+" side")
	flags.StringVar(&side.environment, name+"-environment", "", "the environment `NAME` of the "+name+" side")
	return side
}

func (s *sideFlags) given() bool {
	return s.ref+s.ansibleVersion+s.environment != "" || len(s.values.vars)+len(s.values.files) > 0
}

// side returns the shared side with these settings on top.
func (s *sideFlags) side(path string, side converter.Side) (converter.Side, error) {
	side.Path = path
	side.Ref = s.ref
	side.Options.AnsibleVersion = cmp.Or(s.ansibleVersion, side.Options.AnsibleVersion)
	if s.environment != "" {
		side.Environments = []string{s.environment}
	}
	err := s.values.applyTo(&side.Options)
	return side, err
}

// sidePaths returns the path of each side. It is empty for a side that the configuration gives.
func sidePaths(paths []string, shared converter.Side, left, right *sideFlags) (string, string, error) {
	chooses := len(shared.Targets)+len(shared.Environments) > 0 || left.environment != ""
	switch {
	case slices.Contains(paths, ""):
		return "", "", errors.New("a path is empty")
	case len(paths) == 2 && chooses, len(paths) > 0 && right.environment != "":
		return "", "", errors.New("a side is a path, or else targets and environments of " + converter.ConfigName)
	case len(paths) == 2:
		return paths[0], paths[1], nil
	case len(paths) == 1 && chooses:
		return "", paths[0], nil
	case !left.given() && !right.given():
		return "", "", errors.New(
			"diff takes two paths, a path with --target or --environment, or a --left-* or --right-* flag")
	case len(paths) == 1:
		return paths[0], paths[0], nil
	}
	return "", "", nil
}

func (a *app) diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff [LEFT] [RIGHT]",
		Short: "Compare two inputs as the API server would store them",
		Long: `Compare two inputs as the API server would store them. Either may be any input that render takes.
With --left-* or --right-* flags, one path may stand for both, and with no path the targets of kubeplain.yaml do.
With --target or --environment and one path, the targets are on the left.

Exit status: 0 the same, 1 different, 2 error.`,
		Example: `  kubeplain diff roles/app terraform/
  kubectl get deployment,service -o yaml --show-managed-fields | kubeplain diff roles/app -
  kubeplain diff site.yml --left-var-file staging.yml --right-var-file production.yml
  kubeplain diff terraform/ --left-ref origin/main --format markdown
  kubeplain diff --left-environment staging --right-environment production
  kubeplain diff --environment production live.yaml --only-left
  KUBECTL_EXTERNAL_DIFF="kubeplain diff" kubectl diff -f rendered/`,
		Args: needs(0, 2, "two paths at most"),
	}
	format := "text"
	compare := converter.CompareOptions{}
	addChoice(command, &format, "format", "", "the format", "text", "unified", "json", "markdown")
	addCompareFlags(command.Flags(), &compare)
	command.Flags().BoolVar(&compare.OnlyLeft, "only-left", false, "compare only the objects that the left side has")
	var shared converter.Side
	addTargetFlags(command.Flags(), &shared.Targets, &shared.Environments)
	leftFlags := addSideFlags(command.Flags(), "left")
	rightFlags := addSideFlags(command.Flags(), "right")
	sources := addSourceFlags(command)
	command.RunE = func(_ *cobra.Command, paths []string) error {
		leftPath, rightPath, err := sidePaths(paths, shared, leftFlags, rightFlags)
		if err != nil {
			return err
		}
		shared.Options, err = sources.resolve(a)
		left, leftErr := leftFlags.side(leftPath, shared)
		right, rightErr := rightFlags.side(rightPath, shared)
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
		a.report(diagnostics)
		if comparison != nil {
			a.wrote(comparison.Write(a.stdout, converter.Format(format), a.colored(a.stdout)))
			if !comparison.Equal() {
				a.exit(exitDifferent)
			}
		}
		return nil
	}
	return command
}
