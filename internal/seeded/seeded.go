// Package seeded runs property tests on the same cases every time.
package seeded

import (
	"flag"
	"strconv"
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

// CheckSlow is [Check] with a tenth of the cases, for a property that takes milliseconds. The test must not be
// parallel.
func CheckSlow(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	setDefaults()
	checks := flag.Lookup("rapid.checks").Value
	all := checks.String()
	count, _ := strconv.Atoi(all) // the flag is a number
	_ = checks.Set(strconv.Itoa(max(count/10, 1)))
	defer func() { _ = checks.Set(all) }()
	rapid.Check(t, property)
}
