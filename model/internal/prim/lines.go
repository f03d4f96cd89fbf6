package prim

import (
	"math"

	"github.com/trotrt/trot/model/internal/ir"
)

// The primitives here choose elements at run time, in each line of a tensor along one axis.
// Their operands have the same size along every other axis.

// lines pairs each line of a tensor with one of its indices.
type lines struct{ values, indices block }

func linesOf(x, indices ir.Shape, axis int) lines {
	return lines{around(x, axis, axis+1), around(indices, axis, axis+1)}
}

func (l lines) count() int { return l.values.outer * l.values.inner }

// line is the elements of a tensor along the middle axis of a block.
type line[T any] struct {
	data             []T
	first, n, stride int
}

func lineOf[T any](data []T, k block, i int) line[T] { return line[T]{data, k.first(i), k.n, k.inner} }

func (l line[T]) at(i int) T { return l.data[l.first+i*l.stride] }

func (l line[T]) set(i int, x T) { l.data[l.first+i*l.stride] = x }

func (l line[T]) fill(x T) {
	for i := range l.n {
		l.set(i, x)
	}
}

func lineHull(l line[Interval]) Interval {
	all := hull(nil)
	for i := range l.n {
		all = all.Hull(l.at(i))
	}
	return all
}

// Rank is the indices of the k greatest elements of each line, from the greatest down. Of equal
// ones the earlier comes first. They are NaN if any element of the line is.
func (b *Builder) Rank(x Value, axis, k int) Value {
	shape := x.Shape.With(axis, k)
	return b.emit(rank{linesOf(x.Shape, shape, axis)}, ir.Int64, shape, x.Span)
}

type rank struct{ lines }

func (r rank) Bind(out []float32, in [][]float32) func() {
	return func() {
		for i := range r.count() {
			rankLine(lineOf(out, r.indices, i), lineOf(in[0], r.values, i))
		}
	}
}

// rankLine inserts each element among the best so far, which needs no memory but the result's.
func rankLine(best, x line[float32]) {
	for i := range x.n {
		v := x.at(i)
		if math.IsNaN(float64(v)) {
			best.fill(NaN)
			return
		}
		place := min(i, best.n)
		for place > 0 && v > x.at(int(best.at(place-1))) {
			place--
		}
		if place == best.n {
			continue
		}
		for k := min(i, best.n-1); k > place; k-- {
			best.set(k, best.at(k-1))
		}
		best.set(place, float32(i))
	}
}

func (r rank) Bound(out []Interval, in [][]Interval) {
	for i := range r.count() {
		all := Interval{0, float32(r.values.n - 1)}
		if lineHull(lineOf(in[0], r.values, i)).MayBeNaN() {
			all = unknown
		}
		lineOf(out, r.indices, i).fill(all)
	}
}

func (r rank) Cost(n int) int64 { return int64(n) * int64(r.values.n) * scalarCost }

// Pick is, for each index, that element of the index's own line of x. An index out of range gives NaN.
func (b *Builder) Pick(x Value, axis int, indices Value) Value {
	return b.emit(picking{linesOf(x.Shape, indices.Shape, axis)}, x.Type, indices.Shape, x.Span, indices.Span)
}

type picking struct{ lines }

func (p picking) Bind(out []float32, in [][]float32) func() {
	return func() {
		for i := range p.count() {
			y, x, indices := lineOf(out, p.indices, i), lineOf(in[0], p.values, i), lineOf(in[1], p.indices, i)
			for k := range indices.n {
				if index := indices.at(k); p.values.valid(index) {
					y.set(k, x.at(p.values.position(index)))
				} else {
					y.set(k, NaN)
				}
			}
		}
	}
}

func (p picking) Bound(out []Interval, in [][]Interval) {
	for i := range p.count() {
		all := unknown
		if p.values.allValid(lineHull(lineOf(in[1], p.indices, i))) {
			all = lineHull(lineOf(in[0], p.values, i))
		}
		lineOf(out, p.indices, i).fill(all)
	}
}

func (picking) Cost(n int) int64 { return int64(n) * scalarCost }

// Put is x with each update written where its index points, in the index's own line. An index out
// of range makes that line NaN.
func (b *Builder) Put(x Value, axis int, indices, updates Value) Value {
	if indices.Len == 0 {
		return x
	}
	op := putting{linesOf(x.Shape, indices.Shape, axis)}
	return b.emit(op, x.Type, x.Shape, x.Span, indices.Span, updates.Span)
}

type putting struct{ lines }

func (p putting) Bind(out []float32, in [][]float32) func() {
	return func() {
		copy(out, in[0])
		for i := range p.count() {
			y, indices, updates := lineOf(out, p.values, i), lineOf(in[1], p.indices, i), lineOf(in[2], p.indices, i)
			for k := range indices.n {
				if !p.values.valid(indices.at(k)) {
					y.fill(NaN)
					break
				}
				y.set(p.values.position(indices.at(k)), updates.at(k))
			}
		}
	}
}

func (p putting) Bound(out []Interval, in [][]Interval) {
	for i := range p.count() {
		updates := unknown
		if p.values.allValid(lineHull(lineOf(in[1], p.indices, i))) {
			updates = lineHull(lineOf(in[2], p.indices, i))
		}
		y, x := lineOf(out, p.values, i), lineOf(in[0], p.values, i)
		for k := range y.n {
			y.set(k, x.at(k).Hull(updates))
		}
	}
}

func (p putting) Cost(n int) int64 { return int64(n+p.count()*p.indices.n) * scalarCost }
