// Package converter turns Ansible templates and playbooks, Terraform modules and manifests into plain Kubernetes
// objects. It is everything that the kubeplain command does, one function a command: [Render], [Diff], [Check],
// [Convert], [Vars] and [Init].
//
// Each returns its result with a list of diagnostics, which [WriteDiagnostics] prints. The result is nil when
// the list has an error that left nothing to report. No function prints or exits, and sources see only the
// environment that [Options] gives them. The process's environment goes to git alone, for a [Side] with a revision.
package converter
