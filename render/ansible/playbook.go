package ansible

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/settings"
	"github.com/kubeplain/kubeplain/render/ansible/internal/walk"
)

// Playbook yields the steps of a playbook file or a role folder.
func (r *Renderer) Playbook(budget *budget.Budget, input renderer.Input) renderer.Result {
	return r.withUnread(r.playbook(budget, input))
}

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
	read, err := settings.Read(options.Files, options.Env.Visible, early)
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
		Settings:    configured,
		Inventories: o.Inventories,
		Limit:       o.Host,
		Tags:        slices.Concat(configured.Tags, o.Tags),
		SkipTags:    slices.Concat(configured.SkipTags, o.SkipTags),
		Defaults:    r.defaults,
		Extra:       r.extra,
		RunVars:     r.runVariables(),
		Objects:     o.Objects,
	}
	if o.operator != nil {
		o.operator.configure(&config)
	}
	return walk.New(config)
}
