package project

import (
	"path"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// PasswordStandIn makes the passwords that an operator generates the same in every run.
func PasswordStandIn() StandIn { return StandIn{Lookup: "password", Expression: "'stand-in-password'"} }

// Sample is a sample resource of an operator, with the settings under which its output can be checked.
type Sample struct {
	// Operator and Resource are relative to the configuration, with slashes.
	Operator string
	Resource string
	Remark   string
	// Fails says that no settings make it render, so that its target is only a comment.
	Fails             bool
	GeneratesPassword bool
	// Plugins are those that lack a stand-in, as KIND:NAME.
	Plugins []string
	// Missing has the names of the values that only a real run has, and Ignore the rules for the fields that they reach.
	Missing []string
	Ignore  []string
	Secrets SecretPolicy
}

// appendSamples adds a target for each sample.
func appendSamples(text []byte, samples []Sample, out string) []byte {
	taken := map[string]bool{}
	for _, sample := range samples {
		stem := "sample-" + strings.ToLower(toName(strings.TrimSuffix(path.Base(sample.Resource), path.Ext(sample.Resource))))
		name := stem
		for number := 2; taken[name]; number++ {
			name = stem + "-" + strconv.Itoa(number)
		}
		taken[name] = true
		text = manifest.AppendComment(append(text, "  "...), sample.Remark)
		for line := range strings.Lines(sample.target(name, path.Join(out, name))) {
			if sample.Fails {
				line = "# " + line
			}
			text = append(text, "  "+line...)
		}
	}
	return text
}

func (s Sample) target(name, out string) string {
	text := name + ":\n  sources:\n    - " + scalar(s.Operator) + "  operatorResource: " + scalar(s.Resource)
	comment := func(remark string) { text += "  " + string(manifest.AppendComment(nil, remark)) }
	if s.GeneratesPassword {
		text += "  standIns:\n    - lookup: password\n      expression: " + scalar(PasswordStandIn().Expression)
	}
	if len(s.Plugins) > 0 {
		comment("With standIns for " + phrase.Some(s.Plugins) + ", more can be checked.")
	}
	if len(s.Missing) > 0 {
		comment("Only a real run has " + phrase.Some(s.Missing) + `; see "kubeplain vars".`)
		text += "  missing: placeholder\n"
	}
	if len(s.Ignore) > 0 {
		comment("These fields hold placeholders, so they are not checked. A placeholder anywhere else is drift.")
		text += "  ignore:\n"
	}
	for _, rule := range s.Ignore {
		text += "    - " + scalar(rule)
	}
	if s.Secrets == WriteSecrets {
		comment("Other objects depend on the Secrets, so all are written. Give this target no real secret.")
	}
	if s.Secrets != "" {
		text += "  secrets: " + string(s.Secrets) + "\n"
	}
	return text + "  out: " + scalar(out)
}
