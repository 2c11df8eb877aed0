package converter

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/parallel"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
)

// The codes of messages about a converted folder.
const (
	codeSecretFile = "secret-file"
	codeUnlisted   = "unlisted"
	codeEdited     = "edited-file"
)

// converted returns the objects of the sources that gave a whole answer.
func (v *survey) converted() (objects []*manifest.Object) {
	for _, s := range v.having(report.Converted) {
		objects = append(objects, s.outcome.objects...)
	}
	return objects
}

// plan brings the converted sources' objects to their normal form, and lays them out as files.
func (v *survey) plan() (*tree.Plan, render.Diagnostics) {
	catalog, mirrored, converted := v.catalog(v.converted()), commonFolder(v.job.sources), v.having(report.Converted)
	sources, warnings := make([]tree.Source, len(converted)), make([]render.Diagnostics, len(converted))
	parallel.Each(len(converted), func(i int) bool {
		s := converted[i]
		place, _ := rootfs.Within(mirrored, s.Path)
		sources[i] = tree.Source{Name: s.name, Place: filepath.ToSlash(place), Folder: s.input.folder, Objects: s.outcome.objects}
		warnings[i] = v.normalize(s.outcome.objects, catalog)
		return true
	})
	return tree.Planner{
		Settings: v.job.settings, Home: v.homeFromOut(), Earlier: v.index, Keep: v.keeps, Namespaced: catalog.Namespaced,
		HoldsSecret: func(text string) bool { return v.secrets.Mask(text) != text },
	}.Lay(sources), slices.Concat(warnings...)
}

func (v *survey) homeFromOut() string {
	home, _ := filepath.Rel(v.job.out, v.job.home) // empty if they are on different drives
	return filepath.ToSlash(home)
}

// holdsOtherSources reports whether the folder was written from another one, whose sources are still there.
func (v *survey) holdsOtherSources() bool {
	return v.index.Home != "" && v.index.Home != v.homeFromOut() && slices.ContainsFunc(v.index.Files, func(file *tree.File) bool {
		_, err := os.Lstat(filepath.Join(v.job.out, v.index.Home, file.Source))
		return file.Source != "" && err == nil
	})
}

// apply writes a plan. The changes are nil if that failed. Without force, it does not empty a folder or take it
// from other sources, since a wrong path is the likelier reason.
func (v *survey) apply(plan *tree.Plan, mode tree.Mode) (*tree.Changes, render.Diagnostics) {
	at, force, nothing := render.Range{File: v.job.out}, mode.OverwriteForeign, len(v.having(report.Converted)) == 0
	switch {
	case nothing && (len(v.index.Files) == 0 || len(v.passedOver) > 0):
		return &tree.Changes{}, nil
	case nothing && !force:
		return &tree.Changes{}, render.Diagnostics{{
			Severity: render.Warning, Code: CodeEmpty, Range: at, Message: "no source yields an object, so the folder stays as it is", Hint: "empty it with --force",
		}}
	case !force && v.holdsOtherSources():
		other := v.job.spell(filepath.Join(v.job.out, v.index.Home))
		return nil, render.Diagnostics{*render.Errorf(at, codeUsage, "the folder holds what was converted from %s", other).
			WithHint("name that path and choose sources with --include, or name another folder, or replace its files with --force")}
	}
	changes, err := plan.Apply(v.ctx, v.job.out, mode)
	if err != nil {
		return nil, render.Diagnostics{*render.Errorf(at, render.CodeFile, "cannot write the folder: %v", err).
			WithHint("every file there is whole; once the cause is gone, the same command completes the work")}
	}
	var diagnostics render.Diagnostics
	add := func(severity render.Severity, code string, names []string, message, hint string) {
		if len(names) > 0 {
			diagnostics = append(diagnostics, render.Diagnostic{
				Severity: severity, Code: code, Range: at, Message: fmt.Sprintf(message, some(names)), Hint: hint,
			})
		}
	}
	var private, unlisted, superseded, patches, omitted []string
	for _, file := range plan.Files {
		if file.Private {
			private = append(private, file.Path)
		}
		switch file.Unlisted {
		case "":
		case tree.Superseded:
			superseded = append(superseded, file.Path)
		case tree.Patch:
			patches = append(patches, file.Path)
		default:
			unlisted = append(unlisted, file.Path)
		}
	}
	for _, object := range plan.Omitted {
		omitted = append(omitted, object.Name())
	}
	add(render.Warning, codeSecretFile, private, "secret values are in %s, which only you may read",
		"keep those files out of version control; --secrets omit leaves Secrets out")
	add(render.Notice, codeSecretFile, omitted, "Secrets with values are left out: %s", "")
	add(render.Warning, codeUnlisted, unlisted, "kustomize takes no object twice and none without a name, so no kustomization lists %s",
		"a comment in each folder's kustomization.yaml says why; if sources are alternatives, give each a target or use --exclude")
	add(render.Warning, codeUnlisted, superseded, "a source gives an object in states that differ, and only the last is listed, which leaves out %s",
		"a k8s task merges into what is there; if the last state is only a patch, make it whole in the source")
	add(render.Warning, codeUnlisted, patches, "a source goes on to patch an object, and the listed object lacks the changes in %s",
		"make those changes a part of the whole object in the source")
	add(render.Warning, codeEdited, changes.Blocked, "not written, because a person made or edited it: %s", "move your changes elsewhere, or overwrite them with --force")
	add(render.Warning, codeEdited, changes.Spared, "no source yields it, but it stays because a person edited it: %s", "remove it yourself, or with --force")
	add(render.Warning, codeEdited, changes.Overwritten, "a person's changes are overwritten in %s", "")
	return changes, diagnostics
}
