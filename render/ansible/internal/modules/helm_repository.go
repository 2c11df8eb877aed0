package modules

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// chartRepository is a repository that a task has given an alias.
type chartRepository struct {
	// url may have markers, which matter only to a release from this repository.
	url py.Value
	// written is the raw data of the URL.
	written   py.Value
	at        render.Range
	host      string
	arguments []helm.Argument
}

// comparedURL returns the URL, or its source if it is not known.
func (r *chartRepository) comparedURL(run *task.Run) py.Value {
	if run.Templar.Markers(r.url) != nil {
		return r.written
	}
	return r.url
}

// noteRepository follows the helm_repository module. It needs no values.
func noteRepository(run *task.Run, world *World) {
	t := run.Templar
	alias := sketch(run, "repo_name", "name")
	if sketch(run, "repo_state", "state") == "absent" {
		delete(world.repositories, alias)
		return
	}
	written := run.RawArgument("repo_url", "url")
	if written == nil {
		return
	}
	added := &chartRepository{
		url:     t.MarkedValue(written),
		written: written,
		at:      optionPlace(run, "repo_url", "url"),
		host:    run.Host,
	}
	earlier := world.repositories[alias]
	isForced := run.Holds(run.RawArgument("force_update", "force"))
	if earlier != nil && earlier.host == run.Host && !isForced && t.Engine.Helm.Form != "" && run.Doubt == nil {
		before, isKnown := py.Plain(earlier.url).(string)
		if now, isKnownToo := py.Plain(added.url).(string); isKnown && isKnownToo && before != now {
			py.Check(render.Errorf(run.Task.At, render.CodeTaskFailed,
				"the repository %s has another URL already", alias).
				WithHint("replace it with force_update: true"))
		}
	}
	added.addLogin(run, helm.Username, "repo_username", "username")
	added.addLogin(run, helm.Password, "repo_password", "password")
	added.addSwitch(run, helm.PassCredentials, "pass_credentials")
	added.addSwitch(run, helm.Other, "insecure_skip_tls_verify", "skip_tls_certs_check")
	world.repositories[alias] = added
}

func (r *chartRepository) addLogin(run *task.Run, setting helm.Setting, names ...string) {
	t := run.Templar
	v := t.MarkedValue(run.RawArgument(names...))
	if v == nil || templar.IsOmit(v) {
		return
	}
	value := t.ToNode(t.MarkedText(t.FillPlaceholders(v)), r.at)
	if setting == helm.Password && t.Markers(v) == nil {
		t.Engine.Secrets.Add(value.Text)
	}
	r.arguments = append(r.arguments, helm.Argument{Name: names[0], Setting: setting, Value: value})
}

func (r *chartRepository) addSwitch(run *task.Run, setting helm.Setting, names ...string) {
	if run.Holds(run.RawArgument(names...)) {
		value := manifest.NewBool(true).At(optionPlace(run, names...))
		r.arguments = append(r.arguments, helm.Argument{Name: names[0], Setting: setting, Value: value})
	}
}

// noteRepositoryCommands follows `helm repo add` and `helm repo remove`. It needs no values.
func noteRepositoryCommands(run *task.Run, world *World) {
	for _, command := range world.allCommandsOf(run) {
		for _, named := range command.Repositories() {
			earlier := world.repositories[named.Alias]
			switch {
			case named.URL == "":
				delete(world.repositories, named.Alias)
			case earlier == nil || earlier.host != run.Host || named.Flags["force-update"] == "true":
				world.repositories[named.Alias] = repositoryOfCommand(run, named)
			}
		}
	}
}

// repositoryFlags are the flags of `helm repo add` that matter to a release.
var repositoryFlags = map[string]helm.Setting{
	"username":                 helm.Username,
	"password":                 helm.Password,
	"pass-credentials":         helm.PassCredentials,
	"ca-file":                  helm.Certificate,
	"cert-file":                helm.Certificate,
	"insecure-skip-tls-verify": helm.Other,
}

func repositoryOfCommand(run *task.Run, named clustertool.Repository) *chartRepository {
	t := run.Templar
	added := &chartRepository{url: named.URL, written: named.URL, at: run.Task.At, host: run.Host}
	hasLogin := named.Flags["username"] != ""
	// A sketch has no marks. Beside a login, only the texts of the secrets tell which word is protected.
	isProtected := t.MarksIn(t.MarkedValue(run.Task.Args)).Has(rendered.Protected) &&
		(!hasLogin || t.Engine.Secrets.Mask(named.URL) != named.URL)
	switch {
	case strings.Contains(named.URL, "$") || strings.Contains(named.URL, render.PlaceholderPrefix):
		added.written = t.Engine.Secrets.Mask(named.URL)
		added.url = task.Unknown(render.Unknown{
			Name:   "the URL of the repository " + named.Alias,
			Reason: "a value in the command that adds it is not known",
			Hint:   "supply the command's variables, or give the release a chart_repo_url",
			Range:  run.Task.At,
		})
	case isProtected:
		added.url = t.Mark(named.URL, rendered.Protected)
	}
	for _, flag := range slices.Sorted(maps.Keys(repositoryFlags)) {
		text := named.Flags[flag]
		if text == "" || text == "false" {
			continue
		}
		value := manifest.NewBool(true)
		if text != "true" {
			value = manifest.NewString(text)
			value.Mark(rendered.Protected)
		}
		argument := helm.Argument{Name: "--" + flag, Setting: repositoryFlags[flag], Value: value.At(added.at)}
		added.arguments = append(added.arguments, argument)
	}
	return added
}
