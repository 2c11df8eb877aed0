package py

import (
	"fmt"

	"github.com/kubeplain/kubeplain/render"
)

// The limits that no setting raises.
const (
	// maxIntegerBits bounds integers, whose arithmetic is not linear. Python prints none beyond 14,300 bits.
	maxIntegerBits = 1 << 16
	// maxKeySize keeps a tuple that holds the same tuple many times over from being written out.
	maxKeySize = 1 << 16
	// maxUses bounds what one marker remembers, so that merging markers in a loop stays linear.
	maxUses = 256
)

// LimitError returns the error for a limit that no setting raises.
func LimitError(format string, args ...any) error {
	return render.Errorf(render.Range{}, render.CodeLimit, "the input is past the %s", fmt.Sprintf(format, args...))
}
