package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kubeplain/kubeplain/converter"
	"github.com/kubeplain/kubeplain/render"
)

// The exit statuses.
const (
	exitFine        = 0
	exitDifferent   = 1
	exitError       = 2
	exitInterrupted = 130
)

// app is one run of the program.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	color          string
	status         int
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			const hint = "this is a fault in kubeplain; please report it with the input"
			fmt.Fprintf(stderr, "error: internal error: %v\n  hint: %s\n", cause, hint)
			status = exitError
		}
	}()
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, color: "auto"}
	root := a.rootCommand()
	root.SetArgs(commandFirst(root, args))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if command, err := root.ExecuteC(); err != nil {
		problem := render.Errorf(render.Range{}, "usage", "%v", err).WithHint("see `%s --help`", command.CommandPath())
		a.report(render.Diagnostics{*problem})
	}
	return a.status
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "kubeplain",
		Short: "Render Ansible and Terraform sources offline to plain Kubernetes YAML",
		Long: `kubeplain renders what Ansible and Terraform do to a cluster as plain Kubernetes YAML, with no Ansible,
Terraform, cluster or network.

Exit status: 0 fine, 1 differences or findings, 2 error.`,
		Example: `  kubeplain render roles/app --var-file production.yml
  kubeplain diff terraform/ live-dump.yaml
  kubeplain convert --out rendered
  kubeplain check --against rendered`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetUsageFunc(writeUsage)
	root.PersistentFlags().Var(&choice{&a.color, []string{"auto", "always", "never"}}, "color", "when to use colour")
	completeChoices(root, root.PersistentFlags().Lookup("color"))
	root.AddCommand(a.renderCommand(), a.explainCommand(), a.diffCommand(), a.checkCommand(), a.convertCommand(),
		a.varsCommand(), a.initCommand(), a.versionCommand())
	return root
}

// commandFirst moves the word diff to the front where `kubectl diff` has put its two folders before it.
func commandFirst(root *cobra.Command, args []string) []string {
	if len(args) < 3 || args[2] != "diff" || args[0] == "" || args[0][0] == '-' ||
		args[0] == cobra.ShellCompRequestCmd {
		return args
	}
	if slices.ContainsFunc(root.Commands(), func(command *cobra.Command) bool { return command.Name() == args[0] }) {
		return args
	}
	return slices.Concat([]string{"diff"}, args[:2], args[3:])
}

// report prints messages to standard error. An error among them makes the exit status 2.
func (a *app) report(diagnostics render.Diagnostics) {
	a.printMessages(diagnostics)
	if diagnostics.HasErrors() {
		a.exit(exitError)
	}
}

// printMessages writes to standard error. If that cannot be written, there is nowhere to say so.
func (a *app) printMessages(diagnostics render.Diagnostics) {
	_ = converter.WriteDiagnostics(a.stderr, diagnostics, a.colored(a.stderr))
}

// exit raises the exit status.
func (a *app) exit(status int) { a.status = max(a.status, status) }

// wrote reports a failed write of the result, such as on a full disk.
func (a *app) wrote(err error) {
	if onPath, ok := errors.AsType[*os.PathError](err); ok {
		err = onPath.Err
	}
	if err != nil {
		problem := render.Errorf(render.Range{}, render.CodeFile, "cannot write the output: %v", err)
		a.report(render.Diagnostics{*problem})
	}
}

func (a *app) colored(stream io.Writer) bool {
	if a.color != "auto" {
		return a.color == "always"
	}
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(stream)
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// interruptible runs work that has files to tidy. The first Ctrl-C ends its context, and a second the process.
// It reports whether the work ran to its end.
func (a *app) interruptible(work func(context.Context)) bool {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	work(ctx)
	if ctx.Err() != nil {
		fmt.Fprintln(a.stderr, "interrupted")
		a.exit(exitInterrupted)
	}
	return ctx.Err() == nil
}

// optional returns the one argument of a command that may have none.
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
