package ops

import (
	"math"
	"slices"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

var arithmetic = map[string]operator{
	"Add": {least: 2, most: 2, lower: folding(prim.Add)},
	"Sub": {least: 2, most: 2, lower: folding(prim.Sub)},
	"Mul": {least: 2, most: 2, lower: folding(prim.Mul)},
	"Sum": {least: 1, most: variadic, lower: folding(prim.Add)},
	"Min": {least: 1, most: variadic, lower: folding(prim.Min), takesInf: true},
	"Max": {least: 1, most: variadic, lower: folding(prim.Max), takesInf: true},
	"Div": {least: 2, most: 2, lower: func(c *call) value { return c.typed(c.combine(prim.Div, c.in[0], c.in[1])) }},
	"Pow": {least: 2, most: 2, lower: power},
	"Mod": {least: 2, most: 2, lower: func(c *call) value {
		if c.flag("fmod") {
			return c.combine(&prim.Binary{At: fmod, Over: modOver}, c.in[0], c.in[1])
		}
		return c.combine(&prim.Binary{At: floorMod, Over: modOver}, c.in[0], c.in[1])
	}},
}

// folding combines any number of inputs with f, from left to right.
func folding(f *prim.Binary) func(*call) value {
	return func(c *call) value {
		y := c.in[0]
		for _, x := range c.in[1:] {
			y = c.combine(f, y, x)
		}
		return y
	}
}

// combine is Zip for operands that the model's author chose, and so may have got wrong.
func (c *call) combine(f *prim.Binary, x, y value) value {
	c.ignore("broadcast") // before opset 7, it allowed what is now the rule
	z := c.Zip(f, x, y)
	if z.Len > max(x.Len, y.Len) && !z.Known() {
		c.warnf("makes %v from %v and %v: a broadcast that grows both operands is almost always a bug",
			z.Shape, x.Shape, y.Shape)
	}
	inexact := func(x float32) bool { return fmath.Abs(x) > ir.MaxExact }
	if !z.Type.IsFloat() && z.Known() && f != prim.Min && f != prim.Max && slices.ContainsFunc(z.Data(), inexact) {
		c.warnf("computes integers beyond %d, which float32 does not hold exactly", ir.MaxExact)
	}
	return z
}

// typed drops the fraction of a result that is an integer.
func (c *call) typed(v value) value {
	if v.Type.IsFloat() {
		return v
	}
	return c.Map(truncate, v)
}

// power multiplies out a square or a cube, which is far quicker than Pow.
func power(c *call) value {
	x, y := c.in[0], c.in[1]
	if y.Known() && y.Len == 1 && y.Rank() <= x.Rank() {
		switch y.Data()[0] {
		case 2:
			return c.mul(x, x)
		case 3:
			return c.mul(c.mul(x, x), x)
		}
	}
	return c.typed(c.combine(&prim.Binary{At: fmath.Pow, Over: powerOver}, x, y))
}

func powerOver(x, y prim.Interval) prim.Interval {
	if x.Lo < 0 && (y.Lo != y.Hi || y.Lo != truncate.At(y.Lo)) {
		return prim.Point(prim.NaN)
	}
	return prim.Corners(fmath.Pow, x, y).Widen()
}

// fmod has the sign of a. It is exact, and so the same on every CPU.
func fmod(a, b float32) float32 { return float32(math.Mod(float64(a), float64(b))) }

// floorMod has the sign of b.
func floorMod(a, b float32) float32 {
	r := fmod(a, b)
	if r != 0 && (r < 0) != (b < 0) {
		return r + b
	}
	return r
}

func modOver(a, b prim.Interval) prim.Interval {
	size := max(-b.Lo, b.Hi)
	switch {
	case b.Has(0) || !a.Finite():
		return prim.Point(prim.NaN)
	case a.Lo >= 0 && b.Lo > 0:
		return prim.Interval{Lo: 0, Hi: size}
	}
	return prim.Interval{Lo: -size, Hi: size}
}

var logic = map[string]operator{
	"Equal":          comparison(func(a, b float32) bool { return a == b }),
	"Less":           ordering(less),
	"LessOrEqual":    ordering(func(a, b float32) bool { return a <= b }),
	"Greater":        ordering(func(a, b float32) bool { return a > b }),
	"GreaterOrEqual": ordering(func(a, b float32) bool { return a >= b }),
	"And":            comparison(func(a, b float32) bool { return a != 0 && b != 0 }),
	"Or":             comparison(func(a, b float32) bool { return a != 0 || b != 0 }),
	"Xor":            comparison(func(a, b float32) bool { return (a != 0) != (b != 0) }),
	"Not": {least: 1, most: 1, lower: func(c *call) value {
		return c.test(func(x float32) bool { return x == 0 })
	}},
	"IsNaN": {least: 1, most: 1, takesInf: true, lower: func(c *call) value {
		return c.test(func(x float32) bool { return math.IsNaN(float64(x)) })
	}},
	"IsInf": {least: 1, most: 1, takesInf: true, lower: func(c *call) value {
		above, below := c.integer("detect_positive", 1) != 0, c.integer("detect_negative", 1) != 0
		return c.test(func(x float32) bool { return above && x == prim.Inf || below && x == -prim.Inf })
	}},
	"Where": {least: 3, most: 3, takesInf: true, lower: func(c *call) value {
		z := c.Where(c.in[0], c.in[1], c.in[2])
		if z.Len > max(c.in[0].Len, c.in[1].Len, c.in[2].Len) && !z.Known() {
			c.warnf("makes %v from %v, %v and %v: a broadcast that grows every operand is almost always a bug",
				z.Shape, c.in[0].Shape, c.in[1].Shape, c.in[2].Shape)
		}
		return z
	}},
}

func less(a, b float32) bool { return a < b }

func truth(holds bool) float32 {
	if holds {
		return 1
	}
	return 0
}

func relation(holds func(a, b float32) bool) *prim.Binary {
	return &prim.Binary{At: func(a, b float32) float32 { return truth(holds(a, b)) }, Test: true}
}

func comparison(holds func(a, b float32) bool) operator { return predicate(relation(holds)) }

func ordering(holds func(a, b float32) bool) operator {
	f := relation(holds)
	f.Orders = true
	return predicate(f)
}

func predicate(f *prim.Binary) operator {
	return operator{least: 2, most: 2, takesInf: true, lower: func(c *call) value {
		return c.combine(f, c.in[0], c.in[1]).As(ir.Bool)
	}}
}

func (c *call) test(holds func(float32) bool) value {
	return c.Map(&prim.Unary{At: func(x float32) float32 { return truth(holds(x)) }, Test: true}, c.in[0]).As(ir.Bool)
}
