package ansible

import (
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/settings"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/ansible/internal/walk"
)

// Playbook yields the steps of a playbook file or a role folder.
func (r *Renderer) Playbook(budget *budget.Budget, input renderer.Input) renderer.Result {
	files := r.options.Files
	folder := filepath.Dir(files.Abs(input.Path))
	own := filepath.Join(folder, settings.FileName)
	if r.options.operator != nil || own == r.configFile || !files.IsFile(input.Path) || !files.IsFile(own) {
		return r.withUnread(r.playbook(budget, input))
	}
	// Ansible reads that file only if it is run from the playbook's folder, which is what such a file is for.
	message := render.Diagnostic{Code: templar.CodePassedOver, Range: render.Range{File: files.Name(own)}}
	chosen := r
	if r.configFile != "" {
		message.Severity = render.Warning
		message.Message = "these settings beside the playbook have no effect, because " + files.Name(
			r.configFile,
		) + " is read"
		message.Hint = "to use them, name the file in ANSIBLE_CONFIG"
	} else {
		message.Severity = render.Notice
		message.Code = codeSettings
		message.Message = "the playbooks of this folder are walked with these settings, as if Ansible were run from there"
		var err error
		chosen, err = r.beside.Get(folder, func() (*Renderer, error) {
			options := r.options
			options.configFolder = folder
			return New(options)
		})
		if err != nil {
			return renderer.Result{
				Diagnostics: render.Diagnostics{render.Diagnose(err, message.Range, render.CodeFile)},
			}
		}
	}
	result := chosen.withUnread(chosen.playbook(budget, input))
	result.Diagnostics = append(result.Diagnostics, message)
	return result
}

// codeSettings is that of the notice that an ansible.cfg beside a playbook is read.
const codeSettings = "settings"

func (r *Renderer) withUnread(result renderer.Result) renderer.Result {
	result.Diagnostics = slices.Concat(r.unread, result.Diagnostics)
	return result
}

func (r *Renderer) playbook(budget *budget.Budget, input renderer.Input) renderer.Result {
	result, advised := r.walker.Walk(budget, input)
	// A second walk is expensive, and tells something new only after an error of evaluation.
	if !hasCode(result, render.CodeEvaluation) {
		return result
	}
	return r.withDialectHint(func(other *Renderer) (renderer.Result, bool) {
		if other == r {
			return result, advised
		}
		return other.walker.Walk(budget, input)
	})
}

// configure reads ansible.cfg, and adds the vault password that it names to the options.
func configure(options *Options, early bool) (settings.Settings, error) {
	read, err := settings.Read(options.Files, options.configFolder, options.Env.Visible, early)
	if err != nil {
		return read, new(render.Diagnose(err, render.Range{}, render.CodeFile))
	}
	// A password file that cannot be read matters only once something is encrypted, and that has its own message.
	if path := read.VaultPasswordFile; path != "" {
		if password, err := options.Files.ReadText(path); err == nil {
			options.Secrets.Add(password)
			options.VaultPasswords = append(slices.Clip(options.VaultPasswords), password)
		}
	}
	return read, nil
}

func (r *Renderer) newWalker(configured settings.Settings) *walk.Walker {
	o := r.options
	config := walk.Config{
		Engine:      r.engine,
		Summaries:   &o.Disk.summaries,
		Parsed:      &o.Disk.parsed,
		Settings:    configured,
		Inventories: o.Inventories,
		Limit:       o.Host,
		Tags:        slices.Concat(configured.Tags, o.Tags),
		SkipTags:    slices.Concat(configured.SkipTags, o.SkipTags),
		Defaults:    r.defaults,
		Extra:       r.extra,
		RunVars:     r.runVariables(),
		Minor:       r.version[1],
		Objects:     o.Objects,
		Release:     o.Release,
	}
	if o.operator != nil {
		o.operator.configure(&config)
	}
	return walk.New(config)
}
