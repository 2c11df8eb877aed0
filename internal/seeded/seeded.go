// Package seeded runs property tests on the same cases every time.
package seeded

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var setDefaults = sync.OnceFunc(func() {
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": "1000"}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
})

// Check is [rapid.Check] with a fixed seed. The flags -rapid.seed and -rapid.checks choose other cases, and more.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	setDefaults()
	rapid.Check(t, property)
}
