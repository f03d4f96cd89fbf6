package ops

import (
	"math"
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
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
	"ReduceMin":       reduction((*call).smallest),
	"ReduceLogSum":    reduction((*call).logSum),
	"ReduceLogSumExp": {least: 1, most: 2, takesInf: true, lower: reduction((*call).logSumExp).lower},
	"CumSum":          cumulative(prim.Add, 0),
	"CumProd":         cumulative(prim.Mul, 1),
	"TopK":            {least: 1, most: 2, takesInf: true, lower: topK},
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
		emptyMeansNone := c.flag("noop_with_empty_axes")
		if len(axes) == 0 && !emptyMeansNone {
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
		x = c.Reduce(f, empty, x, from, to)
		from = to
	}
	return x
}

func (c *call) sum(x value, axes []int) value { return c.reduce(prim.Add, 0, x, axes) }

func (c *call) greatest(x value, axes []int) value {
	return c.reduce(prim.Max, extent(x.Type).Lo, x, axes)
}

func (c *call) smallest(x value, axes []int) value {
	return c.reduce(prim.Min, extent(x.Type).Hi, x, axes)
}

// extent is what a type can hold. Its ends are the greatest and the smallest of an empty set.
func extent(t ir.Type) prim.Interval {
	count := float32(math.Ldexp(1, 8*t.Bytes()))
	switch {
	case t.IsFloat():
		return prim.Interval{Lo: -prim.Inf, Hi: prim.Inf}
	case t == ir.Bool:
		return prim.Interval{Lo: 0, Hi: 1}
	case t.IsSigned():
		return prim.Interval{Lo: -count / 2, Hi: float32(count/2) - 1}
	}
	return prim.Interval{Lo: 0, Hi: count - 1}
}

func (c *call) logSum(x value, axes []int) value { return c.typed(c.Map(log, c.sum(x, axes))) }

func (c *call) logSumExp(x value, axes []int) value {
	top := c.greatest(x, axes)
	if x.Len == 0 {
		return top
	}
	_, _, total := c.exponentials(x, axes)
	// An infinite maximum is the answer, and would make NaN of the shift.
	infinite := c.Zip(relation(less), number(math.MaxFloat32), c.Map(abs, top))
	return c.typed(c.Where(infinite, top, c.add(top, c.Map(log, total))))
}

func (c *call) mean(x value, axes []int) value {
	n := 1
	for _, a := range axes {
		n *= x.Shape[a]
	}
	total := c.sum(x, axes)
	if n == 0 {
		return c.OfNothing(x.Type, total.Shape, prim.NaN)
	}
	return c.div(total, number(float32(n)))
}

func (c *call) length(x value, axes []int) value { return c.Map(sqrt, c.sum(c.mul(x, x), axes)) }

// cumulative is a running fold, which gives first where it has folded nothing yet.
func cumulative(f *prim.Binary, first float32) operator {
	return operator{least: 2, most: 2, lower: func(c *call) value {
		x, reverse := c.in[0], c.flag("reverse")
		axis := axisOf(whole(c.scalar(1, "axis")), x.Rank())
		y := c.Scan(f, x, axis, reverse)
		switch {
		case !c.flag("exclusive") || x.Len == 0:
			return y
		case reverse:
			return c.pad(y, axis, -1, 1, "constant", number(first))
		}
		return c.pad(y, axis, 1, -1, "constant", number(first))
	}}
}

func topK(c *call) value {
	c.ignore("sorted") // when it is 0, any order will do
	x := c.in[0]
	axis := axisOf(c.integer("axis", -1), x.Rank())
	k := c.integer("k", -1) // before opset 10
	if c.optional(1).Given() {
		k = whole(c.scalar(1, "k"))
	}
	if k < 0 || k > x.Shape[axis] {
		prim.Refusef("cannot take %d values along axis %d of %v", k, axis, x.Shape)
	}
	scores := x
	if c.integer("largest", 1) == 0 {
		scores = c.mul(x, number(-1))
	}
	indices := c.Rank(scores, axis, k)
	c.also = []value{indices}
	return c.Pick(x, axis, indices)
}
