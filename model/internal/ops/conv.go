package ops

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

type convolution struct {
	*call
	window
	weights, bias    value // [groups, out, taps × channels], and [groups × out] or absent
	groups, channels int   // the channels of one group
}

func conv(c *call) value {
	x, w, bias := c.in[0], c.in[1], c.optional(2)
	wantRank("input", x, 3, 5)
	wantRank("kernel", w, x.Rank(), x.Rank())
	groups, maps, channels := c.integer("group", 1), w.Shape[0], w.Shape[1]
	if groups < 1 || maps%groups != 0 || w.Len == 0 || x.Len == 0 {
		prim.Refusef("cannot apply weights of %v in %d groups to an input of %v", w.Shape, groups, x.Shape)
	}
	if groups*channels != x.Shape[1] {
		prim.Refusef("takes %d channels and gets %d: its weights are %v and its input is %v, with channels on axis 1",
			groups*channels, x.Shape[1], w.Shape, x.Shape)
	}
	if stated := c.list("kernel_shape"); stated != nil && !slices.Equal(stated, w.Shape[2:]) {
		prim.Refusef("its kernel_shape does not match its weights of %v", w.Shape)
	}
	wantShape("bias", bias, maps)
	v := convolution{c, c.window(x, w.Shape[2:], false), c.channelsLast(w).Reshape(groups, maps/groups, w.Len/maps), bias, groups, channels}
	x = c.border(c.channelsLast(x), v.before, v.after, 0)
	shape := slices.Concat(ir.Shape{1}, v.out, ir.Shape{maps})
	var images []value
	for i := range x.Shape[0] {
		images = append(images, v.image(c.Narrow(x, 0, i, 1)).Reshape(shape...))
	}
	return c.channelsFirst(c.Concat(0, images...))
}

// image convolves one padded image, with channels last.
func (v convolution) image(x value) value {
	windows, taps := v.steps(x)
	known := v.weights.Known() && (!v.bias.Given() || v.bias.Known())
	if known && v.dilations[0] == 1 {
		// Windows that are neighbours along the first axis overlap in one strip, so only the other
		// axes are unrolled. A one-dimensional convolution then copies nothing at all.
		height := (v.out[0]-1)*v.strides[0] + v.kernel[0]
		line := slices.Concat(v.kernel[1:], ir.Shape{v.channels})
		strips := v.Strided(x, 0, slices.Concat(ir.Shape{v.groups}, v.out[1:], ir.Shape{height}, line),
			slices.Concat([]int{v.channels}, windows[1:], taps, []int{1}))
		at := prim.Windows{Strips: v.out[1:].Len(), Rows: v.out[0], Step: min(v.strides[0], height) * line.Len()}
		return v.Convolve(strips, at, v.weights, v.bias)
	}
	patches := v.Strided(x, 0, slices.Concat(ir.Shape{v.groups}, v.out, v.kernel, ir.Shape{v.channels}),
		slices.Concat([]int{v.channels}, windows, taps, []int{1}))
	count, size := v.out.Len(), v.weights.Shape[2]
	if known {
		return v.Convolve(patches, prim.Windows{Strips: 1, Rows: count, Step: size}, v.weights, v.bias)
	}
	y := v.MatMul(patches.Reshape(v.groups, count, size), v.Permute(v.weights, 0, 2, 1))
	if y = rows(v.Permute(y, 1, 0, 2), 1); v.bias.Given() {
		y = v.add(y, v.bias)
	}
	return y
}
