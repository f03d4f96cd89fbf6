package prim

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/kernel"
)

// Strided is the tensor whose element at a position p is x's element from + p·strides.
func (b *Builder) Strided(x Value, from int, shape ir.Shape, strides []int) Value {
	return b.move(x.Type, shape, func(m *Mover) { m.walk(x.Span, from, coalesce(shape, strides)) })
}

type axis struct{ n, stride int }

// coalesce drops the axes of size 1, and joins neighbours that can be walked as one.
func coalesce(shape ir.Shape, strides []int) (axes []axis) {
	for i, n := range shape {
		last := len(axes) - 1
		switch {
		case n == 1:
		case last >= 0 && axes[last].stride == n*strides[i]:
			axes[last] = axis{axes[last].n * n, strides[i]}
		default:
			axes = append(axes, axis{n, strides[i]})
		}
	}
	return axes
}

func (m *Mover) walk(x Span, from int, axes []axis) {
	switch len(axes) {
	case 0:
		m.Add(x, from, 1, 1)
	case 1:
		m.Add(x, from, axes[0].n, axes[0].stride)
	default:
		for i := range axes[0].n {
			m.walk(x, from+i*axes[0].stride, axes[1:])
		}
	}
}

// Expand stretches the axes of size 1 to shape.
func (b *Builder) Expand(x Value, shape ir.Shape) Value {
	if !slices.Equal(Broadcast(x.Shape, shape), shape) {
		Refusef("cannot stretch %v to %v", x.Shape, shape)
	}
	strides := make([]int, len(shape))
	for i, stride := range x.Shape.Strides() {
		if x.Shape[i] != 1 {
			strides[len(shape)-x.Rank()+i] = stride
		}
	}
	return b.Strided(x, 0, shape, strides)
}

// Narrow takes n positions along an axis, beginning at from.
func (b *Builder) Narrow(x Value, axis, from, n int) Value {
	strides := x.Shape.Strides()
	return b.Strided(x, from*strides[axis], x.Shape.With(axis, n), strides)
}

// Take makes n positions along an axis. The i-th is x's position index(i), or filler if that is negative.
func (b *Builder) Take(x Value, axis, n int, index func(i int) int, filler Value) Value {
	k := around(x.Shape, axis, axis+1)
	return b.move(x.Type, x.Shape.With(axis, n), func(m *Mover) {
		for o := range k.outer {
			for i := range n {
				if at := index(i); at < 0 {
					m.Add(filler.Span, 0, k.inner, 0)
				} else {
					m.Add(x.Span, (o*k.n+at)*k.inner, k.inner, 1)
				}
			}
		}
	})
}

// Concat joins values along an axis.
func (b *Builder) Concat(axis int, parts ...Value) Value {
	first, total := parts[0].Shape, int64(0)
	for _, p := range parts {
		if p.Rank() != len(first) || !slices.Equal(p.Shape.With(axis, 0), first.With(axis, 0)) {
			Refusef("cannot join %v and %v along axis %d: the other axes must be equal", first, p.Shape, axis)
		}
		total += int64(p.Shape[axis])
	}
	return b.move(parts[0].Type, first.With(axis, ir.Size(total)), func(m *Mover) {
		for o := range first[:axis].Len() {
			for _, p := range parts {
				n := p.Shape[axis:].Len()
				m.Add(p.Span, o*n, n, 1)
			}
		}
	})
}

// Permute reorders the axes: the i-th of the result is x's order[i].
func (b *Builder) Permute(x Value, order ...int) Value {
	shape, strides, old := make(ir.Shape, len(order)), make([]int, len(order)), x.Shape.Strides()
	for i, from := range order {
		shape[i], strides[i] = x.Shape[from], old[from]
	}
	// Swapping two blocks of axes, with or without a block before them, has a quicker kernel than a move.
	a := coalesce(shape, strides)
	switch {
	case len(a) == 2:
		return b.emit(Transpose{a[1].n, a[0].n}, x.Type, shape, x.Span)
	case len(a) == 3 && a[1].stride == 1 && a[2].stride == a[1].n:
		return b.emit(Transpose{a[2].n, a[1].n}, x.Type, shape, x.Span)
	}
	return b.Strided(x, 0, shape, strides)
}

// Transposed reports whether x comes from a Transpose, with only elementwise steps since.
// Undoing that is free, as the optimiser cancels the two.
func (b *Builder) Transposed(x Value) bool { return b.transposed[x.Buf] }

func (b *Builder) noteTranspose(s *Step) {
	switch s.Op.(type) {
	case Transpose:
		b.transposed[s.Out] = true
	case *Unary, *Binary:
		b.transposed[s.Out] = slices.ContainsFunc(s.In, func(in Span) bool { return b.transposed[in.Buf] })
	}
}

// Transpose swaps the axes of each Rows × Cols matrix of its operand.
type Transpose struct{ Rows, Cols int }

// Inverse undoes t.
func (t Transpose) Inverse() Transpose { return Transpose{t.Cols, t.Rows} }

// Bind implements Op.
func (t Transpose) Bind(out []float32, in [][]float32) func() {
	x := in[0]
	return func() { kernel.TransposeEach(out, x, t.Rows, t.Cols) }
}

// Bound implements Op.
func (t Transpose) Bound(out []Interval, in [][]Interval) {
	size := t.Rows * t.Cols
	for i, v := range in[0] {
		at := i % size
		out[i-at+at%t.Cols*t.Rows+at/t.Cols] = v
	}
}

// Cost implements Op.
func (Transpose) Cost(n int) int64 { return int64(n) * moveCost }
