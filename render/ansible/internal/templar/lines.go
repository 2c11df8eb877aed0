package templar

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// LinesOf maps the text that a block scalar has given to the block's lines. It reports false where they are simply in
// step. Otherwise it renders the block again, since values are rendered without their lines.
func (t *Templar) LinesOf(raw py.Value, text string) (lines rendered.LineMap, isMapped bool) {
	source, isSource := raw.(*Source)
	if !isSource || source.Folded {
		return lines, false
	}
	if !strings.Contains(source.Text, "{%") && strings.Count(source.Text, "\n") == strings.Count(text, "\n") {
		return lines, false
	}
	t.Try(func() {
		template, err := t.parseSource(source, false, true)
		if err != nil || template.template == nil {
			return
		}
		var v py.Value
		v, lines = t.RenderFile(template.template, t.newContext(DefaultSettings()))
		again, isText := py.Plain(v).(string)
		isMapped = isText && trace.IsSameText(again, text)
	})
	return lines, isMapped
}
