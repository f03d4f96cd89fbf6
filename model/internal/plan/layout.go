package plan

import (
	"fmt"
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// Plan is a program whose buffers have places in an arena. The arena begins with the inputs and
// then the outputs, so two plans of one model agree on those and can share it.
type Plan struct {
	prim.Program
	Size   int // of the arena
	offset map[*prim.Buffer]int
}

// ForRunning lays out a program to deliver its outputs, with elementwise steps done in place.
func ForRunning(p prim.Program) (*Plan, error) {
	l := newLayout(p)
	l.Steps, l.Outputs = slices.Clone(p.Steps), slices.Clone(p.Outputs)
	for i, v := range l.Outputs {
		if _, placed := l.offset[v.Buf]; placed || v.Known() || !v.IsWhole() {
			var m prim.Mover
			m.Add(v.Span, 0, v.Len, 1)
			v.Span = (&prim.Buffer{Len: v.Len}).Whole()
			l.Steps = append(l.Steps, &prim.Step{Op: m.Move, In: m.In, Out: v.Buf})
		}
		l.Outputs[i] = v
		l.offset[v.Buf] = l.grow(v.Len)
	}
	return l.place(true)
}

// ForTracing lays out a program to leave the outputs' places alone, and each step's operands intact.
func ForTracing(p prim.Program) (*Plan, error) {
	l := newLayout(p)
	for _, v := range p.Outputs {
		l.grow(v.Len)
	}
	return l.place(false)
}

type layout struct {
	Plan
	end  int64
	free map[int][]int // offsets, by size
}

func newLayout(p prim.Program) *layout {
	l := &layout{Plan: Plan{Program: p, offset: map[*prim.Buffer]int{}}, free: map[int][]int{}}
	for _, v := range p.Inputs {
		l.offset[v.Buf] = l.grow(v.Len)
	}
	return l
}

// padded rounds a length up to whole cache lines, which hold 16 values each.
func padded(n int) int { return (n + 15) &^ 15 }

func (l *layout) grow(n int) (offset int) {
	offset = int(l.end) // meaningless past the limit, where the plan is refused
	l.end += int64(padded(n))
	return offset
}

// take finds room for n values, in a buffer that is done with if there is one of that size.
func (l *layout) take(n int) int {
	list := l.free[padded(n)]
	if len(list) == 0 {
		return l.grow(n)
	}
	l.free[padded(n)] = list[:len(list)-1]
	return list[len(list)-1]
}

// place gives each step's result an offset, and frees each buffer after its last reader.
func (l *layout) place(inPlace bool) (*Plan, error) {
	lastRead := l.lastReads()
	var tables int64 // the bytes of the moves' runs
	for _, s := range l.Steps {
		if move, ok := s.Op.(prim.Move); ok {
			tables += int64(len(move.Runs)) * prim.RunBytes
		}
		if _, placed := l.offset[s.Out]; !placed {
			if old := reusable(s, lastRead); inPlace && old != nil {
				l.offset[s.Out] = l.offset[old]
				delete(lastRead, old)
			} else {
				l.offset[s.Out] = l.take(s.Out.Len)
			}
		}
		for _, in := range s.In {
			if b := in.Buf; lastRead[b] == s {
				l.free[padded(b.Len)] = append(l.free[padded(b.Len)], l.offset[b])
				delete(lastRead, b)
			}
		}
	}
	if bytes := 4*l.end + tables; bytes > ir.MaxWorkBytes {
		return nil, fmt.Errorf("the model needs %d MiB of working memory, over the size limit of %d MiB",
			(bytes-1)>>20+1, ir.MaxWorkBytes>>20)
	}
	l.Size = int(l.end)
	return &l.Plan, nil
}

// lastReads finds the step after which each passing result is done with.
func (l *layout) lastReads() map[*prim.Buffer]*prim.Step {
	last := map[*prim.Buffer]*prim.Step{}
	for _, s := range l.Steps {
		for _, in := range s.In {
			if !in.Known() {
				last[in.Buf] = s
			}
		}
	}
	for _, v := range slices.Concat(l.Inputs, l.Outputs) {
		delete(last, v.Buf)
	}
	return last
}

// reusable is an operand that the step may overwrite, if there is one.
func reusable(s *prim.Step, lastRead map[*prim.Buffer]*prim.Step) *prim.Buffer {
	if !elementwise(s.Op) {
		return nil
	}
	for _, in := range s.In {
		partly := func(other prim.Span) bool { return other.Buf == in.Buf && !other.IsWhole() }
		if lastRead[in.Buf] == s && in.Len == s.Out.Len && !slices.ContainsFunc(s.In, partly) {
			return in.Buf
		}
	}
	return nil
}

// Slice is the memory of a span.
func (p *Plan) Slice(arena []float32, s prim.Span) []float32 {
	if s.Known() {
		return s.Data()
	}
	return placed(p, arena, s)
}

func placed[T any](p *Plan, arena []T, s prim.Span) []T {
	from := p.offset[s.Buf] + s.Off
	return arena[from : from+s.Len : from+s.Len]
}

func (p *Plan) operands(arena []float32, s *prim.Step) [][]float32 {
	in := make([][]float32, len(s.In))
	for i, span := range s.In {
		in[i] = p.Slice(arena, span)
	}
	return in
}

// Bind returns the steps as functions over an arena.
func (p *Plan) Bind(arena []float32) []func() {
	steps := make([]func(), len(p.Steps))
	for i, s := range p.Steps {
		steps[i] = s.Op.Bind(p.Slice(arena, s.Out.Whole()), p.operands(arena, s))
	}
	return steps
}

// Weights packs the weights of every product, and returns the memory that holds them.
func (p *Plan) Weights() (all [][]float32) {
	seen := map[*prim.Layer]bool{}
	for _, s := range p.Steps {
		var layer *prim.Layer
		switch op := s.Op.(type) {
		case prim.Dense:
			layer = op.Layer
		case prim.Convolution:
			layer = op.Layer
		}
		if layer != nil && !seen[layer] {
			seen[layer] = true
			all = append(all, layer.Weights()...)
		}
	}
	return all
}
