package ops

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// convTranspose spreads its input out with zeros, and slides the mirrored kernel over that.
func convTranspose(c *call) value {
	x, w, groups := c.in[0], c.in[1], c.integer("group", 1)
	wantRank("input", x, 3, 5)
	wantRank("kernel", w, x.Rank(), x.Rank())
	if groups < 1 || w.Shape[0] != x.Shape[1] || w.Shape[0]%groups != 0 || w.Len == 0 || x.Len == 0 {
		prim.Refusef("cannot apply weights of %v in %d groups to an input of %v", w.Shape, groups, x.Shape)
	}
	n := x.Rank() - 2
	slide := window{
		kernel:    c.kernelShape(),
		dilations: c.perAxis("dilations", n, 1),
		strides:   slices.Repeat([]int{1}, n),
		before:    make([]int, n),
		after:     make([]int, n),
	}
	spread := c.channelsLast(x)
	for i, stride := range c.perAxis("strides", n, 1) {
		size := x.Shape[2+i]
		reach := slide.reach(i)
		full := ir.Size(int64(size-1)*int64(stride) + int64(reach) + int64(c.perAxis("output_padding", n, 0)[i]))
		cut, out := c.transposedExtent(i, full, ir.Size(int64(size)*int64(stride)))
		if out < 1 || full > ir.MaxExact {
			prim.Refusef("its output would have %d values along axis %d, of %d before its pads are cut", out, 2+i, full)
		}
		spread = c.Take(spread, 1+i, out+reach-1, func(at int) int {
			at += cut - (reach - 1)
			if at < 0 || at%stride != 0 || at/stride >= size {
				return -1
			}
			return at / stride
		}, number(0))
		slide.out = append(slide.out, out)
	}
	return c.convolve(c.channelsFirst(spread), c.mirrored(w, groups), c.optional(2), groups, slide)
}

// transposedExtent is how many of the full values along a spatial axis are cut from its start,
// and how many are kept. same is the length that auto_pad aims for.
func (c *call) transposedExtent(i, full, same int) (cut, out int) {
	n := c.in[0].Rank() - 2
	pads := c.perAxis("pads", 2*n, 0)
	mode := c.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", "")
	switch {
	case c.has("output_shape"):
		out = c.perAxis("output_shape", n, 1)[i]
	case mode == "SAME_UPPER" || mode == "SAME_LOWER":
		out = same
	case mode == "VALID":
		return 0, full
	default:
		return pads[i], full - pads[i] - pads[n+i]
	}
	excess := max(0, full-out)
	if mode == "SAME_UPPER" {
		return excess / 2, out
	}
	return excess - excess/2, out
}

// mirrored turns weights of [channels, maps of a group, taps] into [maps, channels of a group, taps in reverse].
func (c *call) mirrored(w value, groups int) value {
	channels, maps, taps := w.Shape[0]/groups, w.Shape[1], w.Shape[2:].Len()
	strides := []int{channels * maps * taps, taps, maps * taps, -1}
	turned := c.Strided(w, taps-1, ir.Shape{groups, maps, channels, taps}, strides)
	return turned.Reshape(slices.Concat(ir.Shape{groups * maps, channels}, w.Shape[2:])...)
}
