package rules

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// maxQuoted is the longest value that a message quotes whole.
const maxQuoted = 80

// maxPerRule is the most findings of one rule about one object.
const maxPerRule = 100

// report gathers the findings of one object.
type report struct {
	object *manifest.Object
	// release is the target's minor version.
	release int
	// custom checks the defaults in a CRD.
	custom  *Custom
	found   render.Diagnostics
	perRule map[string]int
	// ignoresUnknown is set while decoding is inside a value in which unknown fields pass.
	ignoresUnknown bool
}

// finding is a diagnostic that is reported already, and so no error to pass on.
type finding render.Diagnostic

func (f *finding) withHint(hint string) { f.Hint = hint }

// place is a value in the object, or the spot where one is absent.
type place struct {
	*report
	node   *manifest.Node
	parent *place
	// key is that of a map's entry. An item of a list has an index that is not negative instead.
	key   string
	index int
	// isKey says that the node is the entry's key, and not its value.
	isKey bool
}

func rootOf(object *manifest.Object, release int) *place {
	return &place{report: &report{object: object, release: release}, node: object.Root}
}

func (p *place) entry(key string, value *manifest.Node) *place {
	return &place{report: p.report, node: value, parent: p, key: key, index: -1}
}

func (p *place) item(index int) *place {
	return &place{report: p.report, node: p.node.Items[index], parent: p, index: index}
}

// withText is the same place with a part of its text, or another form of it.
func (p *place) withText(text string) *place {
	other := *p
	other.node = manifest.NewString(text).From(p.node)
	return &other
}

// get follows keys separated by dots.
func (p *place) get(path string) *place {
	for key := range strings.SplitSeq(path, ".") {
		p = p.entry(key, p.node.Get(key))
	}
	return p
}

func (p *place) path() string {
	switch {
	case p.parent == nil:
		return ""
	case p.index >= 0:
		return field.Index(p.parent.path(), p.index)
	}
	return p.parent.pathOf(p.key)
}

// pathOf spells the path of a map's entry. It masks a protected key, unless Kubernetes has a field of that name.
func (p *place) pathOf(key string) string {
	if p.node != nil && p.node.Marks.Has(rendered.Protected) && !schema.IsFieldName(key) {
		return p.path() + "[" + manifest.Masked + "]"
	}
	return field.Join(p.path(), key)
}

// isUnknown reports whether the value, or one around it, is a placeholder or had the wrong type.
func (p *place) isUnknown() bool {
	if p.node == nil {
		return p.parent.isUnknown()
	}
	return field.IsPlaceholder(p.node)
}

// quoted spells the value for a message, unless it may be secret.
func (p *place) quoted() string {
	switch {
	case p.isSecret():
		return manifest.Masked
	case p.node.Kind == manifest.String && len(p.node.Text) > maxQuoted:
		return fmt.Sprintf("a text of %d bytes", len(p.node.Text))
	case p.node.Kind == manifest.String:
		return strconv.Quote(p.node.Text)
	case p.node.Kind == manifest.Bool || p.node.Kind == manifest.Number:
		return p.node.Text
	}
	return "a " + p.node.Kind.String()
}

func (p *place) isSecret() bool {
	top := p
	for top.parent != nil && top.parent.parent != nil {
		top = top.parent
	}
	return p.node.Marks.Has(rendered.Protected) || p.object.IsSecret() && top.key != "metadata" && top.key != "type"
}

// unquoted spells a scalar that a message compares with, unless it is protected.
func unquoted(node *manifest.Node) string {
	if node.Marks.Has(rendered.Protected) {
		return manifest.Masked
	}
	return node.Text
}

// refuse reports a finding, unless the value is unknown. The message goes on from the path. It returns the finding so
// that it can take a hint.
func (p *place) refuse(rule, format string, args ...any) *finding {
	if p.isUnknown() {
		return &finding{}
	}
	return p.add(rule, fmt.Sprintf(format, args...))
}

func (p *place) add(rule, message string) *finding {
	if p.perRule == nil {
		p.perRule = map[string]int{}
	}
	p.perRule[rule]++
	if p.perRule[rule] > maxPerRule {
		return &finding{}
	}
	written := p
	for written.parent != nil && (written.node == nil || written.node.Line == 0) {
		written = written.parent
	}
	subject := cmp.Or(p.path(), "the object")
	p.found = append(p.found,
		*render.Errorf(p.object.Range(written.node), rule, "%s: %s %s", p.object, subject, message))
	return (*finding)(&p.found[len(p.found)-1])
}

// mustBe reports a value that is not what its field needs.
func (p *place) mustBe(rule, format string, args ...any) *finding {
	if p.isKey {
		return p.refuse(rule, "has a key that must be %s", fmt.Sprintf(format, args...))
	}
	return p.refuse(rule, "is %s, but must be %s", p.quoted(), fmt.Sprintf(format, args...))
}
