package funcs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"sigs.k8s.io/yaml"

	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

func providerFunctions() table {
	anything := cty.DynamicPseudoType
	encoder := func(run implementation) Function { return define(cty.String, run, anything).guarded(guardIndented) }
	return table{
		"provider::terraform::encode_expr":            encoder(encodeExpression).nullable(),
		"provider::terraform::encode_tfvars":          encoder(encodeTFVars),
		"provider::kubernetes::manifest_decode":       define(anything, manifestDecode, cty.String).copying(),
		"provider::kubernetes::manifest_decode_multi": define(anything, manifestDecodeMulti, cty.String).copying(),
		"provider::kubernetes::manifest_encode":       encoder(manifestEncode).with(prints).copying(),
	}
}

func encodeExpression(_ *value.Context, args []cty.Value) (cty.Value, error) {
	return cty.StringVal(string(hclwrite.TokensForValue(args[0]).Bytes())), nil
}

func encodeTFVars(_ *value.Context, args []cty.Value) (cty.Value, error) {
	if !value.IsMapping(args[0].Type()) {
		return cty.NilVal, fmt.Errorf("it needs an object, not %s", value.Describe(args[0]))
	}
	file := hclwrite.NewEmptyFile()
	for name, v := range args[0].Elements() {
		if !hclsyntax.ValidIdentifier(name.AsString()) {
			return cty.NilVal, fmt.Errorf("%q cannot be the name of a variable", name.AsString())
		}
		file.Body().SetAttributeValue(name.AsString(), v)
	}
	return cty.StringVal(string(file.Bytes())), nil
}

// SplitDocuments cuts a text at lines that start with ---, and trims the parts. As in kubectl, such a line stays
// where it is the first of a part.
func SplitDocuments(text string) (parts []string) {
	for text != "" {
		part, rest, _ := strings.Cut(text, "\n---")
		_, text, _ = strings.Cut(rest, "\n")
		parts = append(parts, strings.TrimSpace(part))
	}
	return parts
}

func manifestDecodeMulti(c *value.Context, args []cty.Value) (cty.Value, error) {
	var manifests []cty.Value
	for _, part := range SplitDocuments(args[0].AsString()) {
		manifest, err := c.FromYAML(part)
		if err != nil {
			return cty.NilVal, err
		}
		if manifest.IsNull() || manifest.RawEquals(cty.EmptyObjectVal) {
			continue
		}
		if err := checkManifest(manifest); err != nil {
			return cty.NilVal, err
		}
		manifests = append(manifests, manifest)
	}
	return cty.TupleVal(manifests), nil
}

func checkManifest(manifest cty.Value) error {
	for _, field := range []string{"apiVersion", "kind"} {
		if !value.IsMapping(manifest.Type()) || manifest.IsNull() || manifest.AsValueMap()[field] == cty.NilVal {
			return fmt.Errorf("a manifest has no %s", field)
		}
	}
	return nil
}

func manifestDecode(c *value.Context, args []cty.Value) (cty.Value, error) {
	manifests, err := manifestDecodeMulti(c, args)
	if err != nil {
		return cty.NilVal, err
	}
	if manifests.LengthInt() != 1 {
		return cty.NilVal, errors.New("the text must have exactly one manifest; manifest_decode_multi reads any number")
	}
	return manifests.Index(cty.Zero), nil
}

func manifestEncode(_ *value.Context, args []cty.Value) (cty.Value, error) {
	manifests := args
	if value.IsSequence(args[0].Type()) {
		manifests = args[0].AsValueSlice()
	}
	texts := make([]string, len(manifests))
	for i, manifest := range manifests {
		err := checkManifest(manifest)
		if err == nil {
			texts[i], err = sortedYAML(manifest)
		}
		if err != nil {
			return cty.NilVal, err
		}
	}
	return cty.StringVal(strings.Join(texts, "---\n")), nil
}

func sortedYAML(manifest cty.Value) (string, error) {
	data, err := ctyjson.Marshal(manifest, manifest.Type())
	if err == nil {
		data, err = yaml.JSONToYAML(data)
	}
	return string(data), err
}
