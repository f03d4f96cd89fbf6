package ops

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// These operators work with channels last, where a window is made of long contiguous pieces.
var windows = map[string]operator{
	"Conv":              {least: 2, most: 3, lower: conv},
	"ConvTranspose":     {least: 2, most: 3, lower: convTranspose},
	"MaxPool":           {least: 1, most: 1, lower: maxPool},
	"AveragePool":       {least: 1, most: 1, lower: averagePool},
	"GlobalAveragePool": globalPool((*call).mean),
	"GlobalMaxPool":     globalPool((*call).greatest),
}

func globalPool(f func(c *call, x value, axes []int) value) operator {
	return operator{least: 1, most: 1, lower: func(c *call) value {
		x := c.in[0]
		wantRank("input", x, 2, ir.MaxRank)
		return f(c, x, upTo(x.Rank())[2:])
	}}
}

// window is how a kernel slides along each spatial axis.
type window struct {
	kernel, out        ir.Shape
	strides, dilations []int
	before, after      []int
	overhang           []int // what ceil_mode adds after the padding
}

// reach is how many positions along a spatial axis the kernel covers, with its dilation.
func (w window) reach(axis int) int {
	return ir.Size(int64(w.kernel[axis]-1)*int64(w.dilations[axis]) + 1)
}

// perAxis is a list attribute of n entries. None may be under least, which is also their default.
func (c *call) perAxis(name string, n, least int) []int {
	list := c.list(name)
	if list == nil {
		return slices.Repeat([]int{least}, n)
	}
	if len(list) != n || slices.Min(list) < least || slices.Max(list) > ir.MaxExact {
		prim.Refusef("attribute %q must have %d entries from %d to %d", name, n, least, ir.MaxExact)
	}
	return list
}

func (c *call) window(x value, kernel ir.Shape, ceil bool) window {
	n := len(kernel)
	pads := c.perAxis("pads", 2*n, 0)
	w := window{
		kernel:    kernel,
		strides:   c.perAxis("strides", n, 1),
		dilations: c.perAxis("dilations", n, 1),
		before:    pads[:n],
		after:     pads[n:],
	}
	mode := c.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", "")
	for i, size := range x.Shape[2:] {
		stride, reach := w.strides[i], w.reach(i)
		total := max(0, (size-1)/stride*stride+reach-size) // the padding of the SAME modes
		switch mode {
		case "VALID":
			w.before[i], w.after[i] = 0, 0
		case "SAME_UPPER":
			w.before[i], w.after[i] = total/2, total-total/2
		case "SAME_LOWER":
			w.before[i], w.after[i] = total-total/2, total/2
		}

		slack := size + w.before[i] + w.after[i] - reach
		out := slack/stride + 1
		if ceil && slack%stride > 0 && out*stride < size+w.before[i] { // the last window must begin on the input
			out++
		}
		if size == 0 || kernel[i] == 0 || slack < 0 && (!ceil || slack <= -stride) {
			prim.Refusef("a kernel of %v does not fit its input of %v", kernel, x.Shape)
		}
		w.out = append(w.out, out)
		w.overhang = append(w.overhang, max(0, (out-1)*stride-slack))
	}
	return w
}

func (c *call) channelsLast(x value) value {
	return c.Permute(x, slices.Concat([]int{0}, upTo(x.Rank())[2:], []int{1})...)
}

func (c *call) channelsFirst(x value) value {
	last := x.Rank() - 1
	return c.Permute(x, slices.Concat([]int{0, last}, upTo(last)[1:])...)
}

// border pads the spatial axes of x, whose channels are last. before may be nil.
func (c *call) border(x value, before, after []int, filler float32) value {
	for i := len(after) - 1; i >= 0; i-- {
		lead := 0
		if before != nil {
			lead = before[i]
		}
		x = c.pad(x, 1+i, lead, after[i], "constant", number(filler))
	}
	return x
}

// steps gives the strides through x, padded and with channels last, from one window to the next
// and from one tap of the kernel to the next.
func (w window) steps(x value) (windows, taps []int) {
	for i, stride := range x.Shape.Strides()[1 : x.Rank()-1] {
		windows = append(windows, stride*w.strides[i])
		taps = append(taps, stride*w.dilations[i])
	}
	return windows, taps
}

func (c *call) poolWindow() window {
	x := c.in[0]
	wantRank("input", x, 3, 5)
	c.require("kernel_shape")
	return c.window(x, c.perAxis("kernel_shape", x.Rank()-2, 1), c.flag("ceil_mode"))
}

// windowSums lays out one whole result for each tap, and adds them up.
func (c *call) windowSums(x value, w window) value {
	x = c.border(x, nil, w.overhang, 0)
	windows, taps := w.steps(x)
	shape := slices.Concat(x.Shape[:1], w.out, x.Shape[x.Rank()-1:])
	strides := slices.Concat(taps, x.Shape.Strides()[:1], windows, []int{1})
	all := c.Strided(x, 0, slices.Concat(w.kernel, shape), strides)
	return c.Reduce(prim.Add, 0, all, 0, len(taps)).Reshape(shape...)
}

// maxPool takes one axis at a time, since order does not matter to a maximum. All but the last
// then compare long lines, with no copy unless the windows overlap.
func maxPool(c *call) value {
	w := c.poolWindow()
	c.ignore("storage_order")
	x := c.border(c.channelsLast(c.in[0]), w.before, w.after, -prim.Inf)
	x = c.border(x, nil, w.overhang, -prim.Inf)
	for i, n := range w.kernel {
		windows, taps := w.steps(x)
		shape, strides := x.Shape.With(1+i, w.out[i]), x.Shape.Strides()
		strides[1+i] = windows[i]
		at := 2 + i // where the taps' axis goes
		if i == len(w.kernel)-1 {
			at = 0
		}
		all := c.Strided(x, 0, slices.Insert(slices.Clone(shape), at, n), slices.Insert(strides, at, taps[i]))
		x = c.greatest(all, []int{at}).Reshape(shape...)
	}
	return c.channelsFirst(x)
}

func averagePool(c *call) value {
	w, x := c.poolWindow(), c.in[0]
	ones := c.Expand(number(1), slices.Concat(ir.Shape{1}, x.Shape[2:], ir.Shape{1}))
	counts := c.windowSums(c.border(ones, w.before, w.after, truth(c.flag("count_include_pad"))), w)
	sums := c.windowSums(c.border(c.channelsLast(x), w.before, w.after, 0), w)
	return c.channelsFirst(c.div(sums, counts))
}
