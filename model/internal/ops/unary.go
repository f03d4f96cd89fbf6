package ops

import (
	"math"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/model/internal/kernel"
	"github.com/trotrt/trot/model/internal/prim"
)

// mapping is an operator that applies one function, made from the attributes, to each element.
func mapping(build func(*call) *prim.Unary) operator {
	return operator{least: 1, most: 1, lower: func(c *call) value { return c.Map(build(c), c.in[0]) }}
}

func fixed(f *prim.Unary) operator { return mapping(func(*call) *prim.Unary { return f }) }

func exact(at func(float32) float32) *prim.Unary { return &prim.Unary{At: at} }

func approximate(at func(float32) float32) *prim.Unary { return &prim.Unary{At: at, Approx: true} }

// rounding is a function of package math that is exact, and so the same on every CPU.
func rounding(f func(float64) float64) *prim.Unary {
	return exact(func(x float32) float32 { return float32(f(float64(x))) })
}

func vector(kind kernel.Kind, turns ...float32) *prim.Unary {
	return prim.Activation(kernel.Activation{Kind: kind}, turns...)
}

func scaled(kind kernel.Kind, alpha, gamma float32) *prim.Unary {
	return prim.Activation(kernel.Activation{Kind: kind, Alpha: alpha, Gamma: gamma})
}

func clipping(lo, hi float32) *prim.Unary {
	return &prim.Unary{
		At:     func(x float32) float32 { return fmath.Clamp(x, lo, hi) },
		Vector: func(dst, x []float32) { kernel.Clip(dst, x, lo, hi) },
	}
}

var (
	exp  = vector(kernel.Exp)
	log  = &prim.Unary{At: fmath.Log, Vector: kernel.Log, Approx: true}
	sqrt = exact(fmath.Sqrt)
	abs  = exact(fmath.Abs)
	// Adding zero turns -0, which no integer is, into 0.
	truncate = rounding(func(x float64) float64 { return math.Trunc(x) + 0 })
)

// The numbers given to vector are where each function is lowest.
var activations = map[string]operator{
	"Relu":     fixed(vector(kernel.Relu)),
	"Sigmoid":  fixed(vector(kernel.Sigmoid)),
	"Tanh":     fixed(vector(kernel.Tanh)),
	"Softplus": fixed(vector(kernel.Softplus)),
	"Mish":     fixed(vector(kernel.Mish, -1.1924312)),
	"Softsign": fixed(approximate(func(x float32) float32 { return x / (1 + fmath.Abs(x)) })),
	"LeakyRelu": mapping(func(c *call) *prim.Unary {
		return scaled(kernel.LeakyRelu, c.float("alpha", 0.01), 0)
	}),
	"Elu": mapping(func(c *call) *prim.Unary { return scaled(kernel.Elu, c.float("alpha", 1), 0) }),
	"Selu": mapping(func(c *call) *prim.Unary {
		return scaled(kernel.Selu, c.float("alpha", 1.6732632), c.float("gamma", 1.050701))
	}),
	"Gelu": mapping(func(c *call) *prim.Unary {
		if c.choice("approximate", "none", "tanh") == "tanh" {
			return vector(kernel.GeluTanh, -0.7524614)
		}
		return vector(kernel.Gelu, -0.7517915)
	}),
	"Celu": {least: 1, most: 1, lower: func(c *call) value {
		alpha := c.float("alpha", 1)
		if alpha <= 0 {
			prim.Refusef("its alpha is %v, and must be positive", alpha)
		}
		return c.Map(scaled(kernel.Selu, 1, alpha), c.div(c.in[0], number(alpha)))
	}},
	"HardSigmoid": {least: 1, most: 1, lower: func(c *call) value {
		return c.hardSigmoid(c.float("alpha", 0.2), c.float("beta", 0.5))
	}},
	"Swish": {least: 1, most: 1, lower: func(c *call) value {
		x, gate := c.in[0], c.in[0]
		if alpha := c.float("alpha", 1); alpha != 1 {
			gate = c.mul(x, number(alpha))
		}
		return c.mul(x, c.Map(vector(kernel.Sigmoid), gate))
	}},
	"HardSwish": {least: 1, most: 1, lower: func(c *call) value { return c.mul(c.in[0], c.hardSigmoid(1.0/6, 0.5)) }},
	"PRelu": {least: 2, most: 2, lower: func(c *call) value {
		x, slope := c.in[0], c.in[1]
		if c.node.Opset < 7 && slope.Rank() == 1 && x.Rank() > 2 {
			slope = perChannel(slope, x)
		}
		below := c.mul(c.Map(clipping(-prim.Inf, 0), x), slope)
		wantShape("result", below, x.Shape...)
		return c.add(c.Map(vector(kernel.Relu), x), below)
	}},
}

func (c *call) hardSigmoid(alpha, beta float32) value {
	return c.Map(scaled(kernel.HardSigmoid, alpha, beta), c.in[0])
}

var functions = map[string]operator{
	"Abs":        fixed(abs),
	"Exp":        fixed(exp),
	"Log":        fixed(log),
	"Sqrt":       fixed(sqrt),
	"Erf":        fixed(vector(kernel.Erf)),
	"Atan":       fixed(approximate(fmath.Atan)),
	"Asin":       fixed(approximate(fmath.Asin)),
	"Acos":       fixed(approximate(fmath.Acos)),
	"Tan":        fixed(&prim.Unary{At: fmath.Tan, Over: tanOver}),
	"Sin":        fixed(&prim.Unary{At: fmath.Sin, Swing: true}),
	"Cos":        fixed(&prim.Unary{At: fmath.Cos, Swing: true}),
	"Floor":      fixed(rounding(math.Floor)),
	"Ceil":       fixed(rounding(math.Ceil)),
	"Round":      fixed(rounding(math.RoundToEven)),
	"Sign":       fixed(exact(sign)),
	"Neg":        {least: 1, most: 1, takesInf: true, lower: func(c *call) value { return c.mul(c.in[0], number(-1)) }},
	"Reciprocal": {least: 1, most: 1, lower: func(c *call) value { return c.div(number(1), c.in[0]).As(c.in[0].Type) }},
	"Clip":       {least: 1, most: 3, takesInf: true, lower: clip},
}

func tanOver(x prim.Interval) prim.Interval {
	if !x.Finite() {
		return prim.Point(prim.NaN)
	}
	// Over less than its period of π, the tangent ends lower than it began only if it passes a pole.
	if lo, hi := fmath.Tan(x.Lo), fmath.Tan(x.Hi); x.Hi-x.Lo < 3 && lo <= hi {
		return prim.Interval{Lo: lo, Hi: hi}.Widen()
	}
	const steepest = 1e9 // no float32 is within 1e-9 of a pole
	return prim.Interval{Lo: -steepest, Hi: steepest}
}

func sign(x float32) float32 {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return x
}

func clip(c *call) value {
	bound := func(i int, name string, none float32) value {
		if v := c.optional(i); v.Given() {
			return wantScalar(name, v)
		}
		return number(c.float(name, none))
	}
	lo, hi := bound(1, "min", -prim.Inf), bound(2, "max", prim.Inf)
	if lo.Known() && hi.Known() {
		return c.Map(clipping(lo.Data()[0], hi.Data()[0]), c.in[0])
	}
	return c.Zip(prim.Min, c.Zip(prim.Max, c.in[0], lo), hi)
}
