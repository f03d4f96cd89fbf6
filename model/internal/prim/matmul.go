package prim

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/kernel"
)

// Linear is x w + bias for x [m, k] and w [k, n], or w [n, k] if outputsFirst. The bias has n
// values or is absent.
func (b *Builder) Linear(x, w, bias Value, outputsFirst bool) Value {
	m, k, n := x.Shape[0], w.Shape[0], w.Shape[1]
	if outputsFirst {
		k, n = n, k
	}
	if x.Shape[1] != k {
		Refusef("takes %d values and gets %d: its weights are %v and its operand is %v",
			k, x.Shape[1], w.Shape, x.Shape)
	}
	var y Value
	switch {
	case w.Known() && w.Len > 0 && (!bias.Given() || bias.Known()):
		return b.Grouped(x.Reshape(1, m, k), w.Reshape(1, w.Shape[0], w.Shape[1]), bias, outputsFirst)
	case w.Known() && w.Len > 0:
		y = b.Linear(x, w, Value{}, outputsFirst)
	case outputsFirst:
		y = b.MatMul(x, b.Permute(w, 1, 0))
	default:
		y = b.MatMul(x, w)
	}
	if bias.Given() {
		y = b.Zip(Add, y, bias.Reshape(n))
	}
	return y
}

// MatMul multiplies the matrices in the last two axes. The axes before them are broadcast.
func (b *Builder) MatMul(x, y Value) Value {
	xs, ys := x.Rank()-2, y.Rank()-2
	p := matMul{m: x.Shape[xs], k: x.Shape[xs+1], n: y.Shape[ys+1]}
	if y.Shape[ys] != p.k {
		Refusef("takes %d values and gets %d: it multiplies %v by %v", y.Shape[ys], p.k, x.Shape, y.Shape)
	}
	batch := Broadcast(x.Shape[:xs], y.Shape[:ys])
	shape := slices.Concat(batch, ir.Shape{p.m, p.n})
	if p.k == 0 {
		return b.Expand(Scalar(x.Type, 0), shape)
	}

	x = b.Expand(x, slices.Concat(batch, x.Shape[xs:]))
	// A stack of experts has one row for each of its known matrices, which is a layer in groups.
	n := batch.Len()
	oneRowEach := p.m == 1 && n == y.Shape[:ys].Len()
	if oneRowEach && y.Known() && y.Len > 0 && p.n >= kernel.SlideWidth {
		return b.Grouped(x.Reshape(n, 1, p.k), y.Reshape(n, p.k, p.n), Value{}, false).Reshape(shape...)
	}
	y = b.Expand(y, slices.Concat(batch, y.Shape[ys:]))
	return b.emit(p, x.Type, shape, x.Span, y.Span)
}

// matMul multiplies m × k matrices by k × n ones.
type matMul struct{ m, k, n int }

func (p matMul) Bind(out []float32, in [][]float32) func() {
	x, y, count := in[0], in[1], len(out)/(p.m*p.n)
	return func() {
		for i := range count {
			kernel.MatMul(out[i*p.m*p.n:], x[i*p.m*p.k:], y[i*p.k*p.n:], p.m, p.k, p.n)
		}
	}
}

func (p matMul) Bound(out []Interval, in [][]Interval) {
	if p.Cost(len(out)) > coarseAbove {
		fill(out, dot{}.plus(Mul.over(hull(in[0]), hull(in[1])), float32(p.k)).bound(p.k))
		return
	}
	for i := range out {
		row := i / p.n
		column := in[1][row/p.m*p.k*p.n+i%p.n:]
		var sum dot
		for k, x := range in[0][row*p.k:][:p.k] {
			sum = sum.plus(Mul.over(x, column[k*p.n]), 1)
		}
		out[i] = sum.bound(p.k)
	}
}

func (p matMul) Cost(n int) int64 { return int64(n) * int64(p.k) }
