package prim

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/kernel"
)

// Grid is evenly spaced places in a tensor, in row-major order.
type Grid struct {
	Shape   ir.Shape
	Strides []int
}

// Convolution slides a layer over an image whose channels are last.
type Convolution struct {
	*Layer
	kernel.Windows
	inTile   *Unary // that of Windows.Act
	then     *Unary // applied to the stored results, with its Vector
	channels int    // of each group
}

// Convolve multiplies each window of x by the known w, which is [groups, out, taps], and adds the
// bias, which is known or absent. Each group reads so many channels, after those of the one before.
// out is a multiple of [kernel.SlideWidth], and the result is [windows, groups × out].
func (b *Builder) Convolve(x Value, windows, taps Grid, channels int, w, bias Value) Value {
	return b.slide(x, windows, taps, Convolution{Layer: b.layer(w, bias, true), channels: channels})
}

// Depthwise is Convolve for one group, in which each output reads only its own channel. Outputs
// beyond the channels read on into the next pixel, so x needs that many spare values at its end.
func (b *Builder) Depthwise(x Value, windows, taps Grid, channels int, w, bias Value) Value {
	c := Convolution{Layer: b.layer(w, bias, true), Windows: kernel.Windows{Depthwise: true}, channels: channels}
	return b.slide(x, windows, taps, c)
}

func (b *Builder) slide(x Value, windows, taps Grid, c Convolution) Value {
	shape := ir.Shape{checked(windows.Shape), c.groups * c.out}
	checked(shape)
	c.share()
	axes := coalesce(windows.Shape, windows.Strides)
	c.Count = 1
	if len(axes) > 0 {
		last := len(axes) - 1
		c.Count, c.Step = axes[last].n, axes[last].stride
		axes = axes[:last]
	}
	b.Spend(shape[0]/c.Count + c.in)
	c.Lines = places(nil, 0, axes)
	c.Taps = places(nil, 0, coalesce(taps.Shape, taps.Strides))
	return b.emit(c, x.Type, shape, x.Span)
}

// Then returns a convolution that also applies f to its results, if it can.
func (c Convolution) Then(f *Unary) (Convolution, bool) {
	if c.then != nil || c.Starts != nil || f.Vector == nil {
		return c, false
	}
	if c.inTile == nil && f.Act.Slides() {
		c.inTile, c.Act = f, f.Act
	} else {
		c.then = f
	}
	return c, true
}

// places appends the index of every point of a grid that begins at from.
func places(list []int32, from int, axes []axis) []int32 {
	if len(axes) == 0 {
		return append(list, int32(from))
	}
	for i := range axes[0].n {
		list = places(list, from+i*axes[0].stride, axes[1:])
	}
	return list
}

// Bind implements Op.
func (c Convolution) Bind(out []float32, in [][]float32) func() {
	x, groups, finish := in[0], c.Pack(), c.finish(out)
	return func() {
		for g, packed := range groups {
			packed.Slide(out[g*c.out:], len(groups)*c.out, x[g*c.channels:], &c.Windows)
		}
		finish()
	}
}

// Bound implements Op.
func (c Convolution) Bound(out []Interval, in [][]Interval) {
	results := out[:len(c.Lines)*c.Count*c.groups*c.out]
	c.boundSums(results, in[0])
	for _, f := range []*Unary{c.inTile, c.then} {
		if f != nil {
			f.Bound(results, [][]Interval{results})
		}
	}
	if c.Starts != nil {
		c.spread(out)
	}
}

func (c Convolution) boundSums(out, x []Interval) {
	width := c.groups * c.out
	if c.Cost(len(out)) > coarseAbove {
		c.boundWindow(out[:width], c.anywhere(x))
		for i := width; i < len(out); i += width {
			copy(out[i:], out[:width])
		}
		return
	}
	for i := range len(out) / width {
		window := x[int(c.Lines[i/c.Count])+i%c.Count*c.Step:]
		c.boundWindow(out[i*width:][:width], func(at int) Interval { return window[at] })
	}
}

// anywhere bounds a place in a window by all that its channel holds.
func (c Convolution) anywhere(x []Interval) func(at int) Interval {
	channels := c.groups * c.channels
	every := slices.Clone(x[:channels])
	for i, v := range x {
		every[i%channels] = every[i%channels].Hull(v)
	}
	return func(at int) Interval { return every[at%channels] }
}

func (c Convolution) boundWindow(out []Interval, window func(at int) Interval) {
	row := make([]Interval, c.in)
	for j := range out {
		g, from := j/c.out, j/c.out*c.channels
		if c.Depthwise {
			from = j
		}
		if c.Depthwise || j%c.out == 0 {
			for i, tap := range c.Taps {
				row[i] = window(from + int(tap))
			}
		}
		out[j] = c.boundOutput(g, j%c.out, row)
	}
}
