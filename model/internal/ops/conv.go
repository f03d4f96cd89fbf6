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
	v.bundle()
	x = c.border(c.channelsLast(x), v.before, v.after, 0)
	shape := slices.Concat(ir.Shape{1}, v.out, ir.Shape{maps})
	var images []value
	for i := range x.Shape[0] {
		images = append(images, v.image(c.Narrow(x, 0, i, 1)).Reshape(shape...))
	}
	return c.channelsFirst(c.Concat(0, images...))
}

// bundle joins narrow groups, such as a depthwise convolution's, into ones that fill the kernels'
// vectors. The weights between channels that were in different groups are zero.
func (v *convolution) bundle() {
	const width, mostWeights = 16, 1 << 18
	maps, channels, size := v.weights.Shape[1], v.channels, v.weights.Shape[2]
	n := width / maps
	for n > 1 && v.groups%n != 0 {
		n--
	}
	if n < 2 || !v.weights.Known() || v.weights.Len > mostWeights/n {
		return
	}
	old := v.weights.Data()
	v.groups, v.channels = v.groups/n, channels*n
	v.weights = v.Table(v.weights.Type, ir.Shape{v.groups, maps * n, size * n}, func(i int) float32 {
		out, tap, channel := i/(size*n), i%(size*n)/v.channels, i%v.channels
		if channel/channels != out/maps%n {
			return 0
		}
		return old[out*size+tap*channels+channel%channels]
	})
}

// image convolves one padded image, with channels last.
func (v convolution) image(x value) value {
	windows, taps := v.steps(x)
	known := v.weights.Known() && (!v.bias.Given() || v.bias.Known())
	if known && v.dilations[0] == 1 && v.kernel[0] > v.strides[0] {
		// Windows that are neighbours along the first axis overlap in one strip, so only the other
		// axes are unrolled. A one-dimensional convolution then copies nothing at all.
		height := (v.out[0]-1)*v.strides[0] + v.kernel[0]
		line := slices.Concat(v.kernel[1:], ir.Shape{v.channels})
		strips := v.Strided(x, 0, slices.Concat(ir.Shape{v.groups}, v.out[1:], ir.Shape{height}, line),
			slices.Concat([]int{v.channels}, windows[1:], taps, []int{1}))
		at := prim.Windows{Strips: v.out[1:].Len(), Rows: v.out[0], Step: v.strides[0] * line.Len()}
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
