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
		postponeFirstCollection()
	}
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// postponeFirstCollection lets the heap reach 32 MiB in place of 4, within which most runs end. Larger runs
// then collect at the usual pace, so their memory does not grow.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
