package prim

import (
	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/kernel"
)

// Binary is a function of two elements. As a step, each operand is as long as the result or is one value.
type Binary struct {
	At     func(a, b float32) float32
	Over   func(a, b Interval) Interval // needed unless the extremes lie at the ends and at zero
	Test   bool                         // it gives 0 or 1, even for NaN
	Orders bool                         // it is one of <, ≤, > and ≥
	kernel *kernel.Op
	vector func(dst, a, b []float32)
}

// The functions that other operators are made of.
var (
	Add = arithmetic(kernel.Add)
	Sub = arithmetic(kernel.Sub)
	Mul = arithmetic(kernel.Mul)
	Div = arithmetic(kernel.Div)
	Min = &Binary{At: func(a, b float32) float32 { return min(a, b) }}
	Max = &Binary{At: func(a, b float32) float32 { return max(a, b) }, vector: kernel.Max}

	// Square is not Mul(x, x), because range analysis must know that it is never negative.
	Square = &Unary{
		At:     func(x float32) float32 { return float32(x * x) },
		Vector: func(dst, x []float32) { kernel.Mul.Apply(dst, x, x) },
	}
)

func arithmetic(op kernel.Op) *Binary { return &Binary{At: op.At, kernel: &op, vector: op.Apply} }

// Zip applies f to the elements of x and y, which are broadcast against each other.
func (b *Builder) Zip(f *Binary, x, y Value) Value {
	shape := Broadcast(x.Shape, y.Shape)
	if f == Mul && x.Span == y.Span && x.Len == checked(shape) {
		return b.Map(Square, x).Reshape(shape...)
	}
	operand := func(v Value) Span {
		if v.Len == 1 {
			return v.Span
		}
		return b.Expand(v, shape).Span
	}
	return b.emit(f, x.Type, shape, operand(x), operand(y))
}

// Broadcast is the shape that both stretch to, by NumPy's rule.
func Broadcast(x, y ir.Shape) ir.Shape {
	shape := make(ir.Shape, max(len(x), len(y)))
	for i := range shape {
		m, n := alignedAxis(x, i, len(shape)), alignedAxis(y, i, len(shape))
		if m != n && m != 1 && n != 1 {
			Refusef("cannot combine %v with %v: axis %d has %d against %d, and sizes must be equal or 1", x, y, i, m, n)
		}
		shape[i] = m
		if m == 1 {
			shape[i] = n
		}
	}
	checked(shape)
	return shape
}

// alignedAxis is the size of axis i once s has been given leading axes up to rank.
func alignedAxis(s ir.Shape, i, rank int) int {
	i -= rank - len(s)
	if i >= 0 {
		return s[i]
	}
	return 1
}

// Bind implements Op.
func (f *Binary) Bind(out []float32, in [][]float32) func() {
	a, b := in[0], in[1]
	switch {
	case len(a) == len(b):
		apply := f.apply
		if f.vector != nil {
			apply = f.vector
		}
		return func() { apply(out, a, b) }
	case f.kernel == nil:
		return func() { f.apply(out, a, b) }
	case len(b) == 1:
		return func() { f.kernel.ApplyScalar(out, a, b[0]) }
	default:
		return func() { f.kernel.ScalarApply(out, a[0], b) }
	}
}

func (f *Binary) apply(out, a, b []float32) {
	for i := range out {
		out[i] = f.At(element(a, i), element(b, i))
	}
}

// element is the i-th of an operand that may be a single value.
func element[T any](operand []T, i int) T { return operand[min(i, len(operand)-1)] }

// Bound implements Op.
func (f *Binary) Bound(out []Interval, in [][]Interval) {
	for i := range out {
		out[i] = f.over(element(in[0], i), element(in[1], i))
	}
}

func (f *Binary) over(a, b Interval) Interval {
	switch {
	case f.Test:
		return Interval{0, 1}
	case a.MayBeNaN() || b.MayBeNaN():
		return unknown
	case f == Min || f == Max || f == Add && a.Finite() && b.Finite():
		return Interval{f.At(a.Lo, b.Lo), f.At(a.Hi, b.Hi)}
	case f.Over != nil:
		return f.Over(a, b)
	}
	return Corners(f.At, a, b)
}

// Corners bounds a function that is monotonic in each operand on either side of zero.
// Rounding is monotonic too, so the bound needs no margin.
func Corners(at func(a, b float32) float32, a, b Interval) Interval {
	var roomA, roomB [4]float32
	y, bs := Interval{Inf, -Inf}, b.corners(roomB[:0])
	for _, p := range a.corners(roomA[:0]) {
		for _, q := range bs {
			y = y.Hull(Point(at(p, q)))
		}
	}
	return y
}

// Cost implements Op.
func (f *Binary) Cost(n int) int64 {
	if f.kernel != nil {
		return int64(n) * moveCost
	}
	return int64(n) * scalarCost
}

// Normalise is (x - mean) / std in one pass, over three operands of one length.
type Normalise struct{}

// Bind implements Op.
func (Normalise) Bind(out []float32, in [][]float32) func() {
	x, mean, std := in[0], in[1], in[2]
	return func() { kernel.Normalise(out, x, mean, std) }
}

// Bound implements Op.
func (Normalise) Bound(out []Interval, in [][]Interval) {
	for i := range out {
		out[i] = Div.over(Sub.over(in[0][i], in[1][i]), in[2][i])
	}
}

// Cost implements Op.
func (Normalise) Cost(n int) int64 { return int64(n) * moveCost }
