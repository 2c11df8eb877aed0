// Command kubeplain renders Ansible templates, playbooks and Terraform modules offline to plain Kubernetes YAML,
// and compares, checks and converts them. The work is package converter's; this one has flags and exit statuses.
package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

func main() {
	if os.Getenv("GOGC") == "" {
		collectLate(800)
	}
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// collectLate lets the heap reach 32 MiB in place of 4, within which most runs end. Each collection then halves
// the allowance until it is the usual one, so a large run takes no more memory than it would without this.
func collectLate(percent int) {
	const usual = 100
	if debug.SetGCPercent(percent); percent > usual {
		runtime.AddCleanup(new([32]byte), collectLate, percent/2)
	}
}
