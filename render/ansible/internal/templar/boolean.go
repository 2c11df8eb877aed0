package templar

import (
	"strings"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Boolean reads a value as Ansible reads a boolean option.
func Boolean(v py.Value) (truth, valid bool) {
	if text, ok := v.(string); ok {
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "y", "yes", "on", "1", "true", "t":
			return true, true
		case "n", "no", "off", "0", "false", "f":
			return false, true
		}
	} else if py.IsNumber(v) {
		f, _ := v.(float64)
		if n, small := py.SmallInt(v); small || py.Is[float64](v) {
			f += float64(n)
			return f == 1, f == 1 || f == 0
		}
	}
	return false, false
}
