package prim

// Scan is the running fold of x with f along an axis, from its start or from its end.
func (b *Builder) Scan(f *Binary, x Value, axis int, reverse bool) Value {
	return b.emit(scan{around(x.Shape, axis, axis+1), f, reverse}, x.Type, x.Shape, x.Span)
}

type scan struct {
	block
	f       *Binary
	reverse bool
}

func (s scan) Bind(out []float32, in [][]float32) func() {
	return func() { scanWith(s, out, in[0], s.f.At) }
}

func (s scan) Bound(out []Interval, in [][]Interval) { scanWith(s, out, in[0], s.f.over) }

func scanWith[T any](s scan, out, x []T, f func(a, b T) T) {
	for line := range s.outer * s.inner {
		at, stride := s.first(line), s.inner
		if s.reverse {
			at, stride = at+(s.n-1)*s.inner, -s.inner
		}
		out[at] = x[at]
		for range s.n - 1 {
			out[at+stride] = f(out[at], x[at+stride])
			at += stride
		}
	}
}

func (scan) Cost(n int) int64 { return int64(n) * scalarCost }
