package converter

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible"
	"github.com/kubeplain/kubeplain/render/terraform"
)

// codeUsage marks a setting that cannot be used.
const codeUsage = "usage"

// session is one set of options made ready for rendering. Its methods are safe for concurrent use.
type session struct {
	ctx       context.Context
	options   Options
	limits    budget.Limits
	version   kube.Version
	roots     []string
	files     *rootfs.Files
	secrets   *secret.Set
	terraform *terraform.Renderer
	ansible   func() (*ansible.Renderer, error)
	crds      []*manifest.Object
	// mounted says that an earlier revision stands in for the work tree.
	mounted bool
	// quotable keeps, by name, the texts that files cannot give a second time to quote them.
	quotable sync.Map
	// warnings are about the options, and go out with every result.
	warnings render.Diagnostics
}

// openSession prepares to render the paths. The mount, if any, shows another revision in place of a work tree.
// Unless the session is nil, close it after use.
func openSession(ctx context.Context, paths []string, options Options, mount *rootfs.Root) (*session, render.Diagnostics) {
	options.streams = cmp.Or(options.streams, &streams{})
	s := &session{ctx: ctx, options: options, limits: options.limits(), secrets: &secret.Set{}, mounted: mount != nil}
	if err := s.openFiles(paths, mount); err != nil {
		return nil, failure(err, "")
	}
	if problems := s.prepare(); problems.HasErrors() {
		defer s.close()
		return nil, s.finish(problems)
	}
	return s, nil
}

func (s *session) close() { _ = s.files.Close() } // nothing was written, so nothing is lost

func (s *session) openFiles(paths []string, mount *rootfs.Root) error {
	dir, err := filepath.Abs(s.options.Dir)
	if err != nil {
		return err
	}
	s.roots = findRoots(dir, paths, &s.options)
	var roots []rootfs.Root
	for _, path := range s.roots {
		root := rootfs.Root{Path: path}
		if mount != nil {
			if relative, inside := rootfs.Within(mount.Path, path); inside {
				root.Content = filepath.Join(mount.Content, relative)
			} else if _, holds := rootfs.Within(path, mount.Path); holds {
				roots = slices.Insert(roots, 0, *mount)
			}
		}
		roots = append(roots, root)
	}
	s.files, err = rootfs.Open(dir, roots, s.limits)
	return err
}

// prepare checks the options, reads the files that they name, and makes the renderers.
func (s *session) prepare() (problems render.Diagnostics) {
	o := &s.options
	var err error
	if s.version, err = kube.ParseVersion(o.KubeVersion); err != nil {
		return render.Diagnostics{render.Diagnose(err, render.Range{}, codeUsage)}
	}
	if !slices.Contains([]Kind{"", Jinja, Terraform, Ansible, Manifests}, o.From) {
		return usage("there is no kind of input %q", o.From)
	}
	if !slices.Contains([]Form{"", AsWritten, Clean, Canonical}, o.Normalize) {
		return usage("there is no normal form %q", o.Normalize)
	}
	if !slices.Contains([]Missing{"", MissingError, MissingPlaceholder}, o.Missing) {
		return usage("there is no way %q to deal with missing values", o.Missing)
	}
	read := func(path string) render.VarFile {
		text, err := s.readSetting(path)
		if err != nil {
			problems = append(problems, failure(err, path)...)
		}
		return render.VarFile{Name: path, Text: text}
	}
	shared := renderer.Options{
		Files: s.files, Vars: o.Vars, Env: renderer.Environment{Visible: environment(o.Env)}, Placeholders: o.placeholders(), Secrets: s.secrets,
		Steps: cluster.Selection{Skip: o.Skip, Only: o.Only},
	}
	for _, file := range o.VarFiles {
		if file.Text != "" {
			shared.VarFiles = append(shared.VarFiles, s.filledIn(render.VarFile{Name: file.Path, Text: file.Text}))
		} else {
			shared.VarFiles = append(shared.VarFiles, s.filledIn(read(file.Path)))
		}
	}
	for _, path := range o.Defaults {
		shared.Defaults = append(shared.Defaults, s.filledIn(read(path)))
	}
	forTerraform := terraform.Options{Options: shared}
	if o.TerraformState != "" {
		forTerraform.State = new(read(o.TerraformState))
	}
	forAnsible := ansible.Options{
		Options: shared, Version: o.AnsibleVersion, TemplatePaths: o.TemplatePaths, Inventories: o.Inventories,
		Host: o.Host, Tags: o.Tags, SkipTags: o.SkipTags, HasCluster: len(o.Cluster) > 0,
	}
	for _, path := range o.VaultPasswordFiles {
		password := read(path).Text
		s.secrets.Add(password)
		forAnsible.VaultPasswords = append(forAnsible.VaultPasswords, password)
	}
	existing, unread := s.readManifests(o.Cluster)
	for _, object := range existing {
		forAnsible.Cluster = append(forAnsible.Cluster, string(manifest.AppendJSON(nil, object.Root)))
	}
	problems = append(problems, unread...)
	s.crds, unread = s.readManifests(o.CRDs)
	s.terraform = terraform.New(forTerraform)
	s.ansible = sync.OnceValues(func() (*ansible.Renderer, error) { return s.newAnsible(forAnsible) })
	return append(problems, unread...)
}

func (s *session) newAnsible(options ansible.Options) (*ansible.Renderer, error) {
	for _, files := range []*[]render.VarFile{&options.VarFiles, &options.Defaults} {
		*files = slices.Clone(*files)
		for i, file := range *files {
			if !strings.HasSuffix(strings.ToLower(file.Name), ".tfvars") {
				continue
			}
			text, err := terraform.VariablesAsJSONWithin(budget.New(s.ctx, s.limits), file)
			if err != nil {
				return nil, err
			}
			(*files)[i].Text = text
		}
	}
	return ansible.New(options)
}

// readManifests reads the objects that an option names, which take no part in the output.
func (s *session) readManifests(paths []string) ([]*manifest.Object, render.Diagnostics) {
	inputs, problems := s.expand(paths, Manifests)
	var objects []*manifest.Object
	for _, in := range inputs {
		out := s.load(in)
		objects, problems = append(objects, out.objects...), append(problems, out.diagnostics...)
	}
	return objects, problems
}

// failure turns an error about a file into a list of one diagnostic. Only a limit's message lacks the file's name.
func failure(err error, path string) render.Diagnostics {
	diagnostic := render.Diagnose(err, render.Range{}, render.CodeFile)
	if diagnostic.Code == render.CodeLimit && diagnostic.Range.File == "" {
		diagnostic.Range.File = path
	}
	return render.Diagnostics{diagnostic}
}

func usage(format string, args ...any) render.Diagnostics {
	return render.Diagnostics{*render.Errorf(render.Range{}, codeUsage, format, args...)}
}
