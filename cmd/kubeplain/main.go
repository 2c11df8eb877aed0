// Command kubeplain renders Ansible templates, playbooks and Terraform modules offline to plain Kubernetes YAML,
// and compares, checks and converts them. The work is package converter's; this one has flags and exit statuses.
package main

import (
	"io"
	"log"
	"os"
)

func main() {
	if os.Getenv("GOGC") == "" {
		collectLate(0)
	}
	// kustomize's library writes warnings to these two, and one of them quotes values that may be secret.
	stderr := os.Stderr
	os.Stderr = nil
	log.SetOutput(io.Discard)
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, stderr))
}
