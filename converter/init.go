package converter

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/starter"
	"github.com/kubeplain/kubeplain/render"
)

// InitOptions are the settings of [Init].
type InitOptions struct {
	Options
	// Out is the folder for the output, relative to the repository. Empty means "rendered".
	Out string
	// Force replaces a configuration that exists.
	Force bool
}

// Init searches a repository as [Convert] does, and writes a [ConfigName] there with a target for what it finds.
// An empty repo is the working folder. It returns the path of the file.
func Init(ctx context.Context, repo string, options InitOptions) (string, render.Diagnostics) {
	jobs, problems := project.Request{
		SearchOptions: SearchOptions{Options: options.Options},
		Paths:         pathsOf(repo),
		SearchModules: true,
		Unconfigured:  true,
	}.Jobs()
	if problems.HasErrors() {
		return "", problems
	}
	return starter.Write(ctx, jobs[0], filepath.Clean(cmp.Or(options.Out, "rendered")), options.Force)
}
