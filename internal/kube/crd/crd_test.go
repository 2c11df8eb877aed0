package crd_test

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/kube/crd"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func TestFillAndReduce(t *testing.T) {
	schema := field.FromJSON(`{"properties": {
		"size": {"default": 1}, "note": {"nullable": true, "default": "none"}, "plain": {},
		"tail": {"default": {}, "properties": {"length": {"default": 3}}}}}`)
	for _, c := range []struct{ written, filled, reduced string }{
		{`{}`, `{"size": 1, "note": "none", "tail": {"length": 3}}`, `{}`},
		{
			`{"size": null, "note": null, "plain": null, "odd": null}`,
			`{"size": 1, "note": null, "odd": null, "tail": {"length": 3}}`,
			`{"note": null, "odd": null}`,
		},
		{
			`{"size": 0, "tail": {"length": 3, "bow": true}}`,
			`{"size": 0, "note": "none", "tail": {"length": 3, "bow": true}}`,
			`{"size": 0, "tail": {"bow": true}}`,
		},
	} {
		node := field.FromJSON(c.written)
		crd.Fill(node, schema)
		if !node.Equal(field.FromJSON(c.filled)) {
			t.Errorf("%s is filled to %s", c.written, manifest.AppendJSON(nil, node))
		}
		crd.Reduce(node, schema)
		if !node.Equal(field.FromJSON(c.reduced)) {
			t.Errorf("%s is reduced to %s", c.written, manifest.AppendJSON(nil, node))
		}
	}
}

func TestARequiredDefaultStays(t *testing.T) {
	node := field.FromJSON(`{"size": 1}`)
	crd.Reduce(node, field.FromJSON(`{"required": ["size"], "properties": {"size": {"default": 1}}}`))
	if node.Get("size") == nil {
		t.Error("size is dropped")
	}
}

func TestDefaultsCannotMultiplyWithoutEnd(t *testing.T) {
	const depth = 40
	const level = `{"properties": {"a": {"default": [{}, {}, {}], "items": `
	schema := field.FromJSON(strings.Repeat(level, depth) + "{}" + strings.Repeat("}}}", depth))
	node := manifest.NewMap()
	crd.Fill(node, schema)
	if len(manifest.AppendJSON(nil, node)) > 100_000 {
		t.Error("the defaults grew past their allowance")
	}
}
