package resources

import (
	"bytes"
	"encoding/json"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// renderKubernetesManifest sends the argument manifest as it is written. [ConformManifests] finishes its object.
func renderKubernetesManifest(i *Instance) cluster.Action {
	const argument = "manifest"
	given := value.Force(i.Argument(argument, cty.DynamicPseudoType), render.ShapeMap)
	body, usable := i.Require(argument, given)
	switch {
	case !usable:
		return nil
	case !given.IsKnown():
		return unknownBody(argument)
	case body.IsNull():
		i.reportAbsent(argument)
		return nil
	}
	i.Eval.Budget.Reserve(i.Eval.Measure(body).Indented())
	root := Tree(body, i.OriginOf(i.Written(argument), i.RangeOf(argument)))
	if !root.Is(manifest.Map) {
		i.Report(render.Errorf(i.RangeOf(argument), render.CodeEvaluation,
			"manifest must be an object that JSON can hold, not %s", value.Describe(body)).
			WithHint("yamldecode() makes an object of YAML text"))
		return nil
	}
	if i.Raw {
		var text bytes.Buffer
		_ = json.Indent(&text, manifest.AppendJSON(nil, root), "", "  ") // a tree always gives valid JSON
		i.Documents = append(i.Documents, *i.document(argument, cty.StringVal(text.String())))
		return nil
	}
	return i.apply(i.object(root), body)
}
