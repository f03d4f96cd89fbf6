package ops

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// rearranging is an operator that computes nothing with its first input.
func rearranging(least, most int, lower func(*call) value) operator {
	return operator{least: least, most: most, takesInf: true, lower: lower}
}

// Most of these cost nothing at run time.
var shapes = map[string]operator{
	"Identity": rearranging(1, 1, func(c *call) value { return c.in[0] }),
	"Reshape":  rearranging(2, 2, reshape),
	"Dropout":  rearranging(1, 3, dropout),
	"CastLike": rearranging(2, 2, func(c *call) value { return c.cast(c.in[1].Type) }),
	"Cast": rearranging(1, 1, func(c *call) value {
		c.require("to")
		return c.cast(supported(ir.Type(c.integer("to", 0))))
	}),
	"Flatten": rearranging(1, 1, func(c *call) value {
		x, axis := c.in[0], c.integer("axis", 1)
		if axis != x.Rank() {
			axis = axisOf(axis, x.Rank())
		}
		return rows(x, axis)
	}),
	"Squeeze": rearranging(1, 2, func(c *call) value {
		x := c.in[0]
		if axes := c.parameter(1, "axes"); axes != nil {
			return squeeze(x, axesOf(axes, x.Rank()))
		}
		return x.Reshape(slices.DeleteFunc(slices.Clone(x.Shape), func(n int) bool { return n == 1 })...)
	}),
	"Unsqueeze": rearranging(1, 2, func(c *call) value {
		x, list := c.in[0], c.parameter(1, "axes")
		if len(list) > ir.MaxRank {
			prim.Refusef("adds %d axes, over the limit of %d", len(list), ir.MaxRank)
		}
		shape := slices.Clone(x.Shape)
		for _, axis := range slices.Sorted(slices.Values(axesOf(list, x.Rank()+len(list)))) {
			shape = slices.Insert(shape, axis, 1)
		}
		return x.Reshape(shape...)
	}),
}

func squeeze(x value, axes []int) value {
	var shape ir.Shape
	for axis, n := range x.Shape {
		if !slices.Contains(axes, axis) {
			shape = append(shape, n)
		} else if n != 1 {
			prim.Refusef("cannot remove axis %d of %v, whose size is not 1", axis, x.Shape)
		}
	}
	return x.Reshape(shape...)
}

func reshape(c *call) value {
	x, asked, keepZeros := c.in[0], ir.Shape(c.parameter(1, "shape")), c.flag("allowzero")
	shape := slices.Clone(asked)
	for i, n := range shape {
		if n == 0 && !keepZeros && i < x.Rank() {
			shape[i] = x.Shape[i]
		}
	}
	if rest := slices.Index(shape, -1); rest >= 0 {
		shape[rest] = 1
		if shape.Check() != nil || shape.Len() == 0 || x.Len%shape.Len() != 0 {
			prim.Refusef("cannot reshape the %d values of %v to %v", x.Len, x.Shape, asked)
		}
		shape[rest] = x.Len / shape.Len()
	}
	return x.Reshape(shape...)
}

func dropout(c *call) value {
	c.ignore("ratio", "seed", "is_test")
	training := c.optional(2).Given() && c.scalar(2, "training_mode") != 0
	if training && (!c.in[1].Given() || c.scalar(1, "ratio") != 0) {
		refuseTraining()
	}
	if len(c.node.Outputs) > 1 {
		c.also = []value{c.Expand(prim.Scalar(ir.Bool, 1), c.in[0].Shape)}
	}
	return c.in[0]
}

// cast between floats does nothing, since all are computed in float32.
func (c *call) cast(to ir.Type) value {
	c.ignore("saturate", "round_mode") // both are for 8-bit floats
	x := c.in[0]
	switch {
	case to == ir.Bool && x.Type != ir.Bool:
		return c.test(func(x float32) bool { return x != 0 })
	case x.Type.IsFloat():
		return c.typed(x.As(to))
	default:
		return x.As(to)
	}
}
