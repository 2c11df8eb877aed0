package graph

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/wordlist"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// This file decides between a state and a configuration that has been edited since.

// edit is an argument that has another value than the state's.
type edit struct {
	argument string
	// replaced has the texts that the state has there, and the configuration no longer.
	replaced []string
}

// stored returns an attribute as the state has it.
func (i *instance) stored(name string) (cty.Value, bool) {
	view := i.place.fallback.Child(name)
	v, found := view.Value()
	return v, found && view.Supplier() == ""
}

// keepsStored reports whether ignore_changes keeps an attribute at the value that the state has.
func (i *instance) keepsStored(name string) bool {
	if _, isStored := i.stored(name); !isStored || i.block.Kind != "resource" {
		return false
	}
	if i.block.Type == "terraform_data" && name == "output" {
		name = "input"
	}
	for _, lifecycle := range config.Nested(i.block.Body, "lifecycle") {
		attribute := lifecycle.Attributes["ignore_changes"]
		if attribute == nil {
			continue
		}
		items, _ := hcl.ExprList(attribute.Expr) // all is no list
		isName := func(item hcl.Expression) bool { return hcl.ExprAsKeyword(item) == name }
		if hcl.ExprAsKeyword(attribute.Expr) == "all" || slices.ContainsFunc(items, isName) {
			return true
		}
	}
	return false
}

// outdatedBy returns the edited argument by which the state's value of an attribute no longer holds, or "".
//
// A data source is read again, so any edit counts. What an edit does to a resource only its provider knows. It counts
// if it is meant to replace the resource, or if the attribute has the earlier text in it, as an ARN has a name.
func (i *instance) outdatedBy(name string) string {
	attribute, isStored := i.stored(name)
	if !isStored {
		return ""
	}
	for _, edit := range i.edits() {
		hasEarlierText := func(text string) bool {
			return slices.ContainsFunc(edit.replaced, func(earlier string) bool { return hasWord(text, earlier) })
		}
		replaces := wordlist.Has("triggers triggers_replace keepers", edit.argument)
		if i.block.Kind == "data" || replaces || slices.ContainsFunc(textsIn(attribute), hasEarlierText) {
			return edit.argument
		}
	}
	return ""
}

// edits compares the known arguments with the state's. It goes by the texts in each, since providers reorder sets.
func (i *instance) edits() []edit {
	if i.edited != nil {
		return *i.edited
	}
	i.edited = new([]edit)
	inputs := i.module.eval.Inputs
	defer func() { i.module.eval.Inputs = inputs }() // no value is made of these
	for _, name := range i.argumentNames() {
		before, isStored := i.stored(name)
		if !isStored || i.keepsStored(name) {
			continue
		}
		earlier := textsIn(before)
		written := i.writtenTexts(i.body(), name)
		if slices.ContainsFunc(written, func(text string) bool { return isNew(text, earlier) }) {
			replaced := slices.DeleteFunc(earlier, func(stored string) bool {
				return slices.ContainsFunc(written, func(text string) bool { return isStoredAs(text, stored) })
			})
			*i.edited = append(*i.edited, edit{argument: name, replaced: replaced})
		}
	}
	return *i.edited
}

func (i *instance) argumentNames() (names []string) {
	for name := range i.block.Attributes {
		if !wordlist.Has("count for_each depends_on provider", name) {
			names = append(names, name)
		}
	}
	for _, block := range i.block.Blocks {
		names = append(names, config.BlockType(block))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// writtenTexts returns those that are known in an argument or in the blocks of a type. With no name, it takes all.
func (i *instance) writtenTexts(block eval.Block, name string) (texts []string) {
	m := i.module
	for _, attribute := range block.Body.Attributes {
		if name != "" && attribute.Name != name {
			continue
		}
		if v, isKnown := m.run.known(m.eval.Value(attribute.Expr, block.Scope)); isKnown {
			texts = append(texts, textsIn(v)...)
		}
	}
	for _, inner := range m.eval.NestedBlocks(block) {
		if name == "" || inner.Type == name {
			texts = append(texts, i.writtenTexts(inner, "")...)
		}
	}
	return texts
}

// isNew leaves out the empty texts, documents and scripts that providers store in a form of their own.
func isNew(text string, earlier []string) bool {
	isSame := func(other string) bool { return isStoredAs(text, other) }
	return text != "" && !strings.ContainsAny(text, "{\n") && !slices.ContainsFunc(earlier, isSame)
}

// isStoredAs reports whether a provider may store a text in this form: "West Europe" as "westeurope", a domain without
// its last dot, or a name as the link that ends with it.
func isStoredAs(text, stored string) bool {
	plain := func(text string) string {
		return strings.TrimRight(strings.ToLower(strings.ReplaceAll(text, " ", "")), "./")
	}
	isLink := strings.Count(stored, "/") > 2
	return plain(text) == plain(stored) || isLink && strings.HasSuffix(plain(stored), "/"+plain(text))
}

// textsIn returns the strings, numbers and booleans of a known value as text.
func textsIn(v cty.Value) (texts []string) {
	for _, part := range cty.DeepValues(v) {
		if part, _ := part.Unmark(); part.IsKnown() && !part.IsNull() && part.Type().IsPrimitiveType() {
			text, _ := value.Text(part)
			texts = append(texts, text)
		}
	}
	return texts
}

// hasWord reports whether a name stands in a text as a whole, between such signs as an address has.
func hasWord(text, name string) bool {
	hasLetter := strings.ToLower(name) != strings.ToUpper(name)
	if !hasLetter || name == "true" || name == "false" {
		return false
	}
	spaced := strings.NewReplacer("/", " ", ":", " ", ".", " ", "@", " ")
	return strings.Contains(" "+spaced.Replace(text)+" ", " "+spaced.Replace(name)+" ")
}

// withoutState returns the object as it is if the state has nothing of it.
func (o object) withoutState(editedArgument string) *object {
	o.place.fallback = supplied.View{}
	o.reason = "the state has it only for another value of " + editedArgument
	return &o
}
