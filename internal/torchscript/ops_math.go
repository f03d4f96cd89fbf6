package torchscript

import (
	"math"
	"slices"

	"github.com/trotrt/trot/internal/onnxwrite"
)

// unaries are the functions of one tensor that ONNX has too.
var unaries = map[string]string{
	"sqrt": "Sqrt", "reciprocal": "Reciprocal", "exp": "Exp", "log": "Log", "erf": "Erf",
	"sin": "Sin", "cos": "Cos", "atan": "Atan", "tanh": "Tanh", "sigmoid": "Sigmoid",
	"selu": "Selu", "mish": "Mish", "hardswish": "HardSwish",
}

// wholeUnaries are those that give integers for integers.
var wholeUnaries = map[string]string{
	"neg": "Neg", "abs": "Abs", "sign": "Sign", "floor": "Floor", "ceil": "Ceil", "round": "Round", "relu": "Relu",
}

// binaries are the functions of two tensors. fold computes one value, for sizes and indices.
var binaries = map[string]struct {
	op       string
	compares bool
	fold     func(a, b float64) float64
}{
	"add":     {"Add", false, func(a, b float64) float64 { return a + b }},
	"sub":     {"Sub", false, func(a, b float64) float64 { return a - b }},
	"mul":     {"Mul", false, func(a, b float64) float64 { return a * b }},
	"div":     {"Div", false, func(a, b float64) float64 { return a / b }},
	"pow":     {"Pow", false, math.Pow},
	"maximum": {"Max", false, math.Max},
	"minimum": {"Min", false, math.Min},
	"eq":      {"Equal", true, func(a, b float64) float64 { return truth(a == b) }},
	"lt":      {"Less", true, func(a, b float64) float64 { return truth(a < b) }},
	"le":      {"LessOrEqual", true, func(a, b float64) float64 { return truth(a <= b) }},
	"gt":      {"Greater", true, func(a, b float64) float64 { return truth(a > b) }},
	"ge":      {"GreaterOrEqual", true, func(a, b float64) float64 { return truth(a >= b) }},
}

// addElementwise adds the functions above, where they have no entry of their own.
func addElementwise(table operations) {
	for name, op := range unaries {
		table[name] = func(c *call) any { return c.unary(op, c.tensor(0)) }
	}
	for name, op := range wholeUnaries {
		table[name] = func(c *call) any { return c.unary(op, c.tensor(0)).of(c.tensor(0).kind) }
	}
	for name := range binaries {
		if table[name] == nil {
			table[name] = func(c *call) any { return c.binary(name, c.operand(0), c.operand(1)) }
		}
	}
}

// mathOps are the rest of the arithmetic, value by value.
var mathOps = operations{
	"add":          func(c *call) any { return c.binary("add", c.operand(0), c.weighted(1)) },
	"sub":          func(c *call) any { return c.binary("sub", c.operand(0), c.weighted(1)) },
	"rsub":         func(c *call) any { return c.binary("sub", c.operand(1), c.weighted(0)) },
	"div":          func(c *call) any { return c.divide(c.arg(byName, "rounding_mode")) },
	"true_divide":  func(c *call) any { return c.divide(nil) },
	"floor_divide": func(c *call) any { return c.divide("floor") },
	"remainder": func(c *call) any {
		return c.binary("sub", c.operand(0), c.binary("mul", c.divide("floor"), c.operand(1)))
	},
	"square": func(c *call) any { return c.square(c.tensor(0)) },
	"rsqrt":  func(c *call) any { return c.unary("Reciprocal", c.unary("Sqrt", c.tensor(0))) },
	"log1p":  func(c *call) any { return c.unary("Log", c.binary("add", c.tensor(0), scalar(1))) },

	"clamp": clamp, "clip": clamp,
	"clamp_min": func(c *call) any { return c.clamp(c.tensor(0), c.operand(1), nil) },
	"clamp_max": func(c *call) any { return c.clamp(c.tensor(0), nil, c.operand(1)) },

	"ne":          func(c *call) any { return c.binary("ne", c.operand(0), c.operand(1)) },
	"logical_not": func(c *call) any { return c.binary("eq", c.tensor(0), scalar(0)) },
	"bitwise_not": func(c *call) any { return c.binary("eq", c.mask(0), scalar(0)) },
	"logical_and": and, "__and__": and, "logical_or": or, "__or__": or,
	"where":       func(c *call) any { return c.where(c.tensor(0), c.operand(1), c.operand(2)) },
	"masked_fill": func(c *call) any { return c.where(c.tensor(1), c.operand(2), c.tensor(0)) },
}

func (r *run) unary(op string, t *tensor) *tensor { return r.node(op, nil, t.shape, t) }

func (r *run) square(t *tensor) *tensor { return r.binary("mul", t, t) }

func (r *run) binary(name string, a, b *tensor) *tensor {
	if name == "ne" {
		return r.binary("eq", r.binary("eq", a, b), scalar(0))
	}
	f := binaries[name]
	shape := broadcastShape(a.shape, b.shape)
	k := max(a.kind, b.kind)
	switch {
	case name == "div":
		k = floats
	case f.compares:
		k = booleans
	case k == booleans && name == "add":
		f = binaries["maximum"] // true and true make true
	}
	switch {
	// Sizes and indices must stay known. The engine folds the other constants.
	case r.isKnown(a) && r.isKnown(b) && (k != floats || count(shape) == 1):
		x, y := slices.Clone(r.values(a.broadcast(shape))), r.values(b.broadcast(shape))
		for i := range x {
			x[i] = float32(f.fold(float64(x[i]), float64(y[i])))
		}
		return known(k, shape, x...)
	case f.compares:
		return r.node("Cast", onnxwrite.Attrs{"to": onnxwrite.Float}, shape, r.node(f.op, nil, shape, a, b)).of(k)
	}
	return r.node(f.op, nil, shape, a, b).of(k)
}

func broadcastShape(a, b []int) []int {
	if len(a) < len(b) {
		a, b = b, a
	}
	shape := slices.Clone(a)
	for i, size := range b {
		own := &shape[i+len(a)-len(b)]
		switch {
		case *own == 1:
			*own = size
		case size != 1 && size != *own:
			mismatchf("%v and %v do not broadcast", a, b)
		}
	}
	return shape
}

// weighted is an operand of add or sub, times their argument alpha.
func (c *call) weighted(place int) *tensor { return c.scaled(c.operand(place), c.optional(2, "alpha")) }

// scaled adds no node for a factor of 1 or nil.
func (r *run) scaled(t, factor *tensor) *tensor {
	if factor == nil || r.asFloat(factor) == 1 {
		return t
	}
	return r.binary("mul", t, factor)
}

func (c *call) divide(rounding any) *tensor {
	a, b := c.operand(0), c.operand(1)
	quotient := c.binary("div", a, b)
	switch rounding {
	case "floor":
		inGraph := func() *tensor { return c.unary("Floor", quotient) }
		return c.rounded(quotient, math.Floor, inGraph).of(max(a.kind, b.kind))
	case "trunc":
		return c.truncate(quotient).of(max(a.kind, b.kind))
	}
	return quotient
}

func (r *run) truncate(t *tensor) *tensor {
	return r.rounded(t, math.Trunc, func() *tensor {
		return r.binary("mul", r.unary("Sign", t), r.unary("Floor", r.unary("Abs", t)))
	})
}

// rounded keeps a known tensor known, since it may serve as a size or an index.
func (r *run) rounded(t *tensor, round func(float64) float64, inGraph func() *tensor) *tensor {
	if !r.isKnown(t) {
		return inGraph()
	}
	data := slices.Clone(r.values(t))
	for i, x := range data {
		data[i] = float32(round(float64(x)))
	}
	return known(floats, t.shape, data...)
}

func clamp(c *call) any { return c.clamp(c.tensor(0), c.optional(1, "min"), c.optional(2, "max")) }

func (r *run) clamp(t, low, high *tensor) *tensor {
	if low != nil {
		t = r.binary("maximum", t, low)
	}
	if high != nil {
		t = r.binary("minimum", t, high)
	}
	return t
}

// mask is an operand of a logical operation. On integers, those of Python's operators would work bit by bit.
func (c *call) mask(place int) *tensor {
	t := c.operand(place)
	if t.kind != booleans {
		c.refuse("numbers in place of booleans")
	}
	return t
}

func and(c *call) any { return c.binary("minimum", c.mask(0), c.mask(1)) }

func or(c *call) any { return c.binary("maximum", c.mask(0), c.mask(1)) }

func (r *run) where(mask, a, b *tensor) *tensor {
	condition := r.node("Cast", onnxwrite.Attrs{"to": onnxwrite.Bool}, mask.shape, mask)
	shape := broadcastShape(mask.shape, broadcastShape(a.shape, b.shape))
	return r.node("Where", nil, shape, condition, a, b).of(max(a.kind, b.kind))
}
