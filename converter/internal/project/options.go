// Package project turns what the caller asks for, and what kubeplain.yaml adds, into jobs: sets of sources, each with
// its settings and its folder. Paths are made absolute here, once.
//
// An option is one field of the types in this file. Its tags say the rest: yaml is its key in kubeplain.yaml, enum the
// words that it takes, path that it names files, and merge:"replace" that a list does not add to a weaker one.
package project

import (
	"io"
	"time"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/render"
)

// Options say how inputs are read and rendered. The zero value is ready for use.
type Options struct {
	// Dir is the working folder, which relative paths start from. Empty means the process's.
	Dir string `yaml:"-"`
	// Root and Roots are the only folders that sources may read under. With none, that is the git work tree around
	// Dir, else Dir, and the folders of the inputs and of TemplatePaths.
	Root  string   `yaml:"-" path:"true"`
	Roots []string `yaml:"-" path:"true"`
	// From overrides the language of every input. In a search of a folder it finds sources in that language alone.
	From sniff.Language `yaml:"-"`
	// Stdin is read for the path "-". A comparison reads it once, so both sides must have the same.
	Stdin io.Reader `yaml:"-"`

	// Env has the NAME=VALUE pairs that sources see, as from [os.Environ].
	Env []string `yaml:"-"`
	// HiddenEnv has pairs that sources see only if AllowEnv matches the name. Reading another gives a missing value.
	HiddenEnv []string `yaml:"-"`
	// AllowEnv has patterns of names, in which * matches any run of characters.
	AllowEnv []string `yaml:"env"`
	// NoEnv ignores the patterns that kubeplain.yaml has under env, and Terraform's settings among HiddenEnv.
	NoEnv bool `yaml:"-"`

	// VarFiles are variables files, lower precedence first.
	VarFiles []VarFile `yaml:"-"`
	// Vars are single values, lower precedence first. They win over VarFiles.
	Vars []render.Var `yaml:"-"`
	// Defaults are variables files that every other value wins over.
	Defaults []string `yaml:"defaults" path:"true"`
	// Missing says how to handle missing values.
	Missing Missing `yaml:"missing" enum:"error placeholder"`

	// Skip leaves out the steps whose names match a pattern, and Only all others.
	Skip []string `yaml:"skip"`
	Only []string `yaml:"only" merge:"replace"`

	// Helm is what a Helm release becomes. Empty means a step that is not rendered.
	Helm helm.Form `yaml:"helm" enum:"flux argocd objects"`

	// AnsibleVersion is the ansible-core version whose answers to give. Empty means 2.19 and later.
	AnsibleVersion string `yaml:"ansibleVersion"`
	// TemplatePaths are more folders for include, import and file lookups.
	TemplatePaths []string `yaml:"templatePaths" path:"true"`
	// Inventories, Host, Tags, SkipTags and VaultPasswordFiles are as for ansible-playbook; Host is its --limit.
	Inventories        []string `yaml:"inventories" path:"true"`
	Host               string   `yaml:"host"`
	Tags               []string `yaml:"tags" merge:"replace"`
	SkipTags           []string `yaml:"skipTags"`
	VaultPasswordFiles []string `yaml:"vaultPasswordFiles" path:"true" merge:"replace"`
	// OperatorResource is the custom resource to reconcile. With it, a folder that has a watches.yaml is an operator.
	OperatorResource string `yaml:"operatorResource" path:"true"`
	// StandIns answer for the plugins that are never run. A later one wins.
	StandIns []StandIn `yaml:"standIns"`

	// Cluster has the manifests of what is in the cluster before the source runs.
	Cluster []string `yaml:"cluster" path:"true"`
	// TerraformState is a state file, or the output of `terraform show -json`.
	TerraformState string `yaml:"tfState" path:"true"`

	// Normalize is the form of the objects that are printed or written.
	Normalize Form `yaml:"normalize" enum:"none clean canonical"`
	// UpgradeAPIs rewrites the API versions that KubeVersion no longer serves.
	UpgradeAPIs bool `yaml:"-"`
	// KubeVersion is the target cluster's version, such as 1.34. Empty means the newest that is known.
	KubeVersion string `yaml:"kubeVersion"`
	// CRDs has manifests that define custom resources, besides the CRDs among the inputs.
	CRDs []string `yaml:"crds" path:"true"`

	// LimitFactor, if above 1, multiplies the limits of size, work and time.
	LimitFactor int64 `yaml:"-"`
	// TimeLimit, unless zero, is the most processor time for one input, up to an hour before the factor.
	TimeLimit time.Duration `yaml:"-"`
}

// VarFile is a variables file: YAML, JSON or, by its name, .tfvars.
type VarFile struct {
	Path string
	// Text, unless empty, stands in for the content. Path is then only a name for messages.
	Text string
	// Variable, unless empty, names the one variable whose value is the whole text of the file.
	Variable string
}

// ExtraVarsName is the path of the [VarFile] that an argument of --extra-vars becomes.
const ExtraVarsName = "<extra-vars>"

// Form is a normal form of objects.
type Form string

// The normal forms. The zero value means Clean.
const (
	AsWritten Form = "none"
	Clean     Form = "clean"
	Canonical Form = "canonical"
)

// Missing is a way to handle a value that is not supplied, or that cannot be known offline.
type Missing string

// The ways. The zero value means MissingError.
const (
	MissingError       Missing = "error"
	MissingPlaceholder Missing = "placeholder"
)

// CompareOptions say what counts as a difference, and what may be shown of one.
type CompareOptions struct {
	// Namespace stands in where a namespaced object names none.
	Namespace string `yaml:"namespace"`
	// Ignore has rules that leave values or objects out, as --ignore takes them.
	Ignore []string `yaml:"ignore"`
	// OnlyLeft compares only the objects that the left side has, as against a dump of a whole cluster.
	OnlyLeft bool `yaml:"-"`
	// ShowSecrets shows protected values, which are masked otherwise.
	ShowSecrets bool `yaml:"-"`
}

// TreeOptions say how a converted folder is written. An empty setting is the configuration's, else the one that the
// folder was last written with, else the default.
type TreeOptions struct {
	Layout  Layout       `yaml:"layout" enum:"object source overlays"`
	Secrets SecretPolicy `yaml:"secrets" enum:"write omit external"`
	// SecretStore names the ClusterSecretStore of ExternalSecrets. Empty means "default".
	SecretStore string `yaml:"secretStore"`
	// GitOps, unless empty, is the tool that is to apply the folder.
	GitOps GitOps `yaml:"gitops" enum:"argocd flux"`
	// RepoURL and RepoBranch are where that tool finds the folder. Empty means what git says of the work tree.
	RepoURL    string `yaml:"repoUrl"`
	RepoBranch string `yaml:"repoBranch"`
	// Force also overwrites and removes files that a person made or edited, or that a run cannot account for.
	Force bool `yaml:"-"`
}

// Layout says how objects are spread over files.
type Layout string

// The layouts. The default is FilePerObject.
const (
	FilePerObject Layout = "object"
	FilePerSource Layout = "source"
	// Overlays gives the environments of a target one base, and an overlay each.
	Overlays Layout = "overlays"
)

// SecretPolicy says what becomes of objects that hold protected values. With none, they are left out and their source
// is partial.
type SecretPolicy string

// The policies.
const (
	WriteSecrets    SecretPolicy = "write"
	OmitSecrets     SecretPolicy = "omit"
	ExternalSecrets SecretPolicy = "external"
)

// GitOps is a tool that applies a folder of a git repository.
type GitOps string

// The tools.
const (
	ArgoCD GitOps = "argocd"
	Flux   GitOps = "flux"
)

// SearchOptions are the settings of the functions that search a repository. They win over its kubeplain.yaml.
type SearchOptions struct {
	Options
	// Include and Exclude choose sources by glob patterns, relative to the repository. What an earlier run wrote
	// for the other sources stays.
	Include []string
	Exclude []string
	// Targets and Environments choose among those of the configuration. Empty means all.
	Targets      []string
	Environments []string
	// Progress, unless nil, is told how many candidates have been dealt with. Calls do not overlap.
	Progress func(done, total int)
}
