package ops

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/kernel"
	"github.com/trotrt/trot/model/internal/prim"
)

// convolution is a Conv whose shapes have been checked. Its methods are the ways to compute it.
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
	return c.convolve(x, w, bias, groups, c.window(x, c.kernelShape(), false))
}

func (c *call) kernelShape() ir.Shape {
	w := c.in[1]
	if stated := c.list("kernel_shape"); stated != nil && !slices.Equal(stated, w.Shape[2:]) {
		prim.Refusef("its kernel_shape does not match its weights of %v", w.Shape)
	}
	return w.Shape[2:]
}

// convolve takes x and w as Conv does, and they are known to fit.
func (c *call) convolve(x, w, bias value, groups int, slide window) value {
	maps, channels := w.Shape[0], w.Shape[1]
	wantShape("bias", bias, maps)
	v := convolution{
		call:     c,
		window:   slide,
		weights:  c.channelsLast(w).Reshape(groups, maps/groups, w.Len/maps),
		bias:     bias,
		groups:   groups,
		channels: channels,
	}
	known := v.weights.Known() && (!bias.Given() || bias.Known())
	var y value
	switch {
	case known && channels == 1 && groups > 1 && maps/groups < kernel.SlideWidth:
		y = v.depthwise(c.channelsLast(x))
	case known && x.Shape[0]*v.out.Len() > 1:
		y = v.slide(x)
	default:
		y = v.unrolled(c.channelsLast(x), known)
	}
	return c.channelsFirst(y.Reshape(slices.Concat(x.Shape[:1], v.out, ir.Shape{maps})...))
}

// grids pads x, whose channels are last, and says where its windows lie and their taps within them.
func (v convolution) grids(x value) (padded value, windows, taps prim.Grid) {
	x = v.border(x, v.before, v.after, 0)
	between, within := v.steps(x)
	windows = prim.Grid{
		Shape:   slices.Concat(x.Shape[:1], v.out),
		Strides: slices.Concat(x.Shape.Strides()[:1], between),
	}
	taps = prim.Grid{
		Shape:   slices.Concat(v.kernel, ir.Shape{v.channels}),
		Strides: append(within, 1),
	}
	return x, windows, taps
}

// widen adds zeros along an axis until it fills the kernels' vectors.
func (v convolution) widen(x value, axis int) value {
	return v.pad(x, axis, 0, -x.Shape[axis]&(kernel.SlideWidth-1), "constant", number(0))
}

// widened is the weights and the bias, with whole vectors of outputs in each of so many groups.
func (v convolution) widened(groups int) (w, bias value) {
	maps := v.groups * v.weights.Shape[1] / groups
	w = v.widen(v.weights.Reshape(groups, maps, v.weights.Shape[2]), 1)
	if v.bias.Given() {
		bias = v.widen(v.bias.Reshape(groups, maps), 1)
	}
	if !w.Known() || bias.Given() && !bias.Known() {
		prim.Refusef("its weights are over the size limit on what is computed at load")
	}
	return w, bias
}

// depthwise repeats each channel for each of its maps, so that every output has an input of its own.
func (v convolution) depthwise(x value) value {
	last, each := x.Rank()-1, v.weights.Shape[1]
	maps := v.groups * each
	repeated := v.Strided(x, 0, slices.Concat(x.Shape, ir.Shape{each}), append(x.Shape.Strides(), 0))
	x = repeated.Reshape(x.Shape.With(last, maps)...)
	x, windows, taps := v.grids(x)
	w, bias := v.widened(1)
	x = v.pad(x.Reshape(x.Len/maps, maps), 0, 0, (w.Shape[1]-1)/maps, "constant", number(0))
	return v.Narrow(v.Depthwise(x, windows, taps, maps, w, bias), 1, 0, maps)
}

// slide takes x with its channels first.
func (v convolution) slide(x value) value {
	v.bundle()
	w, bias := v.widened(v.groups)
	var y value
	if v.groups == 1 && v.channels < 4 && !v.Transposed(x) {
		// So few planes are slow to interleave, and as quick to read where they lie.
		asImages := slices.Concat(ir.Shape{x.Shape[:2].Len()}, x.Shape[2:], ir.Shape{1})
		planes, windows, taps := v.grids(x.Reshape(asImages...))
		plane := windows.Strides[0]
		windows.Shape[0] = x.Shape[0]
		windows.Strides[0] = v.channels * plane
		taps.Strides[len(v.kernel)] = plane
		y = v.Convolve(planes, windows, taps, 1, w, bias)
	} else {
		pixels, windows, taps := v.grids(v.channelsLast(x))
		y = v.Convolve(pixels, windows, taps, v.channels, w, bias)
	}
	return v.Narrow(y.Reshape(y.Shape[0], v.groups, w.Shape[1]), 2, 0, v.weights.Shape[1])
}

// bundle joins narrow groups into ones that fill a vector. The weights between channels that were
// in different groups are zero.
func (v *convolution) bundle() {
	const mostWeights = 1 << 18 // bundling multiplies the weights by n, so a large layer is left as it is
	maps, channels, size := v.weights.Shape[1], v.channels, v.weights.Shape[2]
	n := kernel.SlideWidth / maps
	for n > 1 && v.groups%n != 0 {
		n--
	}
	if n < 2 || v.weights.Len > mostWeights/n {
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

// unrolled copies out every window. It suits a single one, and weights that come at run time.
func (v convolution) unrolled(x value, known bool) value {
	x, windows, taps := v.grids(x)
	shape := slices.Concat(ir.Shape{v.groups}, windows.Shape, taps.Shape)
	strides := slices.Concat([]int{v.channels}, windows.Strides, taps.Strides)
	patches := v.Strided(x, 0, shape, strides).Reshape(v.groups, windows.Shape.Len(), v.weights.Shape[2])
	if known {
		return v.Grouped(patches, v.weights, v.bias, true)
	}
	y := rows(v.Permute(v.MatMul(patches, v.Permute(v.weights, 0, 2, 1)), 1, 0, 2), 1)
	if v.bias.Given() {
		y = v.add(y, v.bias)
	}
	return y
}
