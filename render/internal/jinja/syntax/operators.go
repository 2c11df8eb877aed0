package syntax

// precedence says how tightly an operator binds.
type precedence uint8

const (
	notAnOperator precedence = iota
	bindsOr
	bindsAnd
	bindsNot
	bindsComparison
	bindsSum
	bindsConcat
	bindsProduct
	bindsPower
)

// binding returns the precedence of the infix operator that the parser is at.
func (p *parser) binding() precedence {
	if p.token.kind != kindName && p.token.kind != kindOperator {
		return notAnOperator
	}
	switch p.token.text {
	case "or":
		return bindsOr
	case "and":
		return bindsAnd
	case "==", "!=", "<", "<=", ">", ">=", "in":
		return bindsComparison
	case "not":
		if p.ahead.is("in") {
			return bindsComparison
		}
	case "+", "-":
		return bindsSum
	case "~":
		return bindsConcat
	case "*", "/", "//", "%":
		return bindsProduct
	case "**":
		return bindsPower
	}
	return notAnOperator
}

// operation parses operands separated by operators of at least this precedence. All bind to the left, even **.
func (p *parser) operation(least precedence) (left Expr) {
	defer p.restore(p.depth)
	start := p.token.Start
	if least <= bindsNot && p.token.is("not") {
		left = p.prefixed(func() Expr { return p.operation(bindsNot) })
	} else {
		left = p.filtered()
	}
	for binds := p.binding(); binds >= least; binds = p.binding() {
		switch binds {
		case bindsComparison:
			left = p.comparison(start, left)
		case bindsConcat:
			left = p.concat(start, left)
		default:
			p.deeper()
			operator := p.advance().text
			right := p.operation(binds + 1)
			if binds <= bindsAnd {
				left = &Logical{p.since(start), binds == bindsAnd, left, right}
			} else {
				left = &Binary{p.since(start), operator, left, right}
			}
		}
	}
	return left
}
