package templar

import (
	"slices"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func newTemplar(t *testing.T, vars *py.Dict) *Templar {
	config := Config{}
	config.Placeholders = true
	session := NewEngine(config).NewSession(budget.New(t.Context(), budget.DefaultLimits()))
	return session.Templar(Vars{Dict: vars}, Paths{})
}

func TestNodesKeepMarks(t *testing.T) {
	templar := newTemplar(t, py.DictOf("pin", ProtectRaw(7)))
	at := render.Range{File: "a.yml", Line: 3}
	value := templar.MarkedValue(RawText("{{ {'pin': pin + 1, 'host': 'h', 1: [2.5, none], 'tag': tag} }}", at))
	node := templar.ToNode(templar.FromNode(templar.ToNode(value, at)), at)
	for key, want := range map[string]rendered.Marks{
		"pin":  rendered.Protected,
		"host": 0,
		"1":    0,
		"tag":  rendered.Placeholder,
	} {
		if got := node.Get(key); got.Marks != want || got.Range() != at {
			t.Errorf("%s: %+v", key, got)
		}
	}
	if node.Get("pin").Text != "8" || node.Get("1").Items[0].Text != "2.5" {
		t.Errorf("got %+v", node.Fields)
	}
}

func TestOnlyUsesThatDecideNothingArePrinted(t *testing.T) {
	templar := newTemplar(t, py.DictOf("inner", RawText("x{{ nested }}", render.Range{File: "v.yml"})))
	const text = "{{ shown }} {{ computed | upper ~ 'a' }} {% if tested %}{% endif %}{% if inner %}{% endif %}"
	at := render.Range{File: "a.yml", Line: 1}
	templar.ReportPrinted(templar.MarkedValue(RawText(text, at)).(*py.Marker), at)
	if len(templar.Unknowns) != 4 {
		t.Fatalf("got %v", templar.Unknowns)
	}
	for _, use := range templar.Unknowns {
		if want := use.Name == "shown" || use.Name == "computed"; use.Printed != want {
			t.Errorf("%s: Printed is %v", use.Name, use.Printed)
		}
	}
}

func TestVariablesHasTheNamesOfBranchesNotTaken(t *testing.T) {
	templar := newTemplar(t, py.DictOf("on", false, "unused", 1))
	templar.Value(RawText("{{ hidden if on else 1 }}", render.Range{File: "a.yml"}))
	if got := templar.Variables(); !slices.Equal(got, []string{"hidden", "on"}) {
		t.Errorf("got %v", got)
	}
}

func TestAnUnsetEnvironmentVariableIsNotedOnce(t *testing.T) {
	templar := newTemplar(t, &py.Dict{})
	for range 2 {
		if value, isSet := templar.Getenv("REGION"); value != "" || isSet {
			t.Errorf("got %q, %v", value, isSet)
		}
	}
	if len(templar.UnsetEnv) != 1 || templar.UnsetEnv[0].Name != "REGION" {
		t.Errorf("got %v", templar.UnsetEnv)
	}
}
