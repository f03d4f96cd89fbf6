package prim

import (
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/model/internal/ir"
)

// Buffer is an input, a constant or the result of one step.
type Buffer struct {
	Len      int
	Constant bool
	Data     []float32 // of a constant
}

// Whole is the span of all of the buffer.
func (b *Buffer) Whole() Span { return Span{b, 0, b.Len} }

// Span is a contiguous part of a buffer.
type Span struct {
	Buf      *Buffer
	Off, Len int
}

// IsWhole reports whether the span covers its buffer.
func (s Span) IsWhole() bool { return s.Len == s.Buf.Len }

// Known reports whether the values are fixed at load.
func (s Span) Known() bool { return s.Buf.Constant }

// Data is the values of a known span.
func (s Span) Data() []float32 { return s.Buf.Data[s.Off : s.Off+s.Len] }

// Value is a row-major tensor. Reshaping it, or taking a contiguous part, costs nothing.
// The zero Value is an optional operand that was left out.
type Value struct {
	Span
	Type  ir.Type
	Shape ir.Shape
}

// Given reports whether an optional operand is there.
func (v Value) Given() bool { return v.Buf != nil }

// Rank is the number of axes.
func (v Value) Rank() int { return len(v.Shape) }

// As is the same numbers under another type.
func (v Value) As(t ir.Type) Value {
	v.Type = t
	return v
}

// Op is a primitive.
type Op interface {
	// Bind returns the function that computes out from in. That allocates nothing and never panics.
	Bind(out []float32, in [][]float32) func()
	// Bound sets out to intervals that hold every result for operands within in.
	Bound(out []Interval, in [][]Interval)
	// Cost is the work for a result of n values, counted in multiply-adds.
	Cost(n int) int64
}

// Step fills one buffer.
type Step struct {
	Op     Op
	In     []Span
	Out    *Buffer
	Node   int       // index into Program.Nodes
	Within *Interval // what is known of the result beyond what Bound can see
}

// Program computes outputs from inputs, with each step after those that it reads.
type Program struct {
	Inputs, Outputs []Value
	Steps           []*Step
	Nodes           []string // the inputs and then the ONNX nodes, as messages name them
}

// Pruned is the program without the steps that no output depends on.
func (p Program) Pruned() Program {
	live := map[*Buffer]bool{}
	for _, v := range p.Outputs {
		live[v.Buf] = true
	}
	kept := make([]*Step, len(p.Steps))
	first := len(kept)
	for i := len(p.Steps) - 1; i >= 0; i-- {
		if s := p.Steps[i]; live[s.Out] {
			first--
			kept[first] = s
			for _, in := range s.In {
				live[in.Buf] = true
			}
		}
	}
	p.Steps = kept[first:]
	return p
}

// Cost is the work of one run, counted in multiply-adds.
func (p Program) Cost() (total int64) {
	for _, s := range p.Steps {
		total += s.Op.Cost(s.Out.Len)
	}
	return total
}

// NonFinite is the index of the first NaN or infinity, or -1.
func NonFinite(values []float32) int {
	for i, x := range values {
		if !fmath.Finite(x) {
			return i
		}
	}
	return -1
}
