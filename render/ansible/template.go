package ansible

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Template yields one document: the text that Ansible's template module would write.
func (r *Renderer) Template(budget *budget.Budget, input renderer.Input) renderer.Result {
	result := r.withDialectHint(func(r *Renderer) (renderer.Result, bool) { return r.template(budget, input) })
	return r.withUnread(r.withSteps(budget, input, result))
}

// withSteps reads the documents of a result as objects.
func (r *Renderer) withSteps(b *budget.Budget, input renderer.Input, result renderer.Result) renderer.Result {
	if input.Raw || result.Diagnostics.HasErrors() || len(result.Unknowns) > 0 && !r.options.Placeholders {
		return result
	}
	for i := range result.Documents {
		objects, problems := r.engine.Objects(b, &result.Documents[i])
		result.Steps = append(result.Steps, cluster.Step{At: result.Documents[i].Origin, Action: cluster.Apply{Objects: objects}})
		result.Diagnostics = append(result.Diagnostics, problems...)
	}
	result.Documents = nil
	return result
}

// withDialectHint renders, and says so if the earlier dialect accepts what the chosen one refuses.
// An attempt also reports whether its hints say so already.
func (r *Renderer) withDialectHint(attempt func(*Renderer) (result renderer.Result, advised bool)) renderer.Result {
	result, advised := attempt(r)
	refused := func(result renderer.Result) bool { return result.Diagnostics.HasErrors() || len(result.Unknowns) > 0 }
	atLimit := slices.ContainsFunc(result.Diagnostics, func(d render.Diagnostic) bool { return d.Code == render.CodeLimit })
	if r.engine.Early || !refused(result) || atLimit || advised {
		return result
	}
	if earlier, err := r.earlier(); err != nil {
		return result
	} else if other, _ := attempt(earlier); refused(other) {
		return result
	}
	add := func(hint *string) {
		*hint = strings.TrimPrefix(*hint+"; Ansible before 2.19 accepts this: for its answer, use --ansible-version 2.18", "; ")
	}
	for i := range result.Diagnostics {
		if result.Diagnostics[i].Severity == render.Error {
			add(&result.Diagnostics[i].Hint)
		}
	}
	for i := range result.Unknowns {
		add(&result.Unknowns[i].Hint)
	}
	return result
}

func (r *Renderer) template(budget *budget.Budget, input renderer.Input) (result renderer.Result, advised bool) {
	files, session := r.options.Files, r.engine.NewSession(budget)
	at := render.Range{File: files.Name(input.Path)}
	file := templar.File{Path: files.Abs(input.Path), Name: at.File, Text: input.Text, NoLines: input.NoLines, Settings: templar.DefaultSettings()}
	paths := templar.Paths{Base: files.Abs("."), Last: []string{filepath.Dir(file.Path)}}
	role := r.roleOf(file.Path)
	if role != "" {
		paths.Search = []string{role}
		file.Name, _ = rootfs.Within(filepath.Join(role, "templates"), file.Path)
	}
	scope, err := r.loneScope(session, role)
	if err != nil {
		return renderer.Result{Diagnostics: render.Diagnostics{render.Diagnose(err, at, render.CodeFile)}, Used: session.Used()}, false
	}
	document, marker := session.Templar(scope, paths).Document(file)
	if marker != nil {
		session.Report(marker, at)
	}
	return renderer.Result{
		Documents: []rendered.Document{document}, Diagnostics: session.Diagnostics, Unknowns: session.Unknowns, Used: session.Used(),
	}, session.AdvisedEarlier
}

// roleOf returns the folder of the role under whose templates a file lies, or "".
func (r *Renderer) roleOf(path string) string {
	for folder := filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		has := func(name string) bool { return r.options.Files.IsDir(filepath.Join(folder, "..", name)) }
		if filepath.Base(folder) == "templates" && slices.ContainsFunc([]string{"defaults", "tasks", "vars", "meta"}, has) {
			return filepath.Dir(folder)
		}
	}
	return ""
}

// loneScope returns the variables of a template that no task renders.
func (r *Renderer) loneScope(session *templar.Session, role string) (templar.Scope, error) {
	magic := r.runVariables()
	layers := templar.Layers{templar.Vars{Dict: magic}, r.defaults}
	inventory, err := r.walker.Lone(session)
	if err != nil {
		return nil, err
	}
	if role == "" {
		layers = append(layers, inventory)
	} else {
		magic.Update(py.DictOf("role_path", role, "role_name", filepath.Base(role), "ansible_role_name", filepath.Base(role)))
		for _, folder := range []string{"defaults", "vars"} {
			vars, err := session.LoadNamedVars(filepath.Join(role, folder, "main"), false)
			if err != nil {
				return nil, err
			}
			layers, inventory = append(layers, vars, inventory), nil // it ranks between the two
		}
	}
	return append(layers, r.extra), nil
}

// runVariables returns those of Ansible's own variables that depend on no play and no host.
func (r *Renderer) runVariables() *py.Dict {
	full := fmt.Sprintf("%d.%d.%d", r.version[0], r.version[1], r.version[2])
	return py.DictOf(
		"playbook_dir", r.options.Files.Abs("."), "ansible_check_mode", false, "ansible_diff_mode", false, "ansible_verbosity", 0,
		"ansible_version", py.DictOf("string", full, "full", full, "major", r.version[0], "minor", r.version[1], "revision", r.version[2]),
	)
}
