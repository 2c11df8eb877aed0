package converter

import (
	"io"
	"strings"
	"time"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible"
)

// Kind is a kind of input.
type Kind string

// The kinds of input. The zero value means that each input's name and content decide.
const (
	Jinja     = Kind(sniff.Jinja)
	Terraform = Kind(sniff.Terraform)
	Ansible   = Kind(sniff.Ansible)
	Manifests = Kind(sniff.Manifests)
)

// Form is a normal form of objects.
type Form string

// The normal forms. The zero value means Clean.
const (
	// AsWritten leaves objects, and their order, as the source yields them.
	AsWritten Form = "none"
	// Clean drops what the server owns, and gives keys and objects one order.
	Clean Form = "clean"
	// Canonical also drops the server's defaults, and gives equal values one spelling.
	Canonical Form = "canonical"
)

// Missing is a way to deal with a value that is not supplied, or that cannot be known offline.
type Missing string

// The ways. The zero value means MissingError.
const (
	// MissingError names every such value, and yields nothing.
	MissingError Missing = "error"
	// MissingPlaceholder writes a marked placeholder for each, with a warning.
	MissingPlaceholder Missing = "placeholder"
)

// Options say how inputs are read and rendered. The zero value is ready for use.
type Options struct {
	// Dir is the working folder, which relative paths start from. Empty means the process's.
	Dir string
	// Root is the only folder that sources may read under. Empty means the git work tree around Dir, else Dir,
	// and the folders of the inputs, TemplatePaths and Inventories.
	Root string
	// From overrides the kind of every input. In a search of a folder it finds sources of that kind alone.
	From Kind
	// Stdin is read for the path "-". [Diff] reads it once, so both sides must have the same.
	Stdin io.Reader
	// Env is the environment that sources see, as from [os.Environ]. Nil hides it.
	Env []string

	// VarFiles are in rising precedence.
	VarFiles []VarFile
	// Vars are in rising precedence, and win over VarFiles.
	Vars []render.Var
	// Defaults are paths of variable files that every other value wins over.
	Defaults []string
	// Missing says what an unknown value gives.
	Missing Missing

	// Skip leaves out the steps whose names match a pattern, and Only all others.
	Skip []string
	Only []string

	// AnsibleVersion is the ansible-core version whose answers to give. Empty means 2.19 and later.
	AnsibleVersion string
	// TemplatePaths are more folders for include, import and file lookups.
	TemplatePaths []string
	// Inventories, Host, Tags, SkipTags and VaultPasswordFiles are as for ansible-playbook; Host is its --limit.
	Inventories        []string
	Host               string
	Tags, SkipTags     []string
	VaultPasswordFiles []string
	// Cluster has paths of manifests that k8s_info and the k8s lookup answer from.
	Cluster []string
	// TerraformState is the path of a state file, or of the output of `terraform show -json`.
	TerraformState string

	// Normalize is the form of the objects that are printed or written.
	Normalize Form
	// UpgradeAPIs rewrites the API versions that KubeVersion no longer serves.
	UpgradeAPIs bool
	// KubeVersion is the target cluster's version, such as 1.34. Empty means the newest that is known.
	KubeVersion string
	// CRDs has paths of manifests that define custom resources, besides the CRDs among the inputs.
	CRDs []string

	// LimitFactor, if above 1, multiplies the limits of size, work and time.
	LimitFactor int64
	// TimeLimit, unless zero, is the most processor time for one input, up to an hour before the factor.
	TimeLimit time.Duration

	// untrusted has the paths that a repository's configuration names. Unlike the caller's, they never widen the root.
	untrusted map[string]bool
	// streams, unless nil, are shared with other sessions.
	streams *streams
}

// VarFile is a variables file: YAML, JSON or, by its name, .tfvars.
type VarFile struct {
	Path string
	// Text, unless empty, stands in for the content. Path is then only a name for messages.
	Text string
}

// ExtraVars reads an argument of ansible-playbook's --extra-vars: "k=v k2=v2", inline JSON or YAML, or @file.
func ExtraVars(argument string) (VarFile, error) {
	if path, isFile := strings.CutPrefix(argument, "@"); isFile {
		return VarFile{Path: path}, nil
	}
	text, err := ansible.InlineVars(argument)
	return VarFile{Path: "<extra-vars>", Text: text + "\n"}, err
}

func (o *Options) placeholders() bool { return o.Missing == MissingPlaceholder }

func (o *Options) limits() budget.Limits {
	const maxFactor = 1 << 20 // keeps the products far from overflow
	limits := budget.DefaultLimits()
	limits.Time = min(o.TimeLimit, time.Hour)
	return limits.Times(min(max(o.LimitFactor, 1), maxFactor))
}

func environment(pairs []string) map[string]string {
	if pairs == nil {
		return nil
	}
	values := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return values
}
