package ops

import (
	"slices"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

var norms = map[string]operator{
	"BatchNormalization": {least: 5, most: 5, lower: batchNorm},
	"LpNormalization":    {least: 1, most: 1, lower: lpNorm},
	"InstanceNormalization": {least: 3, most: 3, lower: func(c *call) value {
		wantRank("input", c.in[0], 2, ir.MaxRank)
		return c.groupNorm(c.in[0].Shape[1], false)
	}},
	"GroupNormalization": {least: 3, most: 3, lower: func(c *call) value {
		wantRank("input", c.in[0], 2, ir.MaxRank)
		c.require("num_groups")
		c.ignore("stash_type")
		return c.groupNorm(c.integer("num_groups", 0), c.node.Opset >= 21)
	}},
	"LayerNormalization": {least: 2, most: 3, lower: func(c *call) value {
		x, axes := c.in[0], c.trailingAxes()
		mean := c.mean(x, axes)
		y, deviation := c.standardise(c.sub(x, mean), axes)
		y = c.mul(y, c.Expand(c.in[1], x.Shape))
		c.also = []value{mean, c.div(number(1), deviation)}
		if bias := c.optional(2); bias.Given() {
			y = c.add(y, c.Expand(bias, x.Shape))
		}
		return y
	}},
	"RMSNormalization": {least: 2, most: 2, lower: func(c *call) value {
		y, _ := c.standardise(c.in[0], c.trailingAxes())
		return c.mul(y, c.Expand(c.in[1], y.Shape))
	}},
	"Softmax": alongAxis((*call).softmax),
	"LogSoftmax": alongAxis(func(c *call, x value, axes []int) value {
		shifted, _, total := c.exponentials(x, axes)
		return c.sub(shifted, c.Map(log, total))
	}),
}

func (c *call) trailingAxes() []int {
	c.ignore("stash_type")
	rank := c.in[0].Rank()
	return upTo(rank)[axisOf(c.integer("axis", -1), rank):]
}

// standardise divides x by its root mean square.
func (c *call) standardise(x value, axes []int) (y, deviation value) {
	epsilon := c.float("epsilon", 1e-5)
	deviation = c.Map(sqrt, c.add(c.mean(c.mul(x, x), axes), number(epsilon)))
	y = c.div(x, deviation)
	if epsilon >= tiny {
		most := 2 * fmath.Sqrt(float32(x.Shape[axes[0]:].Len())) // twice, for rounding
		c.Within(y, -most, most)
	}
	return y, deviation
}

// groupNorm standardises groups of channels. Its scale and bias have a value for each group or each channel.
func (c *call) groupNorm(groups int, eachChannel bool) value {
	x := c.in[0]
	if groups < 1 || x.Shape[1]%groups != 0 {
		prim.Refusef("cannot divide the channels of %v into %d groups", x.Shape, groups)
	}
	y := x.Reshape(x.Shape[0], groups, x.Shape[1:].Len()/groups)
	axes := []int{2}
	y, _ = c.standardise(c.sub(y, c.mean(y, axes)), axes)
	if eachChannel {
		y = y.Reshape(x.Shape...)
	}
	wantShape("scale", c.in[1], y.Shape[1])
	wantShape("bias", c.in[2], y.Shape[1])
	return c.add(c.mul(y, perChannel(c.in[1], y)), perChannel(c.in[2], y)).Reshape(x.Shape...)
}

// tiny is the least float32 that has its full precision.
const tiny = 0x1p-126

func batchNorm(c *call) value {
	x := c.in[0]
	wantRank("input", x, 2, ir.MaxRank)
	c.ignore("momentum", "is_test", "spatial")
	if c.flag("training_mode") {
		refuseTraining()
	}
	channel := func(i int, what string) value {
		wantShape(what, c.in[i], x.Shape[1])
		return perChannel(c.in[i], x)
	}
	deviation := c.Map(sqrt, c.add(channel(4, "variance"), number(c.float("epsilon", 1e-5))))
	standardised := c.div(c.sub(x, channel(3, "mean")), deviation)
	return c.add(c.mul(standardised, channel(1, "scale")), channel(2, "bias"))
}

// perChannel shapes a list to broadcast along axis 1 of x.
func perChannel(list, x value) value {
	return list.Reshape(slices.Repeat(ir.Shape{1}, x.Rank()-1).With(0, list.Len)...)
}

func refuseTraining() {
	prim.Refusef("is in training mode; call eval() on the network before exporting it")
}

func lpNorm(c *call) value {
	x := c.in[0]
	axes := []int{axisOf(c.integer("axis", -1), x.Rank())}
	var norm value
	switch p := c.integer("p", 2); p {
	case 1:
		norm = c.sum(c.Map(abs, x), axes)
	case 2:
		norm = c.length(x, axes)
	default:
		prim.Refusef("its p is %d, and must be 1 or 2", p)
	}
	// Zeros stay zeros. A length whose squares underflow is off by less than the margin.
	divisor := &prim.Unary{Turns: []float32{0x1p-149}, At: func(n float32) float32 { return n + truth(n == 0) }}
	return c.Within(c.div(x, c.Map(divisor, norm)), -2, 2)
}

func alongAxis(f func(c *call, x value, axes []int) value) operator {
	return operator{least: 1, most: 1, takesInf: true, lower: func(c *call) value {
		x := c.in[0]
		var axes []int
		if c.node.Opset < 13 { // the axis began the columns of a matrix
			axes = upTo(x.Rank())[axisOf(c.integer("axis", min(1, x.Rank()-1)), x.Rank()):]
		} else {
			axes = []int{axisOf(c.integer("axis", -1), x.Rank())}
		}
		return f(c, x, axes)
	}}
}

func (c *call) softmax(x value, axes []int) value {
	_, powers, total := c.exponentials(x, axes)
	return c.Within(c.div(powers, total), 0, 1)
}

// exponentials shifts x so that none of its powers can overflow.
func (c *call) exponentials(x value, axes []int) (shifted, powers, total value) {
	shifted = c.Within(c.sub(x, c.reduce(prim.Max, 0, x, axes)), -prim.Inf, 0)
	powers = c.Map(exp, shifted)
	return shifted, powers, c.Within(c.sum(powers, axes), 1, prim.Inf)
}
