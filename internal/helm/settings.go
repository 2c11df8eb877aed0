package helm

import (
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// Setting is a flag of helm, which each tool has under a name of its own.
type Setting uint8

// The settings. Other is for an argument that no form has.
const (
	Other Setting = iota
	Atomic
	CleanupOnFail
	CreateNamespace
	DependencyUpdate
	DisableHooks
	DisableOpenAPIValidation
	Force
	// MaxHistory is a number, with 0 for no limit.
	MaxHistory
	PassCredentials
	PlainHTTP
	PostRenderer
	Replace
	ReuseValues
	SkipCRDs
	SkipSchemaValidation
	TakeOwnership
	// Timeout is a duration as Go spells it.
	Timeout
	Wait
	WaitForJobs
	// Username, Password and Certificate are those of the chart's repository. No object gets their values.
	Username
	Password
	Certificate
)

// Argument is an argument of a resource or task, other than the name, the chart and the values.
type Argument struct {
	// Name is as the source spells it.
	Name    string
	Setting Setting
	Value   *manifest.Node
	// IsDefault says that the value is the one that the tool would take anyway, so no report names it.
	IsDefault bool
}

// take returns a copy of a setting's value, or nil, and counts the setting as expressed.
func (c *conversion) take(setting Setting) *manifest.Node {
	c.carried[setting] = true
	for _, argument := range c.Arguments {
		if argument.Setting == setting {
			return argument.Value.Clone()
		}
	}
	return nil
}

// ifOn returns a switch that is on or unknown, and otherwise nil.
func (c *conversion) ifOn(setting Setting) *manifest.Node {
	if value := c.take(setting); value.IsTrue() || value.Contains(rendered.Placeholder) {
		return value
	}
	return nil
}

// ifOff returns true for a switch that is off, its placeholder for one that is unknown, and otherwise nil.
func (c *conversion) ifOff(setting Setting) *manifest.Node {
	switch value := c.take(setting); {
	case value.Contains(rendered.Placeholder):
		return value
	case value.IsTrue():
		return nil
	default:
		return manifest.NewBool(true).From(value)
	}
}

// hasCredentials reports whether the repository asks for a login.
func (c *conversion) hasCredentials() bool {
	username := c.take(Username)
	password := c.take(Password)
	return username != nil || password != nil || c.Chart.Login != nil
}
