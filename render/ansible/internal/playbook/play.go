package playbook

import (
	"cmp"
	"slices"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/wordlist"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Play is a play, or the import of another playbook. Its values are raw data.
type Play struct {
	Keywords
	At render.Range
	// Import names the other playbook.
	Import py.Value

	// WrittenName is the name as it is written.
	WrittenName string
	Name        py.Value
	Hosts       py.Value
	Serial      py.Value
	Order       py.Value
	GatherFacts py.Value
	// VarsFiles has for each entry the files of which the first that exists is read.
	VarsFiles [][]py.Value
	// Prompts has each variable that vars_prompt would ask for.
	Prompts   *py.Dict
	Roles     []*RoleUse
	PreTasks  []*Task
	Tasks     []*Task
	PostTasks []*Task
	Handlers  []*Task
}

// RoleUse is an entry of a play's roles or of a role's dependencies.
type RoleUse struct {
	Keywords
	At   render.Range
	Name py.Value
	// Params are the keys that are no keywords. They may be nil.
	Params *py.Dict
}

// Meta is a role's meta/main.yml or meta/argument_specs.yml.
type Meta struct {
	Dependencies    []*RoleUse
	AllowDuplicates py.Value
	Collections     []string
	// Specs has the options of each entry point.
	Specs map[string]Spec
}

// Spec has the options of one entry point of a role, as raw data.
type Spec struct {
	Options *py.Dict
	At      render.Range
}

// Plays reads a playbook.
func Plays(file string, node *pyyaml.Node, b *budget.Budget) ([]*Play, error) {
	return read(file, node, b, func(r *reader) []*Play { return each(r.list(node, "plays"), r.play) })
}

func (r *reader) play(node *pyyaml.Node) *Play {
	p := &Play{Keywords: r.keywords(r.mapping(node, "a play")), At: r.at(node), Prompts: &py.Dict{}}
	for i, key := range node.Keys {
		if ShortName(r.text(key)) == "import_playbook" && !isNull(node.Items[i]) {
			p.Import = r.raw(node.Items[i])
			return p
		}
	}
	r.allow(node, "a play", playKeywords)
	if len(items(node.Get("hosts"))) == 0 || node.Get("hosts").Value == "" {
		py.Check(r.errorf(node, "this play has no hosts").WithHint("add hosts: localhost"))
	}
	p.WrittenName = r.text(node.Get("name"))
	p.Name = r.raw(node.Get("name"))
	p.Hosts = r.raw(node.Get("hosts"))
	p.GatherFacts = r.raw(node.Get("gather_facts"))
	p.Serial = r.raw(node.Get("serial"))
	p.Order = r.raw(node.Get("order"))
	p.VarsFiles = each(items(node.Get("vars_files")), func(entry *pyyaml.Node) []py.Value {
		return each(items(entry), r.raw)
	})
	for _, prompt := range items(node.Get("vars_prompt")) {
		name := r.text(r.mapping(prompt, "an entry of vars_prompt").Get("name"))
		p.Prompts.Set(name, r.answer(name, prompt))
		if at := slices.Index(prompt.Items, prompt.Get("default")); at >= 0 {
			p.Prompts.Define(name, prompt.Definition(at))
		}
	}
	p.Roles = each(r.list(node.Get("roles"), "roles"), r.roleUse)
	p.PreTasks = r.tasks(node.Get("pre_tasks"))
	p.Tasks = r.tasks(node.Get("tasks"))
	p.PostTasks = r.tasks(node.Get("post_tasks"))
	p.Handlers = r.tasks(node.Get("handlers"))
	return p
}

// answer returns the value of an entry of vars_prompt: its default as text, where that is all there is to it.
func (r *reader) answer(name string, prompt *pyyaml.Node) py.Value {
	use := render.Unknown{Name: name, Key: name, Reason: "vars_prompt would ask for it"}
	if py.Truth(r.raw(prompt.Get("encrypt"))) {
		use.Reason = "vars_prompt would hash it"
	} else if fallback := r.raw(prompt.Get("default")); fallback != nil {
		return templar.Computed(func(t *templar.Templar) py.Value {
			v := t.MarkedValue(fallback)
			if marker := t.Markers(v); marker != nil {
				return marker
			}
			return t.MarkedText(v)
		})
	}
	return &py.Marker{Kind: py.Unknown, Uses: []render.Unknown{use}}
}

func (r *reader) roleUse(node *pyyaml.Node) *RoleUse {
	use := &RoleUse{At: r.at(node)}
	name := node
	if node.Kind == pyyaml.Mapping {
		use.Keywords = r.keywords(node)
		use.Params = &py.Dict{}
		use.Notify = nil // for a role, notify is a parameter like any other
		for i, key := range node.Keys {
			if !wordlist.Has(roleKeywords, r.text(key)) {
				use.Params.Set(key.Value, r.raw(node.Items[i]))
				use.Params.Define(key.Value, node.Definition(i))
			}
		}
		// A dependency in the spelling of ansible-galaxy has src.
		name = cmp.Or(node.Get("role"), node.Get("name"), node.Get("src"))
	}
	if r.text(name) == "" {
		py.Check(r.errorf(node, "this entry names no role").WithHint("write the role's name, or role: NAME"))
	}
	use.Name = r.raw(name)
	r.protect(use.Params)
	return use
}

// Metadata reads a file in a role's meta folder.
func Metadata(file string, node *pyyaml.Node, b *budget.Budget) (*Meta, error) {
	return read(file, node, b, func(r *reader) *Meta {
		meta := &Meta{Specs: map[string]Spec{}}
		if isNull(node) || node.Kind == pyyaml.Sequence && len(node.Items) == 0 {
			return meta
		}
		r.mapping(node, "a role's metadata")
		meta.Dependencies = each(r.list(node.Get("dependencies"), "roles"), r.roleUse)
		meta.AllowDuplicates = r.raw(node.Get("allow_duplicates"))
		meta.Collections = each(items(node.Get("collections")), r.text)
		if specs := node.Get("argument_specs"); !isNull(specs) {
			for i, key := range r.mapping(specs, "argument_specs").Keys {
				if options := specs.Items[i].Get("options"); !isNull(options) {
					meta.Specs[r.text(key)] = Spec{r.raw(r.mapping(options, "options")).(*py.Dict), r.at(key)}
				}
			}
		}
		return meta
	})
}
