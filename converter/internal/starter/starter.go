// Package starter writes a first kubeplain.yaml: a target for the sources that a search finds, with the environments
// that the repository's layout shows.
package starter

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/scan"
	"github.com/kubeplain/kubeplain/render"
)

// Write writes a first configuration for the sources of a job, whose output goes to the relative folder out.
// It returns the path of the file.
func Write(ctx context.Context, job *project.Job, out string, force bool) (string, render.Diagnostics) {
	path := filepath.Join(job.Home, project.ConfigName)
	switch _, err := os.Lstat(path); {
	case job.Sources[0] != job.Home:
		return "", project.Usage("%s is not a folder", job.DisplayPath(job.Sources[0]))
	case !filepath.IsLocal(out) || out == ".":
		return "", project.Usage(
			"the folder for the output must lie inside the repository, and be named relative to it",
		)
	case err == nil && !force:
		problem := render.Errorf(
			render.Range{File: job.DisplayPath(path)},
			project.CodeUsage,
			"the file exists already",
		)
		return "", render.Diagnostics{*problem.WithHint("replace it with --force")}
	}
	job.Skipped = []string{filepath.Join(job.Home, out)}
	job.NoArguments = true
	s, diagnostics := scan.Run(ctx, job)
	if s == nil {
		return "", diagnostics
	}
	defer s.Close()
	repo := newRepository(s)
	operators := repo.operators()
	if len(operators.exclude) > 0 {
		rest := *job
		rest.Exclude = slices.Concat(job.Exclude, operators.exclude)
		others, messages := scan.Run(ctx, &rest)
		if others == nil {
			return "", messages
		}
		defer others.Close()
		repo = newRepository(others)
		diagnostics = messages
	}
	sources, diagnostics := repo.sources(ctx, diagnostics)
	diagnostics = append(diagnostics, operators.messages...)
	if len(sources)+len(operators.samples) == 0 {
		const message = "no source of Kubernetes objects was found in %s"
		diagnostics = append(
			diagnostics,
			*render.Errorf(render.Range{}, load.CodeEmpty, message, job.DisplayPath(job.Home)),
		)
	} else {
		text := repo.plan(sources).withOperators(operators).text(filepath.ToSlash(out))
		if err := replaceFile(path, text); err != nil {
			diagnostics = append(diagnostics, project.FileError(err, path)...)
		}
	}
	if diagnostics.HasErrors() {
		return "", s.Session.Finalize(diagnostics)
	}
	return job.DisplayPath(path), s.Session.Finalize(diagnostics)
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
