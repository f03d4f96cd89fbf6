package ops

import (
	"slices"

	"github.com/trotrt/trot/model/internal/prim"
)

var reductions = map[string]operator{
	"ReduceSum":       reduction((*call).sum),
	"ReduceMean":      reduction(func(c *call, x value, axes []int) value { return c.typed(c.mean(x, axes)) }),
	"ReduceL2":        reduction(func(c *call, x value, axes []int) value { return c.typed(c.length(x, axes)) }),
	"ReduceProd":      reduction(func(c *call, x value, axes []int) value { return c.reduce(prim.Mul, 1, x, axes) }),
	"ReduceL1":        reduction(func(c *call, x value, axes []int) value { return c.sum(c.Map(abs, x), axes) }),
	"ReduceSumSquare": reduction(func(c *call, x value, axes []int) value { return c.sum(c.mul(x, x), axes) }),
	"ReduceMax":       reduction((*call).greatest),
	"ReduceMin":       reduction(func(c *call, x value, axes []int) value { return c.reduce(prim.Min, prim.Inf, x, axes) }),
	"ArgMax":          {least: 1, most: 1, lower: func(c *call) value { return c.argMax(c.in[0]) }},
	"ArgMin":          {least: 1, most: 1, lower: func(c *call) value { return c.argMax(c.mul(c.in[0], number(-1))) }},
}

func (c *call) argMax(x value) value {
	axis := axisOf(c.integer("axis", 0), x.Rank())
	return c.keepDims(c.ArgMax(x, axis, c.flag("select_last_index")), []int{axis})
}

func reduction(f func(c *call, x value, axes []int) value) operator {
	return operator{least: 1, most: 2, lower: func(c *call) value {
		x := c.in[0]
		axes := axesOf(c.parameter(1, "axes"), x.Rank())
		if none := c.flag("noop_with_empty_axes"); len(axes) == 0 && !none {
			axes = upTo(x.Rank())
		}
		return c.keepDims(f(c, x, axes), axes)
	}}
}

func (c *call) keepDims(y value, axes []int) value {
	if c.integer("keepdims", 1) != 0 {
		return y
	}
	return squeeze(y, axes)
}

// reduce takes each stretch of neighbouring axes in one step.
func (c *call) reduce(f *prim.Binary, empty float32, x value, axes []int) value {
	for from := 0; from < x.Rank(); from++ {
		to := from
		for slices.Contains(axes, to) {
			to++
		}
		x, from = c.Reduce(f, empty, x, from, to), to
	}
	return x
}

func (c *call) sum(x value, axes []int) value { return c.reduce(prim.Add, 0, x, axes) }

func (c *call) greatest(x value, axes []int) value { return c.reduce(prim.Max, -prim.Inf, x, axes) }

func (c *call) mean(x value, axes []int) value {
	n := 1
	for _, a := range axes {
		n *= x.Shape[a]
	}
	return c.div(c.sum(x, axes), number(float32(n)))
}

func (c *call) length(x value, axes []int) value { return c.Map(sqrt, c.sum(c.mul(x, x), axes)) }
