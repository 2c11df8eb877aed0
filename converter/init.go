package converter

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/kubeplain/kubeplain/converter/internal/config"
	"github.com/kubeplain/kubeplain/converter/internal/report"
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
	jobs, diagnostics := request{SearchOptions: SearchOptions{Options: options.Options}, paths: pathsOf(repo), searchModules: true, unconfigured: true}.jobs()
	if diagnostics.HasErrors() {
		return "", diagnostics
	}
	j, out := jobs[0], filepath.Clean(cmp.Or(options.Out, "rendered"))
	path := filepath.Join(j.home, ConfigName)
	switch _, err := os.Lstat(path); {
	case j.sources[0] != j.home:
		return "", usage("%s is not a folder", repo)
	case !filepath.IsLocal(out) || out == ".":
		return "", usage("the folder for the output must lie inside the repository, and be named relative to it")
	case err == nil && !options.Force:
		return "", render.Diagnostics{*render.Errorf(render.Range{File: j.spell(path)}, codeUsage, "the file exists already").WithHint("replace it with --force")}
	}
	j.skipped = []string{filepath.Join(j.home, out)}
	v, diagnostics := j.survey(ctx)
	if v == nil {
		return "", diagnostics
	}
	defer v.close()
	found := v.found()
	if len(found) == 0 {
		diagnostics = append(diagnostics, *render.Errorf(render.Range{}, CodeEmpty, "no source of Kubernetes objects was found in %s", j.spell(j.home)))
	} else if err := replaceFile(path, config.Starter(found, filepath.ToSlash(out))); err != nil {
		diagnostics = append(diagnostics, failure(err, path)...)
	}
	if diagnostics.HasErrors() {
		return "", v.tell(diagnostics)
	}
	return j.spell(path), v.tell(diagnostics)
}

func (v *survey) found() (found []config.Found) {
	for _, s := range v.sources {
		remark := "A " + string(s.Kind)
		switch s.status {
		case report.Converted:
			remark += " with " + report.Count(len(s.outcome.objects), "object") + "."
		case report.NeedsValues:
			remark += " that needs " + some(v.missingNames(s.outcome)) + `; see "kubeplain vars".`
		case report.Failed:
			remark += ` that fails; see "kubeplain check".`
		default:
			continue
		}
		found = append(found, config.Found{Path: s.name, Remark: remark})
	}
	return found
}

// replaceFile writes a file whole or not at all.
func replaceFile(path, text string) error {
	scratch, err := os.CreateTemp(filepath.Dir(path), ".kubeplain-*")
	if err != nil {
		return err
	}
	defer os.Remove(scratch.Name())
	_, err = scratch.WriteString(text)
	if err = errors.Join(err, scratch.Chmod(0o644), scratch.Close()); err != nil {
		return err
	}
	return os.Rename(scratch.Name(), path)
}
