package converter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/revision"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/parallel"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// Side is one side of a comparison.
type Side struct {
	// Path is any input that [Render] takes.
	Path string
	// Ref, unless empty, is the git revision to read the side from. It needs the git program.
	Ref     string
	Options Options
}

// CompareOptions say what counts as a difference, and what may be shown of one.
type CompareOptions struct {
	// Namespace stands in where a namespaced object names none.
	Namespace string
	// Ignore has rules that leave values or objects out, as --ignore takes them.
	Ignore []string
	// ShowSecrets shows the values of Secrets, which are masked otherwise.
	ShowSecrets bool
}

func (o CompareOptions) parse() (diff.Options, render.Diagnostics) {
	options := diff.Options{Namespace: o.Namespace, ShowSecrets: o.ShowSecrets}
	for _, text := range o.Ignore {
		rule, err := diff.ParseIgnore(text)
		if err != nil {
			return options, render.Diagnostics{render.Diagnose(err, render.Range{}, codeUsage)}
		}
		options.Ignore = append(options.Ignore, rule)
	}
	return options, nil
}

// Comparison is what differs between two sides.
type Comparison struct {
	report report.Comparison
}

// Equal reports whether a server would store the same objects for both sides.
func (c *Comparison) Equal() bool { return len(c.report.Objects) == 0 }

// Write prints the differences as [FormatText], [FormatUnified], [FormatJSON] or [FormatMarkdown].
// The first two print nothing for equal sides, and only they take colour.
func (c *Comparison) Write(w io.Writer, format Format, color bool) error {
	switch format {
	case FormatText:
		return c.report.Text(w, color)
	case FormatUnified:
		return c.report.Unified(w, color)
	case FormatJSON:
		return c.report.JSON(w)
	case FormatMarkdown:
		return c.report.Markdown(w)
	}
	return unknownFormat(format)
}

// Diff compares two sides as the API server would store them.
func Diff(ctx context.Context, left, right Side, options CompareOptions) (*Comparison, render.Diagnostics) {
	settings, problems := options.parse()
	if problems != nil {
		return nil, problems
	}
	if left.Path == stdinPath && right.Path == stdinPath {
		return nil, usage("standard input can stand on one side only")
	}
	left.Options.streams = &streams{}
	right.Options.streams = left.Options.streams
	sides := [2]Side{left, right}
	var loaded [2]loadedSide
	parallel.Each(len(sides), func(i int) bool {
		loaded[i] = sides[i].load(ctx)
		return true
	})
	diagnostics := merge(loaded[0].diagnostics, loaded[1].diagnostics)
	if loaded[0].absent && loaded[1].absent {
		return nil, usage("neither %s nor %s exists", left.label(), right.label())
	}
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	if len(loaded[0].objects)+len(loaded[1].objects) == 0 {
		diagnostics = append(diagnostics, noObjects([]string{left.label(), right.label()}))
	}
	settings.CRDs, settings.Secrets = slices.Concat(loaded[0].crds, loaded[1].crds), &secret.Set{}
	settings.Secrets.Merge(loaded[0].secrets)
	settings.Secrets.Merge(loaded[1].secrets)
	result := diff.Compare(loaded[0].objects, loaded[1].objects, settings)
	comparison := report.Comparison{Result: result, Left: left.label(), Right: right.label()}
	if comparison.Left == comparison.Right {
		comparison.Left, comparison.Right = comparison.Left+" (left)", comparison.Right+" (right)"
	}
	return &Comparison{comparison}, diagnostics
}

func (side Side) label() string {
	name := input{path: side.Path}.name()
	if side.Ref != "" {
		return side.Ref + ":" + name
	}
	return name
}

type loadedSide struct {
	objects, crds []*manifest.Object
	secrets       *secret.Set
	diagnostics   render.Diagnostics
	// absent says that the path is not in the side's revision.
	absent bool
}

func (side Side) load(ctx context.Context) (loaded loadedSide) {
	var mount *rootfs.Root
	var warnings render.Diagnostics
	if side.Ref != "" {
		checkout, err := side.checkOut(ctx)
		if err != nil {
			return loadedSide{diagnostics: render.Diagnostics{render.Diagnose(err, render.Range{}, codeUsage)}}
		}
		defer checkout.Remove()
		mount, warnings = &checkout.Root, side.warnOfSubmodules(checkout)
	}
	paths := []string{side.Path}
	s, problems := openSession(ctx, paths, side.Options, mount)
	if s == nil {
		return loadedSide{diagnostics: problems}
	}
	defer s.close()
	if _, err := s.files.Stat(side.Path); mount != nil && errors.Is(err, fs.ErrNotExist) {
		return loadedSide{absent: true, diagnostics: render.Diagnostics{{
			Severity: render.Warning, Code: CodeEmpty,
			Message: fmt.Sprintf("%s is not in the revision %s, so that side has no objects", side.Path, side.Ref),
		}}}
	}
	objects, diagnostics := s.objects(paths)
	return loadedSide{objects: objects, crds: s.crds, secrets: s.secrets, diagnostics: s.finish(append(diagnostics, warnings...))}
}

// checkOut lays out the side's revision, to be shown in place of the work tree that holds its path.
func (side Side) checkOut(ctx context.Context) (*revision.Checkout, error) {
	dir, err := filepath.Abs(side.Options.Dir)
	if err != nil {
		return nil, err
	}
	path := absolute(dir, side.Path)
	top := workTree(path)
	if top == "" || side.Path == stdinPath {
		return nil, fmt.Errorf("%s is in no git work tree, so it has no revision %q", side.Path, side.Ref)
	}
	return revision.CheckOut(ctx, top, side.Ref, commonFolder([]string{path}))
}

func (side Side) warnOfSubmodules(checkout *revision.Checkout) render.Diagnostics {
	if len(checkout.Submodules) == 0 {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Warning, Code: render.CodeNotRendered,
		Message: fmt.Sprintf("in the revision %s, submodules are empty folders: %s", side.Ref, some(checkout.Submodules)),
		Hint:    "if they hold sources, check the revision out with `git worktree add` and `git submodule update --init`, and name that folder",
	}}
}
