package prim

import (
	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/kernel"
)

// Move rearranges values and computes nothing. Its result is its runs, one after another.
type Move struct{ Runs []Run }

// Run is N values of the operand In, from the index From on and Stride apart.
type Run struct{ In, From, N, Stride int32 }

// RunBytes is the most memory that a Run takes: in the program, and as a band in a session's two plans.
const RunBytes = 16 + 2*24

// Mover collects the runs of a Move.
type Mover struct {
	Move
	In     []Span
	index  map[*Buffer]int32
	budget *moveBudget // nil for none
}

// moveBudget bounds the time taken by pieces that are added, and the memory of the runs that they join into.
type moveBudget struct{ pieces, runs int64 }

// Add appends n values of x, from the index from on and stride apart.
func (m *Mover) Add(x Span, from, n, stride int) {
	m.spend(1, 0)
	if n == 0 {
		return
	}
	if n == 1 {
		stride = 1
	}
	next := Run{m.operand(x.Buf), int32(x.Off + from), int32(n), int32(stride)}
	if len(m.Runs) == 0 || !m.Runs[len(m.Runs)-1].extend(next) {
		m.spend(0, 1)
		m.Runs = append(m.Runs, next)
	}
}

func (m *Mover) spend(pieces, runs int64) {
	if m.budget == nil {
		return
	}
	m.budget.pieces -= pieces
	m.budget.runs -= runs
	if m.budget.pieces < 0 || m.budget.runs < 0 {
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
	m := Mover{budget: &b.moves}
	m.spend(0, 1)
	if checked(shape) == 0 {
		return Constant(t, shape, nil)
	}
	collect(&m)
	if span, ok := m.View(); ok {
		return Value{span, t, shape}
	}
	return b.emit(m.Move, t, shape, m.In...)
}

// Bind implements Op. Like runs that lie evenly apart, as the rows of an image do, take one call.
func (m Move) Bind(out []float32, in [][]float32) func() {
	bands := m.bands()
	return func() {
		rest := out
		for _, b := range bands {
			dst, src := rest[:b.N*b.rows], in[b.In]
			rest = rest[len(dst):]
			switch {
			case b.Stride == 1 && b.rows == 1:
				copy(dst, src[b.From:])
			case b.Stride == 1:
				kernel.CopyRows(dst, src[b.From:], int(b.N), int(b.apart))
			case b.Stride == 0:
				kernel.FillRows(dst, src[b.From:], int(b.N), int(b.apart))
			default:
				pick(dst, src, b.Run)
			}
		}
	}
}

// band is a run repeated rows times, each time further on in its operand.
type band struct {
	Run
	rows, apart int32
}

func (m Move) bands() (bands []band) {
	for i, r := range m.Runs {
		if i > 0 && (r.Stride == 0 || r.Stride == 1) {
			b := &bands[len(bands)-1]
			apart := r.From - m.Runs[i-1].From
			alike := r.In == b.In && r.N == b.N && r.Stride == b.Stride
			if alike && apart >= 0 && (b.rows == 1 || apart == b.apart) {
				b.rows++
				b.apart = apart
				continue
			}
		}
		bands = append(bands, band{Run: r, rows: 1})
	}
	return bands
}

// Bound implements Op.
func (m Move) Bound(out []Interval, in [][]Interval) {
	for _, r := range m.Runs {
		pick(out[:r.N], in[r.In], r)
		out = out[r.N:]
	}
}

// Cost implements Op.
func (Move) Cost(n int) int64 { return int64(n) * moveCost }

func pick[T any](dst, src []T, r Run) {
	at, stride := int(r.From), int(r.Stride)
	for i := range dst {
		dst[i] = src[at]
		at += stride
	}
}
