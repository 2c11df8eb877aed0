// Command kubeplain renders Ansible templates, playbooks and Terraform modules offline to plain Kubernetes YAML,
// and compares, checks and converts them. The work is package converter's; this one has flags and exit statuses.
package main

import "os"

func main() {
	if os.Getenv("GOGC") == "" {
		collectLate(0)
	}
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
