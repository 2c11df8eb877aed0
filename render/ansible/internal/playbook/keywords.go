// Package playbook reads plays, tasks and the metadata of roles into values that never change, so that walks can
// share them. It templates nothing and follows no include.
//
// Its functions unwind with a syntax error as package py does. Only [Plays], [Tasks] and [Metadata] are entry points,
// and they return the error.
package playbook

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/internal/wordlist"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// The keywords, for [lists.HasWord]. Those that change nothing offline are only accepted.
const (
	baseKeywords = " name connection port remote_user vars module_defaults environment no_log run_once ignore_errors" +
		" ignore_unreachable check_mode diff any_errors_fatal throttle timeout debugger become become_method" +
		" become_user become_flags become_exe tags collections "
	roleKeywords    = baseKeywords + "role when delegate_to delegate_facts "
	blockKeywords   = baseKeywords + "block rescue always when notify delegate_to delegate_facts "
	includeKeywords = " action args collections debugger ignore_errors loop loop_control name no_log register" +
		" run_once tags timeout vars when "
	taskKeywords = baseKeywords + "action local_action args async poll changed_when failed_when delay retries" +
		" until loop loop_control register when notify listen delegate_to delegate_facts "
	playKeywords = baseKeywords + "hosts user gather_facts gather_subset gather_timeout fact_path vars_files" +
		" vars_prompt validate_argspec roles handlers pre_tasks tasks post_tasks force_handlers" +
		" max_fail_percentage serial strategy order "
)

// Condition is one expression of when or its like.
type Condition struct {
	// Raw is a *[templar.Source] or a constant.
	Raw py.Value
	At  render.Range
}

// Written returns the condition as a task's result quotes it.
func (c Condition) Written() py.Value {
	if source, ok := c.Raw.(*templar.Source); ok {
		return source.Text
	}
	return c.Raw
}

// Keywords are what plays, roles, blocks and tasks hand down to the tasks in them. Values are raw data, and nil
// where a keyword is not given.
type Keywords struct {
	Vars           *py.Dict
	When           []Condition
	Tags           []py.Value
	Notify         []py.Value
	Environment    []py.Value
	ModuleDefaults []*py.Dict
	Collections    []string
	IgnoreErrors   py.Value
	RunOnce        py.Value
	CheckMode      py.Value
	DelegateTo     py.Value
	DelegateFacts  py.Value
	NoLog          py.Value
}

// reader reads the nodes of one file.
type reader struct {
	file    string
	data    templar.RawFile
	runtime *py.Runtime
	// protected says that the file is vault data.
	protected bool
}

// read runs a reader on the root of a file, and returns what made it unwind as an error.
func read[T any](file string, root *pyyaml.Node, b *budget.Budget, parse func(*reader) T) (T, error) {
	r := &reader{
		file:      file,
		data:      templar.NewRawFile(file),
		runtime:   py.NewRuntime(b),
		protected: root != nil && root.Protected,
	}
	var result T
	var stopped *py.Marker
	failure := b.Run(func() { stopped = r.runtime.Try(func() { result = parse(r) }) })
	if stopped != nil {
		failure = stopped.Err
	}
	if failure != nil {
		return result, new(render.Diagnose(failure, render.Range{File: file}, render.CodeSyntax))
	}
	return result, nil
}

// protect marks the values of a dictionary, which may be nil, if the file is vault data.
func (r *reader) protect(values *py.Dict) *py.Dict {
	if r.protected && values != nil {
		for key, raw := range values.All() {
			values.Set(key, templar.ProtectRaw(raw))
		}
	}
	return values
}

func (r *reader) at(node *pyyaml.Node) render.Range {
	return render.Range{File: r.file, Line: node.Line, Column: node.Column}
}

func (r *reader) errorf(node *pyyaml.Node, format string, args ...any) *render.Diagnostic {
	return render.Errorf(r.at(node), render.CodeSyntax, format, args...)
}

func isNull(node *pyyaml.Node) bool {
	return node == nil || node.Kind == pyyaml.Scalar && node.Value == nil
}

func (r *reader) raw(node *pyyaml.Node) py.Value {
	if node == nil {
		return nil
	}
	r.runtime.Budget().Step()
	return r.data.Raw(node)
}

// text returns a scalar as it is written, or nothing for any other node.
func (r *reader) text(node *pyyaml.Node) string {
	if isNull(node) || node.Kind != pyyaml.Scalar {
		return ""
	}
	return r.runtime.Str(node.Value)
}

// items returns a list's items, and anything else but a null as the only item.
func items(node *pyyaml.Node) []*pyyaml.Node {
	switch {
	case isNull(node):
		return nil
	case node.Kind == pyyaml.Sequence:
		return node.Items
	}
	return []*pyyaml.Node{node}
}

func each[T any](nodes []*pyyaml.Node, read func(*pyyaml.Node) T) (all []T) {
	for _, node := range nodes {
		all = append(all, read(node))
	}
	return slices.Clip(all)
}

// list returns the items of a node that must be a list or a null.
func (r *reader) list(node *pyyaml.Node, of string) []*pyyaml.Node {
	if !isNull(node) && node.Kind != pyyaml.Sequence {
		py.Check(r.errorf(node, "expected a list of %s", of).WithHint("start each with a dash"))
	}
	return items(node)
}

func (r *reader) mapping(node *pyyaml.Node, what string) *pyyaml.Node {
	if node.Kind != pyyaml.Mapping {
		py.Check(r.errorf(node, "%s must be a dictionary", what))
	}
	return node
}

func (r *reader) allow(node *pyyaml.Node, what, keywords string) {
	for _, key := range node.Keys {
		if name := r.text(key); !wordlist.Has(keywords, name) {
			failure := r.errorf(key, "%s is not a keyword of %s", name, what)
			py.Check(failure.WithHint("%s", nearestKeyword(name, keywords)))
		}
	}
}

func nearestKeyword(name, keywords string) string {
	if nearest := suggest.Nearest(name, strings.FieldsSeq(keywords)); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return "check its spelling and its indentation"
}

func (r *reader) conditions(node *pyyaml.Node) []Condition {
	return each(items(node), func(item *pyyaml.Node) Condition {
		raw := r.raw(item)
		if text, ok := raw.(string); ok {
			source := templar.NewSource(text, r.at(item))
			source.Folded = !item.Block
			if item.Block {
				source.At.Line++
			}
			raw = source
		}
		return Condition{raw, r.at(item)}
	})
}

func (r *reader) vars(node *pyyaml.Node) *py.Dict {
	if isNull(node) {
		return nil
	}
	vars := &py.Dict{}
	for _, item := range items(node) { // a list of dictionaries is the spelling of ansible-core before 2.18
		vars.Update(r.raw(r.mapping(item, "vars")).(*py.Dict))
	}
	return r.protect(vars)
}

func (r *reader) tags(node *pyyaml.Node) (tags []py.Value) {
	if text, ok := r.raw(node).(string); ok {
		for tag := range strings.SplitSeq(text, ",") {
			tags = append(tags, strings.TrimSpace(tag))
		}
		return tags
	}
	return each(items(node), r.raw)
}

func (r *reader) keywords(node *pyyaml.Node) Keywords {
	return Keywords{
		Vars:        r.vars(node.Get("vars")),
		When:        r.conditions(node.Get("when")),
		Tags:        r.tags(node.Get("tags")),
		Notify:      each(items(node.Get("notify")), r.raw),
		Environment: each(items(node.Get("environment")), r.raw),
		Collections: each(items(node.Get("collections")), r.text),
		ModuleDefaults: each(items(node.Get("module_defaults")), func(item *pyyaml.Node) *py.Dict {
			defaults := &py.Dict{}
			for i, key := range r.mapping(item, "module_defaults").Keys {
				defaults.Set(ShortName(r.text(key)), r.raw(item.Items[i]))
			}
			return defaults
		}),
		IgnoreErrors:  r.raw(node.Get("ignore_errors")),
		RunOnce:       r.raw(node.Get("run_once")),
		CheckMode:     r.raw(node.Get("check_mode")),
		DelegateTo:    r.raw(node.Get("delegate_to")),
		DelegateFacts: r.raw(node.Get("delegate_facts")),
		NoLog:         r.raw(node.Get("no_log")),
	}
}

// ShortName returns the name of a module or of a group of modules without the collection, if that is Ansible's own
// or one of those for Kubernetes.
func ShortName(name string) string {
	if group, ok := strings.CutPrefix(name, "group/"); ok {
		return "group/" + ShortName(group)
	}
	for _, prefix := range [...]string{
		"ansible.builtin.", "ansible.legacy.", "kubernetes.core.", "community.kubernetes.",
		"community.okd.", "redhat.openshift.", "operator_sdk.util.", "ansible.windows.",
	} {
		if short, ok := strings.CutPrefix(name, prefix); ok {
			return short
		}
	}
	return name
}
