package kernel

const (
	panel = 64 // outputs summed at once: 8 AVX2 or 16 NEON registers
	lanes = 8  // the last panel is padded to a multiple of this
)

// Matrix describes weights in any layout: the weight from input i to output j is
// Data[i*InStride + j*OutStride].
type Matrix struct {
	Data                []float32
	In, Out             int
	InStride, OutStride int
}

// Dense is a layer y = act(x W + bias) with packed weights. Goroutines may share it.
type Dense struct {
	in, out int
	act     Activation
	// For each panel of outputs: its biases, then its weights input by input.
	// That is the order of use, so a pass reads one stream.
	packed []float32
}

func padded(n int) int { return (n + lanes - 1) &^ (lanes - 1) }

// PackedBytes is the memory that NewDense takes for such a layer.
func PackedBytes(in, out int) int64 { return 4 * (int64(in) + 1) * int64(padded(out)) }

// NewDense copies w and bias, which is nil or has w.Out values.
func NewDense(w Matrix, bias []float32, act Activation) *Dense {
	d := &Dense{in: w.In, out: w.Out, act: act, packed: allocate((w.In + 1) * padded(w.Out))}
	for first := 0; first < d.out; first += panel {
		p, n, width := d.panel(first)
		if bias != nil {
			copy(p, bias[first:first+n])
		}
		for i := range d.in {
			row := p[(i+1)*width:][:n]
			for j := range row {
				row[j] = w.Data[i*w.InStride+(first+j)*w.OutStride]
			}
		}
	}
	return d
}

// panel is the packed data of the n outputs that begin at first, in rows of width values.
func (d *Dense) panel(first int) (p []float32, n, width int) {
	n = min(panel, d.out-first)
	width = padded(n)
	return d.packed[first*(d.in+1):][:width*(d.in+1)], n, width
}

// In is the number of inputs.
func (d *Dense) In() int { return d.in }

// Out is the number of outputs.
func (d *Dense) Out() int { return d.out }

// Weights is the packed memory that one pass reads, for Read. Do not change it.
func (d *Dense) Weights() []float32 { return d.packed }

// Apply sets y[:Out] = act(x[:In] W + bias).
func (d *Dense) Apply(y, x []float32) { d.row(y, x, true) }

// Accumulate sets y[:Out] = act(x[:In] W + y). It ignores the bias.
func (d *Dense) Accumulate(y, x []float32) { d.row(y, x, false) }

func (d *Dense) row(y, x []float32, fromBias bool) {
	y, x = y[:d.out:len(y)], x[:d.in:len(x)]
	for first := 0; first < d.out; first += panel {
		p, n, width := d.panel(first)
		sums := y[first : first+n]
		start := sums
		if fromBias {
			start = p[:width]
		}
		sumRow(sums, start, x, p[width:], width)
	}
	d.act.Apply(y, y)
}

// ApplyRows is Apply for each r < rows, from x[r*xStride:] to y[r*yStride:].
// Rows of x may overlap each other.
func (d *Dense) ApplyRows(y []float32, yStride int, x []float32, xStride, rows int) {
	if rows == 1 {
		d.Apply(y, x)
		return
	}
	for first := 0; first < d.out && rows > 0; first += panel {
		p, n, width := d.panel(first)
		sumRows(strided{y[first:], yStride}, p[:width], strided{x, xStride}, strided{p[width:], width}, rows, d.in, n)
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
