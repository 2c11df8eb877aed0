package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker in `make build` and `make dist`.
var release string

// version returns the release, else what `go install` recorded.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  needs(0, 0, "no argument"),
		Run: func(*cobra.Command, []string) {
			_, err := fmt.Fprintln(a.stdout, "kubeplain", version())
			a.wrote(err)
		},
	}
}
