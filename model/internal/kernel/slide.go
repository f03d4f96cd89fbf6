package kernel

import (
	"slices"

	"github.com/trotrt/trot/internal/fmath"
)

// SlideWidth divides the outputs of any layer that slides.
const SlideWidth = lanes

// Flags in the shape of a tile.
const (
	ownInputs = 1 << 11
	rectified = 1 << 12
	wideTile  = 1 << 13
	swished   = 1 << 14
)

// usualHardSwish is that of ONNX and PyTorch.
var usualHardSwish = Activation{Kind: HardSwish, Alpha: 1.0 / 6, Gamma: 0.5}

// tileFlag is the flag with which a tile applies a while its sums are still in registers, or 0 if there is none.
func (a Activation) tileFlag() int {
	switch {
	case a.Kind == Relu:
		return rectified
	case a == usualHardSwish:
		return swished
	}
	return 0
}

// Slides reports whether a may be the Act of some Windows.
func (a Activation) Slides() bool { return a.tileFlag() != 0 }

// Windows says where the rows of a convolution lie in its image, so that none has to be copied out.
// Input i of window n of line l is at Lines[l] + n*Step + Taps[i]. None of those is negative.
type Windows struct {
	Lines, Taps []int32
	Starts      []int32 // where the results of each line begin, in rising order; nil leaves no gaps
	Count, Step int     // of the windows in a line
	Depthwise   bool    // output j reads j values further on
	// Act is applied to each result. It is the identity, or one that [Activation.Slides].
	Act Activation
}

func (at *Windows) start(line, yStride int) int {
	if at.Starts != nil {
		return int(at.Starts[line])
	}
	return line * at.Count * yStride
}

// Slide is Apply for each window in turn, with the results yStride apart. It ignores the layer's activation.
func (d *Dense) Slide(y []float32, yStride int, x []float32, at *Windows) {
	taps, own, flags := at.Taps[:d.in], 0, at.Act.tileFlag()
	if at.Depthwise {
		own, flags = 1, flags|ownInputs
	}
	_ = y[at.start(len(at.Lines)-1, yStride)+(at.Count-1)*yStride+roundUp(d.out, lanes)-1]
	_ = x[int(slices.Max(at.Lines))+(at.Count-1)*at.Step+int(slices.Max(taps))+own*(roundUp(d.out, lanes)-1)]
	var cols int
	for col := 0; col < d.out; col += cols {
		var form int
		cols, form = nextColumns(d.out - col)
		w, bias := d.panel(col-col%panel).from(col%panel), d.packed[col:col+cols]
		for l, from := range at.Lines {
			out, in := strided{y[at.start(l, yStride)+col:], yStride}, strided{x[int(from)+own*col:], at.Step}
			if vector {
				slideLine(flags|form, at.Count, out, bias, in, w, taps)
				continue
			}
			for n := range at.Count {
				sums := out.from(n, 0)[:len(bias)]
				copy(sums, bias)
				if at.Depthwise {
					accumulateOwn(sums, in.from(n, 0), w.strip(0), taps)
				} else {
					accumulateTaps(sums, in.from(n, 0), w.strip(0), taps)
				}
				at.Act.Apply(sums, sums)
			}
		}
	}
}

// nextColumns is how many of the outputs that are left to take next, and their part of a tile's shape.
func nextColumns(left int) (cols, shape int) {
	if vector && avx512 && left >= strip {
		cols = min(2*strip, left&^(strip-1))
		return cols, wideTile | cols
	}
	cols = min(strip, left)
	return cols, roundUp(cols, lanes)
}

// slideLine covers rows with tiles of a shape that lacks only its height.
func slideLine(shape, rows int, y strided, start []float32, x strided, w strips, taps []int32) {
	for r := 0; r < rows; {
		height, tiles := tileHeight(rows-r), 1
		if height == tileRows {
			tiles = max(1, (rows-r-4)/tileRows)
		}
		slideTiles(shape|height<<8, len(taps), &y.data[r*y.stride], y.stride, &start[0],
			&x.data[r*x.stride], x.stride, &w.data[0], w.stride, &taps[0], tiles, w.step)
		r += height * tiles
	}
}

func accumulateTaps(y, x []float32, w strided, taps []int32) {
	var window [64]float32
	for first := 0; first < len(taps); first += len(window) {
		some := taps[first:min(first+len(window), len(taps))]
		for i, tap := range some {
			window[i] = x[tap]
		}
		accumulate(y, window[:len(some)], w.from(first, 0), w.stride)
	}
}

func accumulateOwn(y, x []float32, w strided, taps []int32) {
	done := accumulateOwnFused(y, x, w, taps)
	if y = y[done:]; len(y) == 0 {
		return
	}
	for i, tap := range taps {
		in, weights := x[int(tap)+done:][:len(y)], w.from(i, done)[:len(y)]
		for j, sum := range y {
			y[j] = fmath.FMA(in[j], weights[j], sum)
		}
	}
}
