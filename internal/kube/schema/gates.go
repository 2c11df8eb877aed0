package schema

import (
	"strconv"
	"strings"
	"sync"
)

// Gate is the name of a feature gate in Kubernetes' source.
type Gate string

var gates = sync.OnceValue(func() map[Gate]int {
	since := map[Gate]int{}
	for row := range rows("gate") {
		name, release, _ := strings.Cut(row, " ")
		since[Gate(name)], _ = strconv.Atoi(release) // the table is ours
	}
	return since
})

// Since returns the release from which the gate is on by default, or 0 if the newest has it off.
func (g Gate) Since() int { return gates()[g] }

// OnIn reports whether a release has the gate on by default. A release outside the table counts as the nearest.
func (g Gate) OnIn(release int) bool { return g.Since() != 0 && g.Since() <= max(release, Oldest) }
