package rules

import (
	"fmt"
	"math"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
)

// since applies checks from a release on, and before until it.
func since(release int, checks ...check) check { return during(release, math.MaxInt, checks...) }

func before(release int, checks ...check) check { return during(0, release, checks...) }

func during(from, to int, checks ...check) check {
	each := all(checks...)
	return func(p *place) {
		if from <= p.release && p.release < to {
			each(p)
		}
	}
}

// gated applies checks in the releases that have a feature gate on by default.
func gated(gate schema.Gate, checks ...check) check { return byGate(gate, all(checks...), all()) }

func byGate(gate schema.Gate, on, off check) check {
	return func(p *place) {
		if gate.OnIn(p.release) {
			on(p)
		} else {
			off(p)
		}
	}
}

// relaxedBy applies the strict check until a gate is on, and then the relaxed one. A value that only the relaxed one
// allows gets a hint at the gate.
func relaxedBy(gate schema.Gate, strict, relaxed check) check {
	return byGate(gate, relaxed, func(p *place) {
		earlier := len(p.found)
		strict(p)
		if len(p.found) > earlier && p.passes(relaxed) {
			p.found[earlier].Hint = "it needs the feature gate " + string(gate) + ", which " + defaultState(gate)
		}
	})
}

// droppedWithout warns of a value that the server discards while a gate is off.
func droppedWithout(gate schema.Gate) check {
	return byGate(gate, all(), func(p *place) { p.warnOfDroppedField(gate) })
}

// oneOfGated allows some values, and more behind a gate.
func oneOfGated(values string, gate schema.Gate, more string) check {
	return relaxedBy(gate, oneOf(values), oneOf(values+" "+more))
}

// passes tries a check without reporting what it finds.
func (p *place) passes(c check) bool {
	trial := *p
	trial.report = &report{object: p.object, release: p.release}
	c(&trial)
	return len(trial.found) == 0
}

func defaultState(gate schema.Gate) string {
	if gate.Since() == 0 {
		return fmt.Sprintf("is off by default up to Kubernetes 1.%d", schema.Release)
	}
	return fmt.Sprintf("is on by default from Kubernetes 1.%d", gate.Since())
}

// refuseAbsentField reports a field that only other releases have.
func (p *place) refuseAbsentField(f *schema.Field) {
	if f.Since > p.release {
		p.keyAlone().refuse(UnknownField, "is a field only from Kubernetes 1.%d on", f.Since).
			withHint(fmt.Sprintf("the target is 1.%d; remove it, or set --kube-version", p.release))
		return
	}
	p.keyAlone().refuse(UnknownField, "was removed in Kubernetes 1.%d", f.Removed).
		withHint("remove it, or set --kube-version")
}

// warnOfDroppedField reports a field that the server accepts and does not store.
func (p *place) warnOfDroppedField(gate schema.Gate) {
	if p.node.Kind == manifest.Null || p.node.Kind == manifest.List && field.IsBlank(p.node) {
		return
	}
	warning := p.keyAlone().refuse(GatedField, "is dropped by Kubernetes 1.%d unless the feature gate %s is on",
		p.release, gate)
	warning.Severity = render.Warning
	warning.Hint = "that gate " + defaultState(gate)
}

// MayBeNewer turns the finding of an unknown name into a warning, for a target that the table does not know yet.
func MayBeNewer(finding *render.Diagnostic) {
	finding.Severity = render.Warning
	finding.Message += fmt.Sprintf(", unless it is newer than Kubernetes 1.%d", schema.Release)
}

// isNearMiss reports whether a key looks like a slip in the name of a field of the type.
func isNearMiss(key string, t *schema.Type) bool {
	return suggest.Nearest(key, t.FieldNames()) != "" || strings.Trim(key, alphanumeric) != ""
}
