package value

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
)

// Conceal marks a value as sensitive, as Terraform does, and protects it.
func (c *Context) Conceal(v cty.Value) cty.Value { return c.Protect(v).Mark(Sensitive) }

// Protect marks a value as protected, and keeps its texts out of messages.
func (c *Context) Protect(v cty.Value) cty.Value {
	c.Measure(v)
	for _, part := range cty.DeepValues(v) {
		flagSecretCauses(part)
		bare, marks := part.Unmark()
		if !bare.IsKnown() || bare.IsNull() || bare.Type() == cty.Bool || marks.Has(Placeholder) {
			continue
		}
		if text, ok := Text(bare); ok {
			c.Options.Secrets.Add(text)
		}
	}
	return v.Mark(Protected)
}

// flagSecretCauses records that the missing values behind an unknown, protected value are secrets.
func flagSecretCauses(v cty.Value) {
	if !v.IsKnown() {
		for _, cause := range Causes(v.Marks()) {
			cause.Unknown.Secret = true
		}
	}
}

// ConcealDerived keeps a word that was made from a protected value out of messages. Documents and collections are
// left alone, for they mostly hold other text.
func (c *Context) ConcealDerived(v cty.Value) {
	bare, marks := v.Unmark()
	if isPlain(bare, cty.String) && !marks.Has(Placeholder) && !strings.Contains(bare.AsString(), "\n") {
		c.Options.Secrets.Add(bare.AsString())
	}
}

// Withheld stands for an error whose own words may quote a protected value.
func Withheld(at render.Range, code string) *render.Diagnostic {
	return render.Errorf(at, code, "the arguments do not fit, and the reason is not shown because one is sensitive")
}

// HiddenEnv returns the missing value that stands for an environment variable that sources may not see.
func (c *Context) HiddenEnv(name string) cty.Value {
	return c.Unknown(render.Unknown{
		Name:   "$" + name,
		Reason: "the environment variable is hidden",
		Hint:   "let sources see it with --env " + name,
		Range:  c.At,
	}, cty.DynamicPseudoType)
}

// markedKeys is the mark of a map or a set of which only some keys are protected. As with [markedText], on any value
// but its own collection it covers the whole.
type markedKeys struct {
	collection cty.Value
	protected  []string
}

// ProtectKeys protects the entries of an unmarked map or set that have some keys, and all that reads the whole.
func ProtectKeys(collection cty.Value, keys []string) cty.Value {
	if len(keys) == 0 {
		return collection
	}
	return collection.Mark(&markedKeys{collection: collection, protected: keys})
}

// EntryMarks returns those marks of a collection that hold for its entry with a key.
func EntryMarks(collection, key cty.Value) cty.ValueMarks {
	bare, marks := collection.Unmark()
	for mark := range marks {
		partly, hasKeys := mark.(*markedKeys)
		if hasKeys && isPlain(key, cty.String) && !slices.Contains(partly.protected, key.AsString()) &&
			partly.collection.RawEquals(bare) {
			delete(marks, mark)
		}
	}
	return marks
}
