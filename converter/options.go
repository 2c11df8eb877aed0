package converter

import (
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/render/ansible"
)

// ConfigName is the name of a repository's configuration file.
const ConfigName = project.ConfigName

// The settings. Each field is the flag, and the key of kubeplain.yaml, of the same name.
type (
	// Options say how inputs are read and rendered. The zero value is ready for use.
	Options = project.Options
	// VarFile is a variables file: YAML, JSON or, by its name, .tfvars.
	VarFile = project.VarFile
	// StandIn is a Jinja expression that answers for a filter, test or lookup that is never run.
	StandIn = project.StandIn
	// SearchOptions are the settings of the functions that search a repository. They win over its [ConfigName].
	SearchOptions = project.SearchOptions
	// CompareOptions say what counts as a difference, and what may be shown of one.
	CompareOptions = project.CompareOptions
	// TreeOptions say how a converted folder is written.
	TreeOptions = project.TreeOptions
)

// Kind is the language of an input, as --from takes it.
type Kind = sniff.Language

// The languages. The zero value means that each input's name and content decide.
const (
	Jinja     = sniff.Jinja
	Terraform = sniff.Terraform
	Ansible   = sniff.Ansible
	Manifests = sniff.Manifests
)

// Form is a normal form of objects.
type Form = project.Form

// The normal forms. The zero value means Clean.
const (
	// AsWritten leaves objects, and their order, as the source sends them.
	AsWritten = project.AsWritten
	// Clean drops what the server owns, and gives keys and objects one order.
	Clean = project.Clean
	// Canonical also drops the server's defaults, and gives equal values one spelling.
	Canonical = project.Canonical
)

// Missing is a way to handle a value that is not supplied, or that cannot be known offline.
type Missing = project.Missing

// The ways. The zero value means MissingError.
const (
	// MissingError names every such value, and yields nothing.
	MissingError = project.MissingError
	// MissingPlaceholder writes a marked placeholder for each, with a warning.
	MissingPlaceholder = project.MissingPlaceholder
)

// HelmForm is what a Helm release becomes.
type HelmForm = helm.Form

// The forms. With the zero value, a release is a step that is not rendered.
const (
	// HelmFlux is a HelmRelease with its source, fit to adopt the installed release.
	HelmFlux = helm.Flux
	// HelmArgoCD is an Application.
	HelmArgoCD = helm.ArgoCD
	// HelmObjects is the chart's own objects, from the helm on PATH, which may reach the network.
	HelmObjects = helm.Objects
)

// Layout says how objects are spread over files.
type Layout = project.Layout

// The layouts.
const (
	FilePerObject = project.FilePerObject
	FilePerSource = project.FilePerSource
	Overlays      = project.Overlays
)

// SecretPolicy says what becomes of objects that hold protected values. With none, they are left out and their source
// is partial.
type SecretPolicy = project.SecretPolicy

// The policies.
const (
	// WriteSecrets writes them to files that only their owner may read, with a warning.
	WriteSecrets = project.WriteSecrets
	// OmitSecrets leaves them out knowingly.
	OmitSecrets = project.OmitSecrets
	// ExternalSecrets writes an ExternalSecret in place of each Secret.
	ExternalSecrets = project.ExternalSecrets
)

// GitOps is a tool that applies a folder of a git repository.
type GitOps = project.GitOps

// The tools.
const (
	ArgoCD = project.ArgoCD
	Flux   = project.Flux
)

// ExtraVars reads an argument of ansible-playbook's --extra-vars: "k=v k2=v2", inline JSON or YAML, or @file.
func ExtraVars(argument string) (VarFile, error) {
	if path, isFile := strings.CutPrefix(argument, "@"); isFile {
		return VarFile{Path: path}, nil
	}
	text, err := ansible.InlineVars(argument)
	return VarFile{Path: project.ExtraVarsName, Text: text + "\n"}, err
}

// ParseStandIn reads an argument of --stand-in: filter:NAME=EXPRESSION, or the same with test or lookup.
func ParseStandIn(argument string) (StandIn, error) { return project.ParseStandIn(argument) }
