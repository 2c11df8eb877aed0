// Command kubeplain renders Ansible templates, playbooks and Terraform modules offline to plain Kubernetes YAML,
// and compares, checks and converts them. The work is package converter's; this one has flags and exit statuses.
package main

import (
	"os"
	"runtime"
)

// ballastSize keeps the garbage collector from running again and again while the heap is small. The ballast is never
// touched, so it takes no memory.
const ballastSize = 8 << 20

func main() {
	ballast := make([]byte, ballastSize)
	status := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
