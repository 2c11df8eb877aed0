package value

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/seeded"
)

// anyValue makes small values of every kind, with nulls. Few names and numbers make their types meet often.
func anyValue(depth int) *rapid.Generator[cty.Value] {
	leaves := []cty.Value{
		cty.StringVal("1"), cty.StringVal("a"), cty.StringVal("true"), cty.NumberIntVal(1), cty.NumberIntVal(2), cty.True,
		cty.NullVal(cty.DynamicPseudoType), cty.NullVal(cty.String), cty.EmptyTupleVal, cty.EmptyObjectVal,
	}
	if depth == 0 {
		return rapid.SampledFrom(leaves)
	}
	return rapid.Custom(func(t *rapid.T) cty.Value {
		kind := rapid.IntRange(0, 7).Draw(t, "kind")
		if kind == 7 {
			return anyValue(0).Draw(t, "leaf")
		}
		v := cty.TupleVal(rapid.SliceOfN(anyValue(depth-1), 0, 3).Draw(t, "items"))
		if kind >= 4 {
			v = cty.ObjectVal(rapid.MapOfN(rapid.SampledFrom([]string{"a", "b"}), anyValue(depth-1), 0, 2).Draw(t,
				"fields"))
		}
		if ty, found := map[int]cty.Type{
			2: cty.List(cty.DynamicPseudoType),
			3: cty.Set(cty.DynamicPseudoType),
			6: cty.Map(cty.DynamicPseudoType),
		}[kind]; found {
			if converted, err := newContext(t).Safely(func() (cty.Value, error) {
				return convert.Convert(v, ty)
			}); err == nil {
				return converted
			}
		}
		return v
	})
}

// typeFor makes a type that the type of a value may well convert to.
func typeFor(t *rapid.T, from cty.Type) cty.Type {
	choice := rapid.IntRange(0, 5).Draw(t, "choice")
	parts := partTypes(from)
	if choice == 0 || len(parts) == 0 {
		return rapid.SampledFrom([]cty.Type{cty.DynamicPseudoType, from, cty.String, cty.Number, cty.List(cty.DynamicPseudoType)}).Draw(t, "type")
	}
	first := typeFor(t, parts[0])
	last := typeFor(t, parts[len(parts)-1])
	switch {
	case choice <= 2:
		return collectionOf(from, first)
	case IsMapping(from):
		return cty.ObjectWithOptionalAttrs(map[string]cty.Type{"a": first, "b": last}, []string{"b"})
	case choice == 3:
		return cty.Tuple([]cty.Type{first, last})
	}
	return cty.Set(first)
}

func newContext(t *rapid.T) *Context {
	return NewContext(&renderer.Options{}, budget.New(t.Context(), budget.DefaultLimits()), ".")
}

func TestUnifyAnswersAsCty(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(anyValue(rapid.IntRange(1, 3).Draw(t, "depth")), 2, 3).Draw(t, "values")
		want, _ := convert.UnifyUnsafe(typesOf(values))
		if got := newContext(t).Unify(values...); !got.Equals(want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	})
}

func TestConvertAnswersAsCty(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		v := anyValue(rapid.IntRange(1, 3).Draw(t, "depth")).Draw(t, "value")
		ty := typeFor(t, v.Type())
		want, wantErr := newContext(t).Safely(func() (cty.Value, error) { return convert.Convert(v, ty) })
		if wantErr == nil && !want.Type().Equals(want.Type().WithoutOptionalAttributesDeep()) {
			t.Skip("cty leaves optional attributes in the type of a null")
		}
		got, err := newContext(t).Convert(v, ty)
		if (err == nil) != (wantErr == nil) || err == nil && !got.RawEquals(want) {
			t.Errorf("to %#v\ngot  %#v, %v\nwant %#v, %v", ty, got, err, want, wantErr)
		}
	})
}
