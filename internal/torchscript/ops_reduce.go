package torchscript

import (
	"math"
	"slices"

	"github.com/trotrt/trot/internal/onnxwrite"
)

// reduceOps combine the values along some axes.
var reduceOps = operations{
	"sum":  func(c *call) any { return c.reduceArgs("ReduceSum", 1).of(max(integers, c.tensor(0).kind)) },
	"mean": func(c *call) any { return c.reduceArgs("ReduceMean", 1) },
	"amax": func(c *call) any { return c.reduceArgs("ReduceMax", 1).of(c.tensor(0).kind) },
	"amin": func(c *call) any { return c.reduceArgs("ReduceMin", 1).of(c.tensor(0).kind) },
	"max":  func(c *call) any { return c.extreme("maximum", "ReduceMax", "ArgMax") },
	"min":  func(c *call) any { return c.extreme("minimum", "ReduceMin", "ArgMin") },
	"var":  func(c *call) any { return c.variance() },
	"std":  func(c *call) any { return c.unary("Sqrt", c.variance()) },

	"norm": norm, "linalg_vector_norm": norm,
	"frobenius_norm": func(c *call) any { return c.reduceArgs("ReduceL2", 1) },
	"linalg_norm": func(c *call) any {
		if c.arg(1, "ord") != nil && len(c.axes(c.tensor(0), 2)) != 1 {
			c.refuse("a matrix")
		}
		return norm(c)
	},
}

// reduceArgs reads the axes at a place, and keepdim after them.
func (c *call) reduceArgs(op string, place int) *tensor {
	t := c.tensor(0)
	return c.reduce(op, t, c.axes(t, place), c.flag(place+1, "keepdim"))
}

func (r *run) reduce(op string, t *tensor, axes []int, keep bool) *tensor {
	var shape []int
	for axis, size := range t.shape {
		if !slices.Contains(axes, axis) {
			shape = append(shape, size)
		} else if keep {
			shape = append(shape, 1)
		}
	}
	return r.node(op, onnxwrite.Attrs{"keepdims": int(truth(keep))}, shape, t, axes)
}

// extreme is max or min: of two tensors, of all of one, or along an axis, which gives the indices too.
func (c *call) extreme(ofTwo, op, indexOp string) any {
	t := c.tensor(0)
	if other, ok := c.arg(1, "").(*tensor); ok {
		return c.binary(ofTwo, t, other)
	}
	values := c.reduceArgs(op, 1).of(t.kind)
	if len(c.args) == 1 {
		return values
	}
	attrs := onnxwrite.Attrs{"axis": c.axis(t, 1, 0), "keepdims": int(truth(c.flag(2, "")))}
	indices := c.node(indexOp, attrs, values.shape, t)
	return tupleOf(values, c.node("Cast", onnxwrite.Attrs{"to": onnxwrite.Float}, values.shape, indices).of(integers))
}

func norm(c *call) any {
	t := c.tensor(0)
	switch p := c.float(1, "p", 2); p {
	case 1:
		return c.reduceArgs("ReduceL1", 2)
	case 2:
		return c.reduceArgs("ReduceL2", 2)
	case math.Inf(1):
		return c.reduce("ReduceMax", c.unary("Abs", t), c.axes(t, 2), c.flag(3, "keepdim"))
	}
	c.refuse("an order other than 1, 2 or infinity")
	return nil
}

// variance takes (t, unbiased), (t, axes, unbiased, keepdim), or the axes and then a named correction.
func (c *call) variance() *tensor {
	t := c.tensor(0)
	axes := upTo(len(t.shape))
	var correction float64
	if unbiased, ok := c.arg(1, "").(bool); ok {
		correction = truth(unbiased)
	} else {
		axes, correction = c.axes(t, 1), c.float(2, "correction", 1)
	}
	sum := c.reduce("ReduceSum", c.square(c.centred(t, axes)), axes, c.flag(3, "keepdim"))
	return c.binary("div", sum, scalar(float64(count(t.shape)/count(sum.shape))-correction))
}

func (r *run) centred(t *tensor, axes []int) *tensor {
	return r.binary("sub", t, r.reduce("ReduceMean", t, axes, true))
}
