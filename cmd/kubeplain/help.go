package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// topic is a group of flags in a command's help.
type topic struct {
	title string
	// flags has the names, between spaces.
	flags string
}

// topics come after a command's own flags, from those that a newcomer needs to those that few do.
var topics = []topic{
	{"Values", "var var-file var-from-file extra-vars defaults missing cluster tf-state"},
	{"Choosing sources and steps", "target environment include exclude skip only from"},
	{"One side", "left-var left-var-file left-var-from-file left-ref left-environment left-ansible-version " +
		"right-var right-var-file right-var-from-file right-ref right-environment right-ansible-version"},
	{"Comparing", "namespace ignore only-left show-secrets"},
	{"The converted folder", "layout secrets secret-store gitops repo-url repo-branch force"},
	{"Ansible", "inventory host tags skip-tags vault-password-file template-path ansible-version " +
		"operator-resource stand-in"},
	{"Kubernetes and Helm", "helm kube-version crds normalize upgrade-apis"},
	{"Access and limits", "root env no-env limit-factor time-limit"},
	{"General", "color help"},
}

// writeUsage prints how a command is called, with its flags by topic.
func writeUsage(command *cobra.Command) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage:\n  %s\n", command.UseLine())
	if command.HasAvailableSubCommands() {
		fmt.Fprintf(&text, "  %s COMMAND\n\nCommands:\n", command.CommandPath())
	}
	for _, below := range command.Commands() {
		if below.IsAvailableCommand() {
			fmt.Fprintf(&text, "  %-12s%s\n", below.Name(), below.Short)
		}
	}
	if command.HasExample() {
		fmt.Fprintf(&text, "\nExamples:\n%s\n", command.Example)
	}
	var rest []*pflag.Flag
	command.Flags().VisitAll(func(flag *pflag.Flag) { rest = append(rest, flag) })
	var grouped strings.Builder
	for _, topic := range topics {
		var flags []*pflag.Flag
		for name := range strings.FieldsSeq(topic.flags) {
			if at := slices.IndexFunc(rest, func(flag *pflag.Flag) bool { return flag.Name == name }); at >= 0 {
				flags = append(flags, rest[at])
				rest = slices.Delete(rest, at, at+1)
			}
		}
		writeFlags(&grouped, topic.title, flags)
	}
	writeFlags(&text, "Flags", rest)
	_, err := io.WriteString(command.OutOrStderr(), text.String()+grouped.String())
	return err
}

func writeFlags(w io.Writer, title string, flags []*pflag.Flag) {
	const columns = 120
	set := pflag.NewFlagSet(title, pflag.ContinueOnError)
	set.SortFlags = false
	for _, flag := range flags {
		set.AddFlag(flag)
	}
	if set.HasAvailableFlags() {
		fmt.Fprintf(w, "\n%s:\n%s", title, set.FlagUsagesWrapped(columns))
	}
}
