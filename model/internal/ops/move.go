package ops

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

var moves = map[string]operator{
	"Split":  rearranging(1, 2, split),
	"Slice":  rearranging(1, 5, slice),
	"Gather": rearranging(2, 2, gather),
	"Tile":   rearranging(2, 2, tile),
	"Pad":    rearranging(1, 4, pad),
	"Concat": rearranging(1, variadic, func(c *call) value {
		c.require("axis")
		return c.Concat(axisOf(c.integer("axis", 0), c.in[0].Rank()), c.in...)
	}),
	"Expand": rearranging(2, 2, func(c *call) value {
		return c.Expand(c.in[0], prim.Broadcast(c.in[0].Shape, c.parameter(1, "shape")))
	}),
	"Transpose": rearranging(1, 1, func(c *call) value {
		x := c.in[0]
		order := axesOf(c.list("perm"), x.Rank())
		if order == nil {
			order = upTo(x.Rank())
			slices.Reverse(order)
		}
		if len(order) != x.Rank() {
			prim.Refusef("its perm has %d axes, and its input is %v", len(order), x.Shape)
		}
		return c.Permute(x, order...)
	}),
}

func split(c *call) value {
	x := c.in[0]
	axis := axisOf(c.integer("axis", 0), x.Rank())
	sizes := c.parameter(1, "split")
	parts := len(c.node.Outputs)
	size := x.Shape[axis]
	if sizes == nil && (c.node.Opset >= 18 || size%parts == 0) {
		each := (size + parts - 1) / parts
		for i := range parts {
			sizes = append(sizes, max(0, min(each, size-i*each)))
		}
	}
	var total int64
	for _, n := range sizes {
		total += int64(n)
	}
	rightCount := c.integer("num_outputs", parts) == parts && len(sizes) == parts
	if !rightCount || total != int64(size) || slices.Min(sizes) < 0 {
		prim.Refusef("cannot split axis %d of %v into %d parts, with sizes that add up to %d",
			axis, x.Shape, parts, total)
	}
	from := sizes[0]
	for _, n := range sizes[1:] {
		c.also = append(c.also, c.Narrow(x, axis, from, n))
		from += n
	}
	return c.Narrow(x, axis, 0, sizes[0])
}

func slice(c *call) value {
	x := c.in[0]
	starts, ends := c.parameter(1, "starts"), c.parameter(2, "ends")
	axes, steps := c.parameter(3, "axes"), c.parameter(4, "steps")
	if axes == nil {
		axes = upTo(len(starts))
	}
	if steps == nil {
		steps = slices.Repeat([]int{1}, len(starts))
	}
	if len(ends) != len(starts) || len(axes) != len(starts) || len(steps) != len(starts) || slices.Contains(steps, 0) {
		prim.Refusef("its starts, ends, axes and steps differ in length, or a step is 0")
	}

	shape, strides := slices.Clone(x.Shape), x.Shape.Strides()
	from := 0
	for i, axis := range axesOf(axes, x.Rank()) {
		size, step := shape[axis], steps[i]
		start := clampIndex(starts[i], size, 0, size)
		n := (clampIndex(ends[i], size, 0, size) - start + step - 1) / step
		if step < 0 {
			start = clampIndex(starts[i], size, 0, size-1)
			n = (start - clampIndex(ends[i], size, -1, size-1) - step - 1) / -step
		}
		from += start * strides[axis]
		shape[axis], strides[axis] = max(0, n), strides[axis]*step
	}
	return c.Strided(x, from, shape, strides)
}

func gather(c *call) value {
	x, indices := c.in[0], c.in[1]
	axis := axisOf(c.integer("axis", 0), x.Rank())
	if !indices.Known() {
		return c.Lookup(x, axis, indices)
	}
	list := indices.Data()
	y := c.Take(x, axis, len(list), func(i int) int { return position(list[i], x, axis) }, value{})
	return y.Reshape(slices.Concat(x.Shape[:axis], indices.Shape, x.Shape[axis+1:])...)
}

func tile(c *call) value {
	x, repeats := c.in[0], c.parameter(1, "repeats")
	if len(repeats) != x.Rank() {
		prim.Refusef("has %d repeats for an input of %v", len(repeats), x.Shape)
	}
	shape := make(ir.Shape, x.Rank())
	for axis, n := range repeats {
		shape[axis] = ir.Size(int64(x.Shape[axis]) * int64(n))
	}
	if err := shape.Check(); err != nil {
		prim.Refusef("%w", err)
	}
	for axis, size := range slices.Backward(shape) {
		outer, inner := x.Shape[:axis].Len(), x.Shape[axis:].Len()
		repeated := c.Strided(x, 0, ir.Shape{outer, repeats[axis], inner}, []int{inner, 0, 1})
		x = repeated.Reshape(x.Shape.With(axis, size)...)
	}
	return x
}

func pad(c *call) value {
	x, pads, axes := c.in[0], c.parameter(1, "pads"), c.parameter(3, "axes")
	mode := c.choice("mode", "constant", "reflect", "edge", "wrap")
	filler := number(c.float("value", 0))
	if given := c.optional(2); given.Given() && given.Len > 0 {
		filler = wantScalar("constant_value", given)
	}
	if axes == nil {
		axes = upTo(x.Rank())
	}
	if len(pads) != 2*len(axes) {
		prim.Refusef("has %d pads for %d axes, where each takes two", len(pads), len(axes))
	}
	for i, axis := range axesOf(axes, x.Rank()) {
		x = c.pad(x, axis, pads[i], pads[len(axes)+i], mode, filler)
	}
	return x
}

// pad lengthens one axis. A negative amount shortens it, which is done first.
func (c *call) pad(x value, axis, before, after int, mode string, filler value) value {
	size := ir.Size(int64(x.Shape[axis]) + int64(min(before, 0)) + int64(min(after, 0)))
	x = c.Narrow(x, axis, -min(before, 0), size)
	before, after = max(before, 0), max(after, 0)
	if before == 0 && after == 0 {
		return x
	}
	if size == 0 && mode != "constant" {
		prim.Refusef("cannot %s-pad axis %d, which is empty", mode, axis)
	}
	return c.Take(x, axis, ir.Size(int64(size)+int64(before)+int64(after)), func(i int) int {
		i -= before
		switch {
		case i >= 0 && i < size:
			return i
		case mode == "constant":
			return -1
		case mode == "edge" || size == 1:
			return min(max(i, 0), size-1)
		case mode == "wrap":
			return (i%size + size) % size
		}
		// The mode is reflect.
		period := 2 * (size - 1)
		i = (i%period + period) % period
		return min(i, period-i)
	}, filler)
}
