package prim

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
)

// Where takes x where the condition holds and y elsewhere.
func (b *Builder) Where(condition, x, y Value) Value {
	shape := Broadcast(Broadcast(x.Shape, y.Shape), condition.Shape)
	in := []Span{b.Expand(condition, shape).Span, b.Expand(x, shape).Span, b.Expand(y, shape).Span}
	if split, tested := b.piecewise(in[0], in[1], in[2]); split != nil {
		return b.emit(split, x.Type, shape, append(in, tested)...)
	}
	return b.emit(where{}, x.Type, shape, in...)
}

type where struct{}

func (where) Bind(out []float32, in [][]float32) func() {
	condition, x, y := in[0], in[1], in[2]
	return func() {
		for i, c := range condition {
			out[i] = y[i]
			if c != 0 {
				out[i] = x[i]
			}
		}
	}
}

func (where) Bound(out []Interval, in [][]Interval) {
	for i, c := range in[0] {
		switch {
		case c == Point(0):
			out[i] = in[2][i]
		case c.Lo > 0:
			out[i] = in[1][i]
		default:
			out[i] = in[1][i].Hull(in[2][i])
		}
	}
}

func (where) Cost(n int) int64 { return int64(n) * moveCost }

// Lookup gathers along an axis by indices that are only known at run time.
// An index out of range gives NaN, since a run cannot fail in any other way.
func (b *Builder) Lookup(x Value, axis int, indices Value) Value {
	shape := slices.Concat(x.Shape[:axis], indices.Shape, x.Shape[axis+1:])
	return b.emit(lookup{around(x.Shape, axis, axis+1)}, x.Type, shape, x.Span, indices.Span)
}

// block sees a tensor as [outer, n, inner].
type block struct{ outer, n, inner int }

func around(shape ir.Shape, from, to int) block {
	return block{shape[:from].Len(), shape[from:to].Len(), shape[to:].Len()}
}

type lookup struct{ block }

// valid reports whether an index, which may count from the end, lies on the middle axis.
func (k block) valid(index float32) bool { return index >= -float32(k.n) && index < float32(k.n) }

func (k block) allValid(indices Interval) bool { return k.valid(indices.Lo) && k.valid(indices.Hi) }

// position is where a valid index points.
func (k block) position(index float32) int { return (int(index) + k.n) % k.n }

func (l lookup) Bind(out []float32, in [][]float32) func() {
	x, indices := in[0], in[1]
	return func() {
		rest := out
		for o := range l.outer {
			for _, index := range indices {
				row := rest[:l.inner]
				rest = rest[l.inner:]
				if l.valid(index) {
					copy(row, x[(o*l.n+l.position(index))*l.inner:])
				} else {
					fill(row, NaN)
				}
			}
		}
	}
}

func (l lookup) Bound(out []Interval, in [][]Interval) {
	all := hull(in[0])
	if slices.ContainsFunc(in[1], func(v Interval) bool { return !l.allValid(v) }) {
		all = unknown
	}
	fill(out, all)
}

func (lookup) Cost(n int) int64 { return int64(n) * moveCost }

func fill[T any](dst []T, x T) {
	for i := range dst {
		dst[i] = x
	}
}
