package resources

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

const (
	valuesArgument = "values"
	setList        = "set_list"
	setSensitive   = "set_sensitive"
	setWriteOnly   = "set_wo"
)

// setterArguments are in the order in which the provider applies them. They are blocks in version 2 of the provider,
// and attributes in version 3.
var setterArguments = []string{"set", setList, setSensitive, setWriteOnly}

// setter is one entry of such an argument.
type setter struct {
	argument string
	isBlock  bool
	// entry is a map with name, value and type, or else a placeholder.
	entry *manifest.Node
}

// values merges the documents and the setters. After an error it goes on only to name the missing values.
func (r *releaseReader) values() *helm.Values {
	blocks := r.Eval.NestedBlocks(r.Block)
	var setters []setter // first, so that no message about a document shows a protected one
	for _, argument := range setterArguments {
		setters = slices.Concat(setters, r.setterBlocks(argument, blocks), r.setterAttribute(argument))
	}
	values := helm.NewValues(r.Eval.Budget)
	r.mergeDocuments(values, slices.ContainsFunc(setters, func(s setter) bool { return s.isBlock }))
	writeOnly := values.Scratch()
	for _, s := range setters {
		target := values
		if s.argument == setWriteOnly {
			target = writeOnly
		}
		if r.Diagnostics.HasErrors() {
			break
		}
		if err := s.applyTo(target); err != nil && !r.unusable {
			r.Report(new(render.Diagnose(err, s.entry.Range(), render.CodeEvaluation)))
		}
	}
	values.MergeValues(writeOnly)
	values.Root.At(r.RangeOf(valuesArgument))
	return values
}

func (r *releaseReader) mergeDocuments(values *helm.Values, isVersion2 bool) {
	mergeText := func(text cty.Value, at render.Range) {
		if text.IsNull() && isVersion2 && !r.unusable {
			r.Report(render.Errorf(at, render.CodeEvaluation, "version 2 of the provider takes no null in values").
				WithHint("drop the nulls with compact()"))
		}
		if !text.IsNull() {
			r.Diagnostics = append(r.Diagnostics, values.MergeText(r.valuesDocument(text, at))...)
		}
		if len(r.Causes) > 0 && r.Eval.Marks(text).Has(value.Guessed) {
			values.Root.Marks |= rendered.Placeholder // keys may be absent that the real run would write
		}
	}
	items, isWrittenOut := r.listItems(r.Written(valuesArgument), 0)
	if !isWrittenOut {
		list, marks := r.filled(valuesArgument, r.Argument(valuesArgument, cty.List(cty.String))).Unmark()
		switch {
		case list.IsNull():
		case list.Type() == cty.String: // a placeholder
			mergeText(list.WithMarks(marks), r.RangeOf(valuesArgument))
		default:
			for _, text := range list.Elements() {
				mergeText(text.WithMarks(marks), r.RangeOf(valuesArgument))
			}
		}
	}
	for _, item := range items {
		at := syntax.Range(item.Range())
		encoded := r.encodedBy(item)
		if encoded == nil {
			text := r.Eval.AsArgument(r.Eval.Value(item, r.Block.Scope), valuesArgument, at, cty.String)
			mergeText(r.filled(valuesArgument, text), at)
			continue
		}
		document := value.Force(r.Eval.Value(encoded, r.Block.Scope), render.ShapeAny)
		if err := values.Merge(r.tree(valuesArgument, document, r.OriginOf(encoded, at))); err != nil {
			r.Report(new(render.Diagnose(err, at, render.CodeEvaluation)))
		}
	}
}

// valuesDocument returns a text with its source lines. One that has none leads to a place.
func (r *releaseReader) valuesDocument(text cty.Value, at render.Range) *rendered.Document {
	document := r.Eval.Document(text)
	document.Origin = render.Range{File: at.File, Line: at.Line}
	return document
}

// listItems returns the expressions of a list that is written out, also through locals and concat().
func (r *releaseReader) listItems(x hclsyntax.Expression, hops int) (items []hclsyntax.Expression, isWrittenOut bool) {
	r.Eval.Budget.Step()
	switch x := r.followed(x).(type) {
	case *hclsyntax.TupleConsExpr:
		return x.Exprs, true
	case *hclsyntax.FunctionCallExpr:
		if x.Name != "concat" || x.ExpandFinal || hops > maxHops {
			return nil, false
		}
		for _, arg := range x.Args {
			more, isWrittenOut := r.listItems(arg, hops+1)
			if !isWrittenOut {
				return nil, false
			}
			items = append(items, more...)
		}
		return items, true
	}
	return nil, false
}

func (r *releaseReader) followed(x hclsyntax.Expression) hclsyntax.Expression {
	for range maxHops {
		if next := r.Follow(x); next != nil {
			x = next
		}
	}
	return x
}

// encodedBy returns the argument of a call of yamlencode or jsonencode, or nil. Unlike the text, it has the line and
// the marks of each value.
func (r *releaseReader) encodedBy(x hclsyntax.Expression) hclsyntax.Expression {
	call, isCall := r.followed(x).(*hclsyntax.FunctionCallExpr)
	if !isCall || call.Name != "yamlencode" && call.Name != "jsonencode" || len(call.Args) != 1 || call.ExpandFinal {
		return nil
	}
	return call.Args[0]
}

func setterFields(argument string) map[string]cty.Type {
	if argument == setList {
		return map[string]cty.Type{"name": cty.String, "value": cty.List(cty.String)}
	}
	return map[string]cty.Type{"name": cty.String, "value": cty.String, "type": cty.String}
}

func (r *releaseReader) setterAttribute(argument string) (setters []setter) {
	if argument == setWriteOnly && !r.hasWriteOnlyRevision() {
		return nil
	}
	fields := setterFields(argument)
	optional := []string{"value", "type"}
	if argument == setList {
		optional = nil
	}
	list := r.argument(argument, cty.List(cty.ObjectWithOptionalAttrs(fields, optional)))
	entries := list.Elements()
	if list.Is(manifest.String) { // a placeholder
		entries = []*manifest.Node{list}
	}
	for _, entry := range entries {
		setters = append(setters, r.newSetter(argument, entry, false))
	}
	return setters
}

func (r *releaseReader) hasWriteOnlyRevision() bool {
	const argument = "set_wo_revision"
	revision := r.argument(argument, cty.Number)
	if number, isKnown := revision.Int(); isKnown && number < 1 {
		r.Report(render.Errorf(r.RangeOf(argument), render.CodeEvaluation, "%s must be at least 1", argument))
	}
	return revision != nil
}

func (r *releaseReader) setterBlocks(argument string, blocks []eval.Block) (setters []setter) {
	for _, block := range blocks {
		if block.Type == argument {
			setters = append(setters, r.newSetter(argument, r.blockEntry(block), true))
		}
	}
	if argument == setList {
		return setters
	}
	// These blocks are a set, which the provider's library goes through in the order of its hashes as text.
	hashes := make(map[*manifest.Node]string, len(setters))
	for _, s := range setters {
		field := func(name string) string { return name + ":" + s.entry.Get(name).Str() + ";" }
		hash := crc32.ChecksumIEEE([]byte(field("name") + field("type") + field("value")))
		hashes[s.entry] = strconv.FormatUint(uint64(hash), 10)
	}
	slices.SortStableFunc(setters, func(a, b setter) int { return strings.Compare(hashes[a.entry], hashes[b.entry]) })
	return setters
}

func (r *releaseReader) blockEntry(block eval.Block) *manifest.Node {
	if block.Unexpanded != nil {
		unknown := r.Eval.Derived(cty.String, *block.Unexpanded)
		return cmp.Or(r.tree(block.Type, unknown, Origin{At: block.At}), manifest.NewString(""))
	}
	entry := manifest.NewMap().At(block.At)
	for _, name := range []string{"name", "value", "type"} {
		ty, isField := setterFields(block.Type)[name]
		attribute := block.Body.Attributes[name]
		if attribute == nil || !isField {
			continue
		}
		at := syntax.Range(attribute.Expr.Range())
		v := r.Eval.AsArgument(r.Eval.Value(attribute.Expr, block.Scope), name, at, ty)
		if node := r.tree(block.Type, v, Origin{At: at}); node != nil {
			entry.Set(name, node)
		}
	}
	return entry
}

func (r *releaseReader) newSetter(argument string, entry *manifest.Node, isBlock bool) setter {
	switch {
	case argument != setSensitive && argument != setWriteOnly:
	case entry.Is(manifest.String):
		r.protectNode(entry)
	case entry.Get("value") != nil:
		r.protectNode(entry.Get("value"))
	}
	return setter{argument: argument, isBlock: isBlock, entry: entry}
}

func (s setter) applyTo(values *helm.Values) error {
	if s.entry.Is(manifest.String) {
		values.AddUnknown(s.entry)
		return nil
	}
	name := s.entry.Get("name")
	text := s.entry.Get("value")
	switch {
	case !name.Is(manifest.String):
		return render.Errorf(s.entry.Range(), render.CodeEvaluation, "%s needs a name", s.argument)
	case (text == nil || text.Is(manifest.Null)) && (s.isBlock || s.argument != "set"):
		return render.Errorf(s.entry.Range(), render.CodeEvaluation, "%s needs a value that is not null", s.argument)
	case text.Is(manifest.List):
		var err error
		if text, err = s.braced(text); err != nil {
			return err
		}
	}
	entry := helm.Setter{Type: helm.SetAuto, Name: name, Value: text, Helm2: !s.isBlock}
	switch ty := s.entry.Get("type"); {
	case ty.Contains(rendered.Placeholder):
		text.Mark(rendered.Placeholder)
	case ty.Str() == "string":
		entry.Type = helm.SetString
	case ty.Str() == "literal" && !s.isBlock:
		return values.SetYAML(name, text)
	case ty.Str() != "" && ty.Str() != "auto":
		return render.Errorf(ty.Range(), render.CodeEvaluation,
			"the type in %s must be auto or string, or with version 3 of the provider literal", s.argument)
	}
	return values.Set(entry)
}

// braced spells the items of a set_list as one value.
func (s setter) braced(list *manifest.Node) (*manifest.Node, error) {
	text := manifest.NewString("").From(list)
	var items []string
	for _, item := range list.Items {
		text.Mark(item.Marks)
		switch {
		case item.Kind == manifest.Null && s.isBlock:
			return nil, render.Errorf(list.Range(), render.CodeEvaluation,
				"version 2 of the provider takes no null in %s", setList).WithHint("drop the nulls with compact()")
		case item.Kind != manifest.Null && (item.Text != "" || !s.isBlock):
			items = append(items, item.Text)
		}
	}
	text.Text = "{" + strings.Join(items, ",") + "}"
	return text, nil
}
