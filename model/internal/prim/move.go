package prim

import (
	"github.com/trotrt/trot/model/internal/ir"
)

// Move rearranges values and computes nothing. Its result is its runs, one after another.
type Move struct{ Runs []Run }

// Run is N values of the operand In, from the index From on and Stride apart.
type Run struct{ In, From, N, Stride int32 }

// RunBytes is the memory that a Run takes.
const RunBytes = 16

// Mover collects the runs of a Move.
type Mover struct {
	Move
	In     []Span
	index  map[*Buffer]int32
	budget *int64 // of runs; nil for none
}

// Add appends n values of x, from the index from on and stride apart.
func (m *Mover) Add(x Span, from, n, stride int) {
	m.spend()
	if n == 0 {
		return
	}
	if n == 1 {
		stride = 1
	}
	next := Run{m.operand(x.Buf), int32(x.Off + from), int32(n), int32(stride)}
	if len(m.Runs) == 0 || !m.Runs[len(m.Runs)-1].extend(next) {
		m.Runs = append(m.Runs, next)
	}
}

func (m *Mover) spend() {
	if m.budget == nil {
		return
	}
	if *m.budget--; *m.budget < 0 {
		Refusef("rearranging these tensors takes more pieces than the size limit allows")
	}
}

func (m *Mover) operand(b *Buffer) int32 {
	if n := len(m.Runs); n > 0 && m.In[m.Runs[n-1].In].Buf == b {
		return m.Runs[n-1].In
	}
	i, ok := m.index[b]
	if !ok {
		if m.index == nil {
			m.index = map[*Buffer]int32{}
		}
		i = int32(len(m.In))
		m.index[b] = i
		m.In = append(m.In, b.Whole())
	}
	return i
}

// extend takes next into r, if it carries on where r ends.
func (r *Run) extend(next Run) bool {
	stride := r.Stride
	if r.N == 1 {
		stride = next.From - r.From
	}
	if next.In != r.In || next.From != r.From+r.N*stride || next.N > 1 && next.Stride != stride {
		return false
	}
	r.N, r.Stride = r.N+next.N, stride
	return true
}

// View is the span that the move would copy, if it is no more than that.
func (m *Mover) View() (Span, bool) {
	if len(m.Runs) != 1 || m.Runs[0].Stride != 1 {
		return Span{}, false
	}
	return Span{m.In[0].Buf, int(m.Runs[0].From), int(m.Runs[0].N)}, true
}

// move makes a value of the runs that collect adds.
func (b *Builder) move(t ir.Type, shape ir.Shape, collect func(*Mover)) Value {
	m := Mover{budget: &b.runs}
	if m.spend(); checked(shape) == 0 {
		return Constant(t, shape, nil)
	}
	collect(&m)
	if span, ok := m.View(); ok {
		return Value{span, t, shape}
	}
	return b.emit(m.Move, t, shape, m.In...)
}

// Bind implements Op.
func (m Move) Bind(out []float32, in [][]float32) func() {
	return func() { moveRuns(out, in, m.Runs) }
}

// Bound implements Op.
func (m Move) Bound(out []Interval, in [][]Interval) { moveRuns(out, in, m.Runs) }

// Cost implements Op.
func (Move) Cost(n int) int64 { return int64(n) * moveCost }

func moveRuns[T any](out []T, in [][]T, runs []Run) {
	for _, r := range runs {
		dst, src := out[:r.N], in[r.In]
		out = out[r.N:]
		if r.Stride == 1 {
			copy(dst, src[r.From:])
			continue
		}
		at, stride := int(r.From), int(r.Stride)
		for i := range dst {
			dst[i] = src[at]
			at += stride
		}
	}
}
