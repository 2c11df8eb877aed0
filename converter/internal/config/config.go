// Package config reads and writes kubeplain.yaml. docs/kubeplain.schema.json describes the same format for editors.
package config

import "go.yaml.in/yaml/v3"

// formatVersion is the format that this release writes, and the newest that it reads.
const formatVersion = 1

// File is a whole configuration.
type File struct {
	Version int               `yaml:"version"`
	Targets map[string]Target `yaml:"targets"`
}

// Target is a set of sources that goes to one folder, or to one folder an environment.
type Target struct {
	// Sources are paths. With none, the configuration's whole folder is searched.
	Sources      []string `yaml:"sources"`
	Settings     `yaml:",inline"`
	Environments map[string]Settings `yaml:"environments"`
}

// Settings are what a target, and on top of it an environment, may set. Each is the flag of the same name.
type Settings struct {
	Out     string   `yaml:"out"`
	Include []string `yaml:"include"`
	Exclude []string `yaml:"exclude"`
	Layout  string   `yaml:"layout" enum:"object source"`
	Secrets string   `yaml:"secrets" enum:"write omit"`

	Vars     yaml.Node `yaml:"vars"`
	VarFiles []string  `yaml:"varFiles"`
	Defaults []string  `yaml:"defaults"`
	Missing  string    `yaml:"missing" enum:"error placeholder"`

	Inventories        []string `yaml:"inventories"`
	Host               string   `yaml:"host"`
	Tags               []string `yaml:"tags"`
	SkipTags           []string `yaml:"skipTags"`
	VaultPasswordFiles []string `yaml:"vaultPasswordFiles"`
	TemplatePaths      []string `yaml:"templatePaths"`
	AnsibleVersion     string   `yaml:"ansibleVersion"`
	Cluster            []string `yaml:"cluster"`
	TerraformState     string   `yaml:"tfState"`

	Normalize   string   `yaml:"normalize" enum:"none clean canonical"`
	UpgradeAPIs *bool    `yaml:"upgradeApis"`
	KubeVersion string   `yaml:"kubeVersion"`
	CRDs        []string `yaml:"crds"`

	Namespace string   `yaml:"namespace"`
	Ignore    []string `yaml:"ignore"`
	Disable   []string `yaml:"disable"`
}
