package project

import (
	"go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
)

// ConfigName is the name of a repository's configuration file. docs/kubeplain.schema.json describes it for editors.
const ConfigName = sniff.ConfigName

// FormatVersion is the format that this release writes, and the newest that it reads.
const FormatVersion = 1

// Config is a whole kubeplain.yaml.
type Config struct {
	Version int               `yaml:"version"`
	Targets map[string]Target `yaml:"targets"`
}

// Target is a set of sources that goes to one folder, or to one folder per environment.
type Target struct {
	// Sources are paths. With none, the configuration's whole folder is searched.
	Sources      []string `yaml:"sources"`
	Settings     `yaml:",inline"`
	Environments map[string]Environment `yaml:"environments"`
}

// Environment is one set of values for a target.
type Environment struct {
	// Sources add to the target's.
	Sources  []string `yaml:"sources"`
	Settings `yaml:",inline"`
}

// Settings are what flags, an environment and a target may each set, in falling precedence.
type Settings struct {
	Options        `yaml:",inline"`
	CompareOptions `yaml:",inline"`
	TreeOptions    `yaml:",inline"`
	// Filter is the configuration's. What it leaves out is no source at all.
	Filter `yaml:",inline"`

	// Out is the folder of the converted files, or empty.
	Out string `yaml:"out" path:"true"`
	// Disable names the rules that are switched off.
	Disable []string `yaml:"disable"`

	// These are the file's spellings of [Options.VarFiles] and [Options.UpgradeAPIs].
	InlineVars yaml.Node         `yaml:"vars"`
	VarPaths   []string          `yaml:"varFiles" path:"true"`
	VarTexts   map[string]string `yaml:"varsFromFiles"`
	Upgrade    *bool             `yaml:"upgradeApis"`
}
