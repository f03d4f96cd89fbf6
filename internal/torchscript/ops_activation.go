package torchscript

import (
	"slices"

	"github.com/trotrt/trot/internal/onnxwrite"
)

// activationOps are the activations that take arguments, or that ONNX lacks. The others are among the unaries.
var activationOps = operations{
	"elu": func(c *call) any {
		if c.float(2, "scale", 1) != 1 || c.float(3, "input_scale", 1) != 1 {
			c.refuse("a scale")
		}
		return c.activate("Elu", onnxwrite.Attrs{"alpha": c.float(1, "alpha", 1)})
	},
	"celu": func(c *call) any { return c.activate("Celu", onnxwrite.Attrs{"alpha": c.float(1, "alpha", 1)}) },
	"leaky_relu": func(c *call) any {
		return c.activate("LeakyRelu", onnxwrite.Attrs{"alpha": c.float(1, "negative_slope", 0.01)})
	},
	"prelu": func(c *call) any {
		x := c.tensor(0)
		return c.node("PRelu", nil, x.shape, x, c.perChannel(c.tensor(1), x))
	},
	"gelu": func(c *call) any {
		if approximate := c.arg(1, "approximate"); approximate != nil {
			return c.activate("Gelu", onnxwrite.Attrs{"approximate": as[string](approximate)})
		}
		return c.activate("Gelu", nil)
	},
	"silu":        func(c *call) any { return c.binary("mul", c.tensor(0), c.activate("Sigmoid", nil)) },
	"hardsigmoid": func(c *call) any { return c.activate("HardSigmoid", onnxwrite.Attrs{"alpha": 1.0 / 6}) },
	"relu6":       func(c *call) any { return c.clamp(c.tensor(0), scalar(0), scalar(6)) },
	"hardtanh": func(c *call) any {
		return c.clamp(c.tensor(0), scalar(c.float(1, "min_val", -1)), scalar(c.float(2, "max_val", 1)))
	},
	"softplus":    softplus,
	"log_sigmoid": func(c *call) any { return c.unary("Neg", c.unary("Softplus", c.activate("Neg", nil))) },
	"softmax": func(c *call) any {
		return c.activate("Softmax", onnxwrite.Attrs{"axis": c.axis(c.tensor(0), 1, 0)})
	},
	"log_softmax": func(c *call) any {
		return c.activate("LogSoftmax", onnxwrite.Attrs{"axis": c.axis(c.tensor(0), 1, 0)})
	},
	"dropout": dropout, "feature_dropout": dropout, "alpha_dropout": dropout,
}

func (c *call) activate(op string, attrs onnxwrite.Attrs) *tensor {
	return c.node(op, attrs, c.tensor(0).shape, c.tensor(0))
}

// perChannel shapes one value, or one for each index of x's second axis, so that it broadcasts to x.
func (r *run) perChannel(values, x *tensor) *tensor {
	shape := append([]int{-1}, slices.Repeat([]int{1}, max(0, len(x.shape)-2))...)
	values = r.reshape(values, shape...)
	if n := values.shape[0]; n != 1 && (len(x.shape) < 2 || n != x.shape[1]) {
		mismatchf("a layer of %d channels gets %v", n, x.shape)
	}
	return values
}

func softplus(c *call) any {
	x, beta, threshold := c.tensor(0), c.float(1, "beta", 1), c.float(2, "threshold", 20)
	steep := c.scaled(x, scalar(beta))
	y := c.scaled(c.unary("Softplus", steep), scalar(1/beta))
	if threshold >= 17 { // from there on, a float32 cannot tell the curve from the line
		return y
	}
	return c.where(c.binary("gt", steep, scalar(threshold)), x, y)
}

func dropout(c *call) any {
	if c.float(1, "p", 0) > 0 && c.flag(2, "train") {
		c.note("its dropout was saved switched on, and is left out")
	}
	return c.tensor(0)
}

func (r *run) note(text string) {
	if !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}
