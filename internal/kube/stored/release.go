package stored

import (
	"sync"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
)

// Defaults are those of one release of Kubernetes, with its default feature gates.
type Defaults struct{ rules byType }

// built has the Defaults of each minor release that was asked for.
var built sync.Map

// DefaultsOf returns the defaults of a minor release.
func DefaultsOf(minor int) *Defaults {
	defaults, found := built.Load(minor)
	if !found {
		r := release(minor)
		tables := index(podDefaults(r), workloadDefaults(r), networkDefaults(r), clusterDefaults(r))
		defaults, _ = built.LoadOrStore(minor, &Defaults{tables})
	}
	return defaults.(*Defaults)
}

// release is the minor release for which the tables are built.
type release int

// gated applies rules if the release has a feature gate on by default.
func (r release) gated(gate schema.Gate, list ...rule) rule { return onlyIf(gate.OnIn(int(r)), list) }

// since applies rules from a release on.
func (r release) since(first release, list ...rule) rule { return onlyIf(r >= first, list) }

func onlyIf(applies bool, list rules) rule {
	if !applies {
		list = nil
	}
	return rule{list.fill, list.drop}
}
