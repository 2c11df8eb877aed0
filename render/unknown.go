package render

import "strings"

// Shape is the kind of value that a use implies.
type Shape string

// The shapes. A use that implies nothing has ShapeAny.
const (
	ShapeAny    Shape = ""
	ShapeText   Shape = "text"
	ShapeNumber Shape = "number"
	ShapeBool   Shape = "boolean"
	ShapeList   Shape = "list"
	ShapeMap    Shape = "map"
)

// EachItem stands in [Unknown.Path] for the items of a list.
const EachItem = "[]"

// Unknown is one use of a value that was not supplied, or that only a real run could know.
type Unknown struct {
	// Name is the value as the source spells it: node_selector, var.namespace, aws_iam_role.node.arn, now().
	Name string `json:"name"`
	// Key is the key of a variables file that supplies the value (namespace for var.namespace). It is empty when
	// no variable can, and Hint then says what to do instead.
	Key string `json:"key,omitempty"`
	// Path has the attributes that this use reads below Key: images.operator.tag has operator and tag.
	Path []string `json:"path,omitempty"`
	// Shape is what the use implies of the value at the end of Path.
	Shape Shape `json:"shape,omitempty"`
	// Reason says why the value cannot be known, as a clause: "it is the result of the task 'Read the head'".
	// It is empty for a variable that simply has no value.
	Reason string `json:"reason,omitempty"`
	// Hint replaces the usual advice to supply Key.
	Hint string `json:"hint,omitempty"`
	// Description is what the source says about the variable, if it declares it.
	Description string `json:"description,omitempty"`
	// Plugin names the plugin that a stand-in could answer for, as in filter:to_cores or lookup:password.
	Plugin string `json:"plugin,omitempty"`
	// Secret says that the value would be protected, as a generated password or a sensitive variable is.
	Secret bool `json:"secret,omitempty"`
	// Printed says that this use decides nothing: all that it does is put placeholders into objects, on nodes that
	// are marked so. The value is then not needed if those objects are left out.
	Printed bool  `json:"printed,omitempty"`
	Range   Range `json:"range"`
	// Notes are related places, such as the chain of includes.
	Notes []Note `json:"notes,omitempty"`
}

// PlaceholderPrefix starts every placeholder, so that a search finds them all.
const PlaceholderPrefix = "__MISSING_"

// Placeholder returns the text that stands for the unknown value under [Options.Placeholders]. It is a plain
// string wherever YAML or JSON text may hold it.
func (u Unknown) Placeholder() string {
	name := strings.Join(append([]string{u.Name}, u.Path...), ".")
	words := strings.FieldsFunc(name, func(r rune) bool {
		return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
	return PlaceholderPrefix + strings.Join(words, ".") + "__"
}
