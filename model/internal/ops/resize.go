package ops

import (
	"math"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// Positions and weights are worked out at load. Each product that meets a sum is converted first,
// so that no CPU fuses the two.
var resizing = map[string]operator{
	"Resize":   {least: 1, most: 4, lower: resize},
	"Upsample": {least: 2, most: 2, lower: resize},
}

// stretch is how one axis is resized.
type stretch struct {
	axis, in, out int
	to, from      float64 // the scale, as a fraction, so that a position that is whole comes out so
	span          float64 // the length whose corners are aligned
	start, end    float64 // of the region of interest, from 0 to 1
}

const cropping = "tf_crop_and_resize"

func resize(c *call) value {
	x, f := c.in[0], c.filter()
	outside := number(c.float("extrapolation_value", 0))
	transform := "asymmetric"
	if !c.earlyResize() {
		transform = c.choice("coordinate_transformation_mode", "half_pixel", "half_pixel_symmetric",
			"pytorch_half_pixel", "align_corners", "asymmetric", "tf_half_pixel_for_nn", cropping)
	}
	stretches := c.stretches(transform)
	for _, s := range stretches {
		if s.unchanged() {
			continue
		}
		if f.mode == "nearest" {
			x = c.Take(x, s.axis, s.out, func(i int) int { return f.nearest(s, s.source(transform, i)) }, value{})
		} else {
			x = c.Resample(x, s.axis, c.taps(f, s, transform))
		}
	}
	if transform != cropping {
		return x
	}
	for _, s := range stretches {
		x = c.Take(x, s.axis, s.out, func(i int) int {
			if at := s.source(transform, i); at < 0 || at > float64(s.in-1) {
				return -1
			}
			return i
		}, outside)
	}
	return x
}

// earlyResize reports whether the node has the form before opset 11: the scales, and one way to apply them.
func (c *call) earlyResize() bool { return c.node.Op == "Upsample" || c.node.Opset < 11 }

func (s stretch) unchanged() bool {
	return s.in == s.out && s.to == s.from && s.start == 0 && s.end == 1
}

// source is where the i-th position of the result lies in the input.
func (s stretch) source(transform string, i int) float64 {
	at, last := float64(i), float64(s.in-1)
	centre := (at + 0.5) * s.from / s.to
	switch {
	case transform == "asymmetric":
		return at * s.from / s.to
	case transform == "tf_half_pixel_for_nn":
		return centre
	case transform == "half_pixel_symmetric":
		return float64((float64(s.in)-float64(s.out)*s.from/s.to)/2) + centre - 0.5
	case transform == cropping && s.out == 1:
		return float64((s.start + s.end) * last / 2)
	case transform == cropping:
		return float64(s.start*last) + at*(s.end-s.start)*last/float64(s.out-1)
	case transform != "half_pixel" && s.out == 1:
		return 0
	case transform == "align_corners":
		return at * last / (s.span - 1)
	}
	return centre - 0.5
}

// perResized is input i, which has n values for the resized axes, or nil if it is absent or empty.
func (c *call) perResized(i int, what string, n int) []float32 {
	if c.optional(i).Len == 0 {
		return nil
	}
	wantShape(what, c.in[i], n)
	return c.known(i, what)
}

// stretches reads how each axis is resized, from the node's scales or sizes.
func (c *call) stretches(transform string) []stretch {
	x := c.in[0]
	axes := axesOf(c.list("axes"), x.Rank())
	if axes == nil {
		axes = upTo(x.Rank())
	}
	n := len(axes)
	var scales, sizes, region []float32
	if c.earlyResize() {
		scales = c.perResized(1, "list of scales", n)
	} else {
		scales, sizes = c.perResized(2, "list of scales", n), c.perResized(3, "list of sizes", n)
	}
	if transform == cropping {
		region = c.perResized(1, "region", 2*n)
	}
	if (scales == nil) == (sizes == nil) || x.Len == 0 {
		prim.Refusef("needs either scales or sizes, and an input that is not empty")
	}

	all := make([]stretch, n)
	for i, axis := range axes {
		s := stretch{axis: axis, in: x.Shape[axis], end: 1}
		if scales != nil {
			s.to, s.from = float64(scales[i]), 1
			s.out = whole(scales[i] * float32(s.in))
		} else {
			s.to, s.from = float64(sizes[i]), float64(s.in)
			s.out = whole(sizes[i])
		}
		if region != nil {
			s.start, s.end = float64(region[i]), float64(region[n+i])
		}
		all[i] = s
	}

	policy := c.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
	if policy != "stretch" && sizes != nil {
		keepAspect(all, policy == "not_smaller")
	}
	for i, s := range all {
		if s.out < 1 || s.out > ir.MaxExact {
			prim.Refusef("cannot resize axis %d of %v to %d", s.axis, x.Shape, s.out)
		}
		all[i].span = float64(s.out)
		if transform == "align_corners" && scales != nil {
			all[i].span = c.alignedSpan(s)
		}
	}
	return all
}

// keepAspect gives every axis the least of their scales, or the greatest.
func keepAspect(all []stretch, greatest bool) {
	common := all[0]
	for _, s := range all {
		if (s.to/s.from > common.to/common.from) == greatest {
			common = s
		}
	}
	for i, s := range all {
		all[i].to, all[i].from = common.to, common.from
		all[i].out = whole(float32(math.Round(float64(s.in) * common.to / common.from)))
	}
}

// alignedSpan settles a disagreement. Where a scale gives a length that is not whole, ONNX aligns
// the corners of that length, but PyTorch, in which the network was trained, those of the result.
func (c *call) alignedSpan(s stretch) float64 {
	length := float64(float32(s.to) * float32(s.in))
	if c.g.FromPyTorch() || length == float64(s.out) {
		return float64(s.out)
	}
	c.warnf("aligns the corners of a length of %.4g as ONNX defines it, and ONNX Runtime differs; "+
		"export it with sizes in place of scales", length)
	return length
}
