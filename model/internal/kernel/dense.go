package kernel

import (
	"sync/atomic"

	"github.com/x448/float16"
)

const (
	lanes   = 8               // the assembly works on multiples of this many outputs
	strip   = cacheLine       // outputs whose weights lie together
	streams = 4               // strips read side by side
	panel   = streams * strip // outputs summed at once: 8 AVX2 or 16 NEON registers

	// A layer with this many weights or more is a good part of a cache.
	largeLayer = 16 << 10
)

// Matrix describes weights in any layout: the weight from input i to output j is
// Data[i*InStride + j*OutStride].
type Matrix struct {
	Data                []float32
	In, Out             int
	InStride, OutStride int
}

func (w Matrix) at(i, j int) float32 { return w.Data[i*w.InStride+j*w.OutStride] }

// Dense is a layer y = act(x W + bias) with packed weights. Goroutines may share it.
type Dense struct {
	layout
	act    Activation
	packed []float32
	halves []float16.Float16 // the weights in packed, if NewCompact stored them in 16 bits
	// Each pass over a large layer starts at the end where the last one stopped,
	// which is still in cache. The order of panels changes no result.
	backwards atomic.Bool
}

// layout places a layer in memory: the biases, four streams, then the outputs that
// make up no whole panel. Stream s holds strip s of every panel. A core fetches
// four long streams from memory faster than one, or than many short ones.
type layout struct {
	in, out int
}

// stream is the distance from one stream to the next.
func (l layout) stream() int {
	n := l.out / panel * l.in * strip
	if n%1024 == 0 && n >= largeLayer/streams {
		n += 8 * cacheLine // or all four would compete for the same cache sets
	}
	return n
}

// restWidth is how wide the strips after the last whole panel are.
func (l layout) restWidth() int { return min(strip, roundUp(l.out%panel, lanes)) }

// weights is how many places there are for weights.
func (l layout) weights() int { return streams*l.stream() + l.in*roundUp(l.out%panel, l.restWidth()) }

// locate says where the panel of the outputs from first on begins, and how it lies, as in strips.
func (l layout) locate(first int) (from, stride, step int) {
	if first+panel <= l.out {
		return first / streams * l.in, strip, l.stream()
	}
	return streams * l.stream(), l.restWidth(), l.in * strip
}

// PackedBytes is the memory that NewDense takes for such a layer, to within 2 KiB.
func PackedBytes(in, out int) int64 {
	l := layout{in, out}
	return 4 * (int64(in)*int64(out-out%panel+roundUp(out%panel, l.restWidth())) + int64(roundUp(out, strip)))
}

// NewDense copies w and bias, which is nil or has w.Out values.
func NewDense(w Matrix, bias []float32, act Activation) *Dense {
	d := &Dense{layout: layout{w.In, w.Out}, act: act}
	d.packed = allocate(roundUp(d.out, strip) + d.weights())
	if bias != nil {
		copy(d.packed, bias[:d.out])
	}
	for first := 0; first < d.out; first += strip {
		to := d.panel(first - first%panel).strip(first % panel)
		for i := range d.in {
			for j := range min(strip, d.out-first) {
				to.data[i*to.stride+j] = w.at(i, first+j)
			}
		}
	}
	return d
}

// panel is the weights of the outputs from first on.
func (d *Dense) panel(first int) strips {
	from, stride, step := d.locate(first)
	return strips{d.packed[roundUp(d.out, strip)+from:], stride, step}
}

// In is the number of inputs.
func (d *Dense) In() int { return d.in }

// Out is the number of outputs.
func (d *Dense) Out() int { return d.out }

// Weights is the packed memory that one pass reads, for Read. Do not change it.
func (d *Dense) Weights() []float32 { return d.packed }

// Apply sets y[:Out] = act(x[:In] W + bias).
func (d *Dense) Apply(y, x []float32) { d.row(y, d.packed[:roundUp(d.out, strip)], x) }

// Accumulate sets y[:Out] = act(x[:In] W + y). It ignores the bias.
func (d *Dense) Accumulate(y, x []float32) { d.row(y, y, x) }

func (d *Dense) row(y, start, x []float32) {
	y, x = y[:d.out:len(y)], x[:d.in:len(x)]
	size := panel
	if d.halves != nil {
		size = 2 * panel
	}
	first, step := 0, size
	if d.out > size && len(d.packed) >= largeLayer {
		backwards := d.backwards.Load()
		d.backwards.Store(!backwards)
		if backwards {
			first, step = (d.out-1)&^(size-1), -size
		}
	}
	for ; first >= 0 && first < d.out; first += step {
		sums := y[first:min(first+size, d.out)]
		if d.halves != nil {
			d.sumHalves(sums, start[first:], x, first)
		} else {
			sumRow(sums, start[first:], x, d.panel(first))
		}
	}
	d.act.Apply(y, y)
}

// ApplyRows is Apply for each r < rows, from x[r*xStride:] to y[r*yStride:].
// Rows of x may overlap each other.
func (d *Dense) ApplyRows(y []float32, yStride int, x []float32, xStride, rows int) {
	if rows == 1 || d.halves != nil {
		for r := range rows {
			d.Apply(y[r*yStride:], x[r*xStride:])
		}
		return
	}
	for first := 0; first < d.out && rows > 0; first += panel {
		sums, width := strided{y[first:], yStride}, min(panel, d.out-first)
		sumRows(sums, d.packed[first:], strided{x, xStride}, d.panel(first), rows, d.in, width)
	}
	switch {
	case d.act.Kind == Identity:
	case yStride == d.out:
		d.act.Apply(y[:rows*d.out], y)
	default:
		for r := range rows {
			d.act.Apply(y[r*yStride:][:d.out], y[r*yStride:])
		}
	}
}
