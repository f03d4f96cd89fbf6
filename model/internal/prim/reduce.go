package prim

import (
	"math"
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/kernel"
)

// Reduce folds the axes from <= axis < to with f, in order, and leaves them with size 1.
// Folding nothing gives empty.
func (b *Builder) Reduce(f *Binary, empty float32, x Value, from, to int) Value {
	shape := slices.Clone(x.Shape)
	fill(shape[from:to], 1)
	switch k := around(x.Shape, from, to); k.n {
	case 0:
		return b.OfNothing(x.Type, shape, empty)
	case 1:
		return x
	default:
		return b.emit(reduce{k, f}, x.Type, shape, x.Span)
	}
}

// OfNothing is the result of reducing an empty set, which is x. It is left to run time, so that an
// infinity in it, or in its logarithm, is blamed on its node and not taken for a broken weight.
// Integers and products are known at once, since shapes are computed with them.
func (b *Builder) OfNothing(t ir.Type, shape ir.Shape, x float32) Value {
	if !t.IsFloat() || x == 1 || checked(shape) == 0 {
		return b.Expand(Scalar(t, x), shape)
	}
	return b.step(filler(x), t, shape)
}

type filler float32

func (f filler) Bind(out []float32, _ [][]float32) func() { return func() { fill(out, float32(f)) } }

func (f filler) Bound(out []Interval, _ [][]Interval) { fill(out, Point(float32(f))) }

func (filler) Cost(n int) int64 { return int64(n) * moveCost }

type reduce struct {
	block
	f *Binary
}

func (r reduce) Bind(out []float32, in [][]float32) func() {
	x := in[0]
	if r.inner == 1 {
		return func() {
			for o := r.sumFours(out, x); o < len(out); o++ {
				out[o] = r.row(x[o*r.n:][:r.n])
			}
		}
	}
	apply := r.f.apply
	if r.f.vector != nil {
		apply = r.f.vector
	}
	return func() {
		for o := range r.outer {
			dst, rows := out[o*r.inner:][:r.inner], x[o*r.n*r.inner:]
			sofar := rows[:r.inner]
			for k := 1; k < r.n; k++ {
				apply(dst, sofar, rows[k*r.inner:][:r.inner])
				sofar = dst
			}
		}
	}
}

// sumFours sums rows four at a time, since each addition within a row waits for the one before.
func (r reduce) sumFours(out, x []float32) (done int) {
	for ; r.f == Add && done+4 <= len(out); done, x = done+4, x[4*r.n:] {
		a := x[:r.n]
		b, c, d := x[r.n:][:len(a)], x[2*r.n:][:len(a)], x[3*r.n:][:len(a)]
		p, q, s, t := a[0], b[0], c[0], d[0]
		for k := 1; k < len(a); k++ {
			p, q, s, t = p+a[k], q+b[k], s+c[k], t+d[k]
		}
		*(*[4]float32)(out[done:]) = [4]float32{p, q, s, t}
	}
	return done
}

func (r reduce) row(x []float32) float32 {
	y := x[0]
	switch r.f {
	case Add:
		for _, v := range x[1:] {
			y += v
		}
	case Max:
		y = kernel.Greatest(x)
	default:
		for _, v := range x[1:] {
			y = r.f.At(y, v)
		}
	}
	return y
}

// first is the index of the first operand of the i-th result. The next is k.inner further on.
func (k block) first(i int) int { return i/k.inner*k.n*k.inner + i%k.inner }

func (r reduce) Bound(out []Interval, in [][]Interval) {
	for i := range out {
		x := in[0][r.first(i):]
		y := x[0]
		for k := 1; k < r.n; k++ {
			y = r.f.over(y, x[k*r.inner])
		}
		out[i] = y
	}
}

func (r reduce) Cost(n int) int64 { return r.f.Cost(n * r.n) }

// ArgMax is the index of the first or last greatest element along an axis, which keeps size 1.
// It is NaN if an element is, so that a broken network cannot pass for a sound choice.
func (b *Builder) ArgMax(x Value, axis int, last bool) Value {
	if x.Shape[axis] == 0 {
		Refusef("axis %d of %v is empty, and so has no element to choose", axis, x.Shape)
	}
	return b.emit(argMax{around(x.Shape, axis, axis+1), last}, ir.Int64, x.Shape.With(axis, 1), x.Span)
}

type argMax struct {
	block
	last bool
}

func (a argMax) Bind(out []float32, in [][]float32) func() {
	return func() {
		for i := range out {
			out[i] = a.of(in[0][a.first(i):])
		}
	}
}

func (a argMax) of(x []float32) float32 {
	best := 0
	for k := range a.n {
		v, top := x[k*a.inner], x[best*a.inner]
		switch {
		case math.IsNaN(float64(v)):
			return NaN
		case v > top || a.last && v == top:
			best = k
		}
	}
	return float32(best)
}

func (a argMax) Bound(out []Interval, in [][]Interval) {
	fill(out, Interval{0, float32(a.n - 1)})
	if slices.ContainsFunc(in[0], Interval.MayBeNaN) {
		fill(out, unknown)
	}
}

func (a argMax) Cost(n int) int64 { return int64(n*a.n) * scalarCost }
