package helm

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// Values are the values of a release so far. Their methods can unwind with a limit of the budget.
type Values struct {
	// Root is a map. A null in it stays, because it removes a default of the chart.
	Root *manifest.Node

	budget *budget.Budget
	// integers has the numbers that reach the chart as int64. All others are float64.
	integers map[*manifest.Node]bool
	// positions has the index of each key in the maps that were changed, which keeps many small changes linear.
	positions map[*manifest.Node]map[string]int
}

// NewValues returns empty values.
func NewValues(b *budget.Budget) *Values {
	return &Values{
		Root:      manifest.NewMap(),
		budget:    b,
		integers:  map[*manifest.Node]bool{},
		positions: map[*manifest.Node]map[string]int{},
	}
}

// Scratch returns empty values that [Values.MergeValues] can add later.
func (v *Values) Scratch() *Values {
	scratch := *v
	scratch.Root = manifest.NewMap()
	return &scratch
}

// MergeValues merges the result of [Values.Scratch] like a document.
func (v *Values) MergeValues(scratch *Values) { v.merge(v.Root, scratch.Root) }

// MergeText merges the first document of a YAML text.
func (v *Values) MergeText(document *rendered.Document) render.Diagnostics {
	root, _, problems := manifest.ReadFirstValue(v.budget, document)
	placeholder := placeholderPattern().FindString(document.Text)
	if placeholder != "" && (problems.HasErrors() || root.Is(manifest.String)) {
		// A placeholder stands for lines of YAML, so what can be read of the rest is only a sketch.
		root = v.aroundPlaceholders(document)
		v.AddUnknown(manifest.NewString(placeholder).At(document.Source(1)))
		problems = nil
	}
	secret.QuoteRendered(document, problems)
	if problems.HasErrors() {
		return problems
	}
	if err := v.Merge(root); err != nil {
		problems = append(problems, render.Diagnose(err, document.Source(1), render.CodeEvaluation))
	}
	return problems
}

var (
	placeholderPattern = lazy.Regexp(render.PlaceholderPrefix + `[\w.-]*__`)
	lonePlaceholder    = lazy.Regexp(`(?m)^[ \t]*(` + render.PlaceholderPrefix + `[\w.-]*__[ \t]*)+\r?$`)
)

// aroundPlaceholders reads a document in which each line that has only placeholders is a comment. The result is a
// map, or nil.
func (v *Values) aroundPlaceholders(document *rendered.Document) *manifest.Node {
	commented := *document
	commented.Text = lonePlaceholder().ReplaceAllStringFunc(document.Text, func(line string) string {
		return "#" + line[1:] // the same length, so the spans hold
	})
	root, _, problems := manifest.ReadFirstValue(v.budget, &commented)
	if !root.Is(manifest.Map) || problems.HasErrors() {
		root = manifest.NewMap()
	}
	isProtected := func(span rendered.Span) bool { return span.Marks.Has(rendered.Protected) }
	if slices.ContainsFunc(document.Spans, isProtected) {
		root.Mark(rendered.Protected)
	}
	return root
}

// AddUnknown records that a placeholder stands for values of which not even the keys are known.
func (v *Values) AddUnknown(placeholder *manifest.Node) {
	entry := placeholder.Clone()
	entry.Marks |= rendered.Placeholder
	v.assign(v.Root, cmp.Or(placeholderPattern().FindString(entry.Text), render.PlaceholderPrefix+"values__"), entry)
}

// Merge merges a document, which becomes a part of the values: maps deeply, and anything else by replacing.
func (v *Values) Merge(document *manifest.Node) error {
	switch {
	case document == nil || document.Kind == manifest.Null:
	case document.Kind == manifest.Map:
		roundNumbers(document)
		v.merge(v.Root, document)
	case document.Marks.Has(rendered.Placeholder):
		v.AddUnknown(document)
	default:
		return render.Errorf(document.Range(), render.CodeEvaluation,
			"the values of a release must be a map, not a %s", document.Kind)
	}
	return nil
}

func (v *Values) merge(into, from *manifest.Node) {
	if into.Range().File == "" {
		into.At(from.Range())
	}
	for _, field := range from.Fields {
		v.budget.Step()
		if earlier := v.find(into, field.Key); earlier.Is(manifest.Map) && field.Value.Is(manifest.Map) {
			v.merge(earlier, field.Value)
		} else {
			v.assign(into, field.Key, field.Value)
		}
	}
	markKeys(into, from.Marks)
}

// markKeys marks a map whose keys come from a marked text.
func markKeys(parent *manifest.Node, marks rendered.Marks) {
	if parent.Marks&marks != marks {
		parent.Mark(marks)
	}
}

// roundNumbers passes each number through a float64, as Helm's reader does.
func roundNumbers(root *manifest.Node) {
	root.Walk(func(node *manifest.Node) {
		if node.Kind != manifest.Number {
			return
		}
		if float, err := strconv.ParseFloat(node.Text, 64); err == nil {
			node.Text = manifest.NewNumber(strconv.FormatFloat(float, 'e', -1, 64)).Text
		}
	})
}

func (v *Values) positionsIn(parent *manifest.Node) map[string]int {
	positions := v.positions[parent]
	if positions == nil {
		positions = make(map[string]int, len(parent.Fields))
		for position, field := range parent.Fields {
			positions[field.Key] = position
		}
		v.positions[parent] = positions
	}
	return positions
}

// find is [manifest.Node.Get] in constant time.
func (v *Values) find(parent *manifest.Node, key string) *manifest.Node {
	if position, found := v.positionsIn(parent)[key]; found {
		return parent.Fields[position].Value
	}
	return nil
}

// assign is [manifest.Node.Set] in constant time.
func (v *Values) assign(parent *manifest.Node, key string, value *manifest.Node) {
	positions := v.positionsIn(parent)
	if position, found := positions[key]; found {
		parent.Fields[position].Value = value
		return
	}
	positions[key] = len(parent.Fields)
	parent.Fields = append(parent.Fields, manifest.Field{Key: key, Value: value})
}

// SetYAML is the type literal of the Terraform provider: it reads `name: value` as YAML, and stores what that has
// under the whole name.
func (v *Values) SetYAML(name, value *manifest.Node) error {
	document := &rendered.Document{Text: name.Text + ": " + value.Text, Origin: value.Range()}
	parsed, _, problems := manifest.ReadFirstValue(v.budget, document)
	if problems.HasErrors() {
		return render.Errorf(value.Range(), render.CodeEvaluation,
			"the literal value of %s is not valid YAML", shown(name)).
			WithHint("the provider reads `name: value` as YAML; quote the value, as jsonencode() does")
	}
	if parsed.Is(manifest.Map) {
		parsed = parsed.Get(name.Text)
	}
	parsed = cmp.Or(parsed, &manifest.Node{})
	parsed.Walk(func(node *manifest.Node) { node.From(value) })
	roundNumbers(parsed)
	v.assign(v.Root, name.Text, parsed)
	markKeys(v.Root, name.Marks)
	return nil
}

// dropNulled removes from both maps each key of the earlier one that the later sets to null.
func dropNulled(earlier, later *manifest.Node) {
	for _, field := range slices.Clone(later.Fields) {
		switch old := earlier.Get(field.Key); {
		case old != nil && field.Value.Is(manifest.Null):
			earlier.Delete(field.Key)
			later.Delete(field.Key)
		case old.Is(manifest.Map) && field.Value.Is(manifest.Map):
			dropNulled(old, field.Value)
		}
	}
}
