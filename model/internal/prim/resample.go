package prim

// Tap is one position along an axis, and its share in a weighted sum.
type Tap struct {
	At     int32
	Weight float32
}

// Resample makes a position along an axis for each list of taps, as their sum in order.
func (b *Builder) Resample(x Value, axis int, taps [][]Tap) Value {
	return b.emit(&resample{around(x.Shape, axis, axis+1), taps}, x.Type, x.Shape.With(axis, len(taps)), x.Span)
}

type resample struct {
	block
	taps [][]Tap
}

func (r *resample) Bind(out []float32, in [][]float32) func() {
	return func() {
		rest := out
		for o := range r.outer {
			x := in[0][o*r.n*r.inner:]
			for _, taps := range r.taps {
				for i := range r.inner {
					var sum float32
					for _, tap := range taps {
						sum += float32(tap.Weight * x[int(tap.At)*r.inner+i])
					}
					rest[i] = sum
				}
				rest = rest[r.inner:]
			}
		}
	}
}

func (r *resample) Bound(out []Interval, in [][]Interval) {
	for i := range out {
		row := i / r.inner
		x := in[0][row/len(r.taps)*r.n*r.inner+i%r.inner:]
		sum := Point(0)
		for _, tap := range r.taps[row%len(r.taps)] {
			sum = Add.over(sum, Mul.over(Point(tap.Weight), x[int(tap.At)*r.inner]))
		}
		out[i] = sum
	}
}

func (r *resample) Cost(int) int64 {
	var taps int64
	for _, list := range r.taps {
		taps += int64(len(list))
	}
	return taps * int64(r.outer*r.inner) * scalarCost
}
