package eval

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/internal/trace"
)

func describeTuple(origin *trace.Origin, inputs trace.Inputs) {
	parts := map[string]*trace.Origin{}
	for i, item := range inputs.Evaluated() {
		parts[strconv.Itoa(i)] = item
	}
	asCollection(origin, parts)
}

func describeObject(origin *trace.Origin, inputs trace.Inputs) {
	parts := map[string]*trace.Origin{}
	for pair := range slices.Chunk(inputs.Evaluated(), 2) {
		if len(pair) == 2 {
			pair[1].KeyFrom = pair[0]
			parts[trace.KeyText(pair[0])] = pair[1]
		}
	}
	asCollection(origin, parts)
}

func asCollection(origin *trace.Origin, parts map[string]*trace.Origin) {
	origin.Kind = trace.Collection
	origin.Inputs = nil
	origin.Part = trace.Parts(parts)
}

func describeFor(origin *trace.Origin, x *hclsyntax.ForExpr, inputs trace.Inputs) {
	if x.Group {
		origin.Kind = trace.Moved
		return
	}
	parts := map[string]*trace.Origin{}
	var guards *trace.Guard
	var key *trace.Origin
	for _, input := range inputs {
		switch input.Syntax {
		case nil:
		case x.CondExpr:
			guards = (*trace.Guard)(nil).With(conditionGuard(x.CondExpr, input.Origin))
		case x.KeyExpr:
			key = input.Origin
		case x.ValExpr:
			name := strconv.Itoa(len(parts))
			if key != nil {
				name = trace.KeyText(key)
			}
			parts[name] = &trace.Origin{Guards: guards, KeyFrom: key, Convert: input.Origin.Value}
			sameAs(parts[name], input.Origin)
		}
	}
	if len(parts) > 0 {
		asCollection(origin, parts)
	}
}
