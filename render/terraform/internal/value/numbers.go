package value

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/limit"
)

// Numeral charges for reading a text as a number, which takes quadratic time.
func (c *Context) Numeral(text string) { c.Step(NodeSteps/2 + len(text)/32*(len(text)/32)) }

// CheckNumber charges for a known number, and ends the run if it has too many digits to print.
func (c *Context) CheckNumber(v cty.Value) { c.Step(c.numberSteps(v)) }

func (c *Context) numberSteps(v cty.Value) int {
	number := v.AsBigFloat()
	exponent := number.MantExp(nil)
	if max(exponent, -exponent) > limit.Exponent {
		c.Check(errNumberSize())
	}
	// The digits of a tiny or very precise number take quadratic time. cty's own numbers have 512 bits.
	places := max(0, int(number.Prec())-512) + max(0, -exponent)
	if exponent <= 63 && places == 0 && number.IsInt() {
		return 0
	}
	return fractionSteps + 4*max(exponent, -exponent) + places*places/128
}

func errNumberSize() error {
	return render.Errorf(render.Range{}, render.CodeLimit, "a number is past the size limit of 2 to the power of ±%d", limit.Exponent)
}
