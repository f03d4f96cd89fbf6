package main

import (
	"math"

	"github.com/trotrt/trot/internal/fmath"
)

// A formula is what one elementwise loop computes from its first operand, x.
// Each repeats its Go reference step for step.
type formula struct {
	name  string
	code  string // the kernel package's number for it, as an assembler expression
	build func(p *program, x value) value
}

func formulas() []formula {
	activation := func(name string, build func(*program, value) value) formula {
		return formula{name, "const_" + name, build}
	}
	all := []formula{
		activation("Elu", elu),
		activation("Relu", func(p *program, x value) value {
			return p.do(opAndNot, x, p.do(opLessEq, x, p.number(0)))
		}),
		activation("Tanh", tanh),
		activation("Sigmoid", sigmoid),
		activation("Swish", func(p *program, x value) value {
			y := sigmoid(p, x)
			return p.do(opMul, p.load(0), y) // x again, which frees its register meanwhile
		}),
		activation("Exp", exp),
		activation("LeakyRelu", func(p *program, x value) value {
			return whereNotPositive(p, x, p.do(opMul, first, x))
		}),
		activation("Selu", func(p *program, x value) value { return p.do(opMul, second, elu(p, x)) }),
		activation("Softplus", softplus),
		activation("Mish", func(p *program, x value) value { return p.do(opMul, x, tanh(p, softplus(p, x))) }),
		activation("Erf", erf),
		activation("Gelu", func(p *program, x value) value {
			return gate(p, x, erf(p, p.with(opMul, x, 1/math.Sqrt2)))
		}),
		activation("GeluTanh", func(p *program, x value) value {
			const c = math.Sqrt2 / math.SqrtPi
			return gate(p, x, tanh(p, p.do(opMul, x, horner(p, p.do(opMul, x, x), 0.044715*c, c))))
		}),
		activation("HardSigmoid", hardSigmoid),
		activation("HardSwish", func(p *program, x value) value { return p.do(opMul, x, hardSigmoid(p, x)) }),
		{"Normalise", "const_eachNormalise", func(p *program, x value) value {
			return p.do(opDiv, p.do(opSub, x, p.load(1)), p.load(2))
		}},
		{"Clip", "const_eachClip", func(p *program, x value) value {
			// Comparisons, since the CPUs' min and max differ on -0 and on a NaN limit.
			x = p.do(opSelect, p.do(opLess, x, first), first, x)
			return p.do(opSelect, p.do(opLess, second, x), second, x)
		}},
	}
	for i, name := range []string{"Add", "Sub", "Mul", "Div"} {
		op := opAdd + opcode(i)
		all = append(all,
			formula{name, "(const_eachPair+const_" + name + ")", func(p *program, x value) value {
				return p.do(op, x, p.load(1))
			}},
			formula{name + "Scalar", "(const_eachScalarRight+const_" + name + ")", func(p *program, x value) value {
				return p.do(op, x, first)
			}},
			formula{"Scalar" + name, "(const_eachScalarLeft+const_" + name + ")", func(p *program, x value) value {
				return p.do(op, first, x)
			}})
	}
	return all
}

const signBit = 1 << 31

func abs(p *program, x value) value { return p.do(opAndNot, x, p.bits(signBit)) }

func copysign(p *program, x, sign value) value {
	bit := p.bits(signBit)
	return p.do(opOr, p.do(opAndNot, x, bit), p.do(opAnd, sign, bit))
}

func whereNotPositive(p *program, x, then value) value {
	return p.do(opSelect, p.do(opLessEq, x, p.number(0)), then, x)
}

func horner(p *program, x value, coefficients ...float32) value {
	sum := p.number(coefficients[0])
	for _, c := range coefficients[1:] {
		sum = p.do(opFMA, sum, x, p.number(c))
	}
	return sum
}

// reduce gives q, and t with n in its low bits, such that e^x = (1 + q) 2^n.
func reduce(p *program, x value) (q, t value) {
	rounder := p.number(fmath.Rounder)
	t = p.do(opFMA, x, p.number(math.Log2E), rounder)
	whole := p.do(opSub, t, rounder)
	r := p.do(opFMA, whole, p.number(-fmath.Ln2Hi), x)
	r = p.do(opFMA, whole, p.number(-fmath.Ln2Lo), r)
	poly := horner(p, r, fmath.ExpPoly[:]...)
	return p.do(opFMA, p.do(opMul, r, r), poly, r), t
}

// pow2 reads only the low 9 bits of n.
func pow2(p *program, n value) value { return p.with(opAddInt, p.do(opToExponent, n), 1) }

func exp(p *program, x value) value {
	q, t := reduce(p, p.with(opAtMost, p.with(opAtLeast, x, fmath.ExpMin), fmath.ExpMax))
	n := p.with(opSubInt, t, fmath.Rounder)
	half := p.do(opHalveInt, n)
	y := p.do(opMul, p.with(opAdd, q, 1), pow2(p, half))
	return p.do(opMul, y, pow2(p, p.do(opSubInt, n, half)))
}

// expm1 holds from fmath.Expm1Min to 88.
func expm1(p *program, x value) value {
	q, t := reduce(p, x)
	scale := pow2(p, t)
	return p.do(opFMA, q, scale, p.with(opSub, scale, 1))
}

func elu(p *program, x value) value {
	return whereNotPositive(p, x, p.do(opMul, first, expm1(p, p.with(opAtLeast, x, fmath.Expm1Min))))
}

func tanh(p *program, x value) value {
	a := p.with(opAtMost, abs(p, x), fmath.TanhMax)
	e := expm1(p, p.do(opAdd, a, a))
	return copysign(p, p.do(opDiv, e, p.with(opAdd, e, 2)), x)
}

func sigmoid(p *program, x value) value {
	e := exp(p, p.do(opXor, x, p.bits(signBit)))
	one := p.number(1)
	return p.do(opDiv, one, p.do(opAdd, e, one))
}

func hardSigmoid(p *program, x value) value {
	line := p.do(opAdd, p.do(opMul, x, first), second)
	return p.with(opAtMost, p.do(opAndNot, line, p.with(opLess, line, 0)), 1)
}

func softplus(p *program, x value) value {
	u := exp(p, p.do(opOr, x, p.bits(signBit)))
	sum := p.with(opAdd, u, 2)
	v := p.do(opDiv, p.number(1), sum)
	s := p.do(opMul, u, v)
	factor := p.do(opMul, v, horner(p, p.do(opMul, s, s), fmath.AtanhPoly[:]...))
	return p.do(opFMA, u, factor, p.do(opAndNot, x, p.with(opLess, x, 0)))
}

func erf(p *program, x value) value {
	clamped := func() value { return p.with(opAtMost, abs(p, x), fmath.ErfMax) }
	far := expm1(p, horner(p, clamped(), fmath.ErfFarPoly[:]...))
	a := clamped() // again, since registers are short
	near := p.do(opMul, a, horner(p, p.do(opMul, a, a), fmath.ErfNearPoly[:]...))
	return copysign(p, p.do(opSelect, p.do(opLess, p.number(1), a), far, near), x)
}

// gate is x (1 + g) / 2.
func gate(p *program, x, g value) value {
	return p.do(opMul, p.with(opMul, x, 0.5), p.with(opAdd, g, 1))
}
