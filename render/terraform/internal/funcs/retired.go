package funcs

import (
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// Retired finds list() and map(), which the kubectl provider's templates still have from Terraform 0.12.
func Retired(name string) (Function, bool) {
	switch name {
	case "list":
		return define(cty.DynamicPseudoType, retiredList).variadic(), true
	case "map":
		return define(cty.DynamicPseudoType, retiredMap).variadic(), true
	}
	return Function{}, false
}

func retiredList(c *value.Context, args []cty.Value) (cty.Value, error) {
	if len(args) == 0 {
		return cty.NilVal, errors.New("it takes at least 1 argument")
	}
	return c.Convert(cty.TupleVal(args), cty.List(cty.DynamicPseudoType))
}

func retiredMap(c *value.Context, args []cty.Value) (cty.Value, error) {
	if len(args) == 0 || len(args)%2 != 0 {
		return cty.NilVal, errors.New("it takes pairs of a key and a value")
	}
	fields := map[string]cty.Value{}
	for i := 0; i < len(args); i += 2 {
		key, err := c.Convert(args[i], cty.String)
		if err != nil || key.IsNull() {
			return cty.NilVal, errors.New("each key must be a string")
		}
		if _, taken := fields[key.AsString()]; taken {
			return cty.NilVal, fmt.Errorf("the key %q is given twice", key.AsString())
		}
		fields[key.AsString()] = args[i+1]
	}
	return c.Convert(cty.ObjectVal(fields), cty.Map(cty.DynamicPseudoType))
}
