package starter

import (
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// passwordExpression makes the passwords that an operator generates the same in every run.
const passwordExpression = "'stand-in-password'"

// sample is a sample resource of an operator, with the settings under which its output can be checked.
type sample struct {
	// operator and resource are relative to the configuration, with slashes.
	operator string
	resource string
	remark   string
	// fails says that no settings make it render, so that its target is only a comment.
	fails             bool
	generatesPassword bool
	// plugins are those that lack a stand-in, as KIND:NAME.
	plugins []string
	// missing has the names of the values that only a real run has, and ignore the rules for the fields that they
	// reach.
	missing []string
	ignore  []string
	secrets project.SecretPolicy
}

// appendTarget adds the sample's whole target.
func (s *sample) appendTarget(text []byte, name, out string) []byte {
	text = manifest.AppendComment(append(text, "  "...), s.remark)
	margin := "  "
	if s.fails {
		margin += "# "
	}
	for line := range strings.Lines(string(s.appendSettings(appendKey(nil, "", name), out))) {
		text = append(text, margin+line...)
	}
	return text
}

func (s *sample) appendSettings(text []byte, out string) []byte {
	const indent = "  "
	comment := func(remark string) { text = manifest.AppendComment(append(text, indent...), remark) }
	set := func(key, value string) { text = append(text, indent+key+": "+scalar(value)+"\n"...) }
	list := func(key string, items ...string) {
		text = appendKey(text, indent, key)
		for _, item := range items {
			text = append(text, indent+"  - "+scalar(item)+"\n"...)
		}
	}
	list("sources", s.operator)
	set("operatorResource", s.resource)
	if len(s.plugins) > 0 {
		comment("With standIns for " + phrase.Some(s.plugins) + ", more can be checked.")
	}
	if s.generatesPassword {
		list("standIns")
		text = append(
			text,
			indent+"  - lookup: password\n"+indent+"    expression: "+scalar(passwordExpression)+"\n"...)
	}
	if len(s.missing) > 0 {
		comment("Only a real run has " + phrase.Some(s.missing) + `; see "kubeplain vars".`)
		set("missing", string(project.MissingPlaceholder))
	}
	if len(s.ignore) > 0 {
		comment("These fields hold placeholders, so they are not checked. A placeholder anywhere else is drift.")
		list("ignore", s.ignore...)
	}
	if s.secrets == project.WriteSecrets {
		comment("Other objects depend on the Secrets, so all are written. Give this target no real secret.")
	}
	if s.secrets != "" {
		set("secrets", string(s.secrets))
	}
	set("out", out)
	return text
}
