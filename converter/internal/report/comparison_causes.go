package report

import (
	"cmp"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
)

// changeCauses prints the variables behind a difference: how each differs, or its value if only one side has variables.
func (t terminal) changeCauses(indent string, causes []diff.Cause) {
	for _, cause := range causes {
		if cause.Left == nil || cause.Right == nil {
			t.line(faint, indent+"from "+cause.Name+" = "+settingText(cmp.Or(cause.Left, cause.Right)))
		} else {
			t.line(faint, indent+"because "+cause.Name+": "+settingText(cause.Left)+" → "+settingText(cause.Right))
		}
	}
}

func settingText(setting *diff.Setting) string {
	if setting.Value == nil && setting.Summary == "" {
		return "not set"
	}
	text := valueText(setting.Value, setting.Summary)
	if place := placeText(setting.Range); place != "" {
		text += " (" + place + ")"
	}
	return text
}
