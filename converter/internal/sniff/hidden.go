package sniff

import "github.com/kubeplain/kubeplain/internal/wordlist"

// IsToolFolder reports whether a folder has what a CI service or an editor uses, or what Ansible has installed. The
// objects there are mostly for a cluster of tests.
func IsToolFolder(name string) bool {
	const names = ".github .gitlab .gitlab-ci .gitea .forgejo .circleci .buildkite .woodpecker .tekton .ci " +
		".devcontainer .vscode .idea .history .ansible .kube .venv .tox .cache"
	return wordlist.Has(names, name)
}

// IsDataFolder reports whether a folder has the working data of git, Terraform or Terragrunt.
func IsDataFolder(name string) bool { return wordlist.Has(".git .terraform .terragrunt-cache", name) }
