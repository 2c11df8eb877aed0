package value

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/limit"
)

// CheckNumeral ends the run if a text is too long to read as a number, which takes quadratic time.
func (c *Context) CheckNumeral(text string) {
	if len(text) > limit.Digits {
		c.Budget.Exceed(errNumberSize())
	}
}

// CheckNumber ends the run if a known number has too many digits to print.
func (c *Context) CheckNumber(v cty.Value) {
	exponent := v.AsBigFloat().MantExp(nil)
	if max(exponent, -exponent) > limit.Exponent {
		c.Budget.Exceed(errNumberSize())
	}
}

func errNumberSize() *render.Diagnostic {
	return render.Errorf(render.Range{}, render.CodeLimit,
		"a number is past the size limit of 2 to the power of ±%d", limit.Exponent)
}
