package kernel

import (
	"math"
	"unsafe"

	"github.com/x448/float16"
)

// In place of a width, these ask sumHalfTile for one or two whole panels in AVX-512.
const (
	widePanel = 1<<8 | panel
	widePair  = 1<<8 | 2*panel
)

// HalvesPay reports whether a model with so many bytes of float32 weights runs faster with them in 16 bits.
// Widening takes instructions, so it pays only where fetching the weights is what takes the time.
func HalvesPay(modelBytes int64) bool { return vector && haveHalves && modelBytes > halvesAbove }

// NewCompact is NewDense for a layer that takes one row at a time, and does not slide.
// If no weight loses anything as a float16, they are stored so. The results have the same bits either way.
func NewCompact(w Matrix, bias []float32, act Activation) *Dense {
	if !w.fitsHalves() {
		return NewDense(w, bias, act)
	}
	d := &Dense{layout: layout{w.In, w.Out}, act: act}
	biases, weights := roundUp(d.out, strip), d.weights()
	d.packed = allocate(biases + weights/2)
	d.halves = unsafe.Slice((*float16.Float16)(unsafe.Pointer(&d.packed[biases])), weights)
	if bias != nil {
		copy(d.packed, bias[:d.out])
	}
	for first := 0; first < d.out; first += strip {
		from, stride, step := d.locate(first - first%panel)
		to := d.halves[from+first%panel/strip*step:]
		for i := range d.in {
			for j := range min(strip, d.out-first) {
				to[i*stride+j] = float16.Fromfloat32(w.at(i, first+j))
			}
		}
	}
	return d
}

func (w Matrix) fitsHalves() bool {
	for i := range w.In {
		for j := range w.Out {
			v := w.at(i, j)
			if math.Float32bits(float16.Fromfloat32(v).Float32()) != math.Float32bits(v) {
				return false
			}
		}
	}
	return w.In > 0 && w.Out > 0
}

// sumHalves is sumRow for up to two panels of the outputs from first on, of a layer in 16 bits.
// For two, x must be all of the inputs, since their number says where the second panel lies.
func (d *Dense) sumHalves(y, start, x []float32, first int) {
	from, stride, step := d.locate(first)
	w, width := d.halves[from:], roundUp(len(y), lanes)
	switch {
	case len(y) == 2*panel && vector && avx512:
		sumHalfTile(widePair, len(x), &y[0], &start[:2*panel][0], &x[0], &w[0], stride, step)
	case len(y) > panel:
		d.sumHalves(y[:panel], start, x, first)
		d.sumHalves(y[panel:], start[panel:], x, first+panel)
	case !vector || !haveHalves:
		copy(y, start)
		for col := 0; col < len(y); col += strip {
			accumulateHalves(y[col:min(col+strip, len(y))], x, w[col/strip*step:], stride)
		}
	case len(y) == panel && avx512:
		sumHalfTile(widePanel, len(x), &y[0], &start[:panel][0], &x[0], &w[0], stride, step)
	case len(y) == width:
		sumHalfTile(width, len(x), &y[0], &start[:width][0], &x[0], &w[0], stride, step)
	default:
		var sums [panel]float32
		copy(sums[:width], start)
		sumHalfTile(width, len(x), &sums[0], &sums[0], &x[0], &w[0], stride, step)
		copy(y, sums[:])
	}
}

// accumulateHalves is accumulate for up to a strip of outputs.
func accumulateHalves(y, x []float32, w []float16.Float16, stride int) {
	var wide [strip]float32
	for i := range x {
		for j := range y {
			wide[j] = w[i*stride+j].Float32()
		}
		accumulate(y, x[i:i+1], wide[:], 0)
	}
}
