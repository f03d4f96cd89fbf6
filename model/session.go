package model

import (
	"github.com/trotrt/trot/model/internal/plan"
)

// Session is the working memory to run a model. It belongs to one goroutine at a time.
type Session struct {
	model           *Model
	inputs, outputs [][]float32
	steps, early    []func()
	tracer          *plan.Tracer
}

// NewSession allocates all that running the model needs. The inputs start as zeros.
func (m *Model) NewSession() *Session {
	arena := make([]float32, m.arenaSize())
	s := &Session{model: m, tracer: plan.NewTracer(m.plain, arena)}
	s.steps, s.early = m.fast.BindEarly(arena, m.early)
	for _, v := range m.fast.Inputs {
		s.inputs = append(s.inputs, m.fast.Slice(arena, v.Span))
	}
	for _, v := range m.fast.Outputs {
		s.outputs = append(s.outputs, m.fast.Slice(arena, v.Span))
	}
	return s
}

// Input is the buffer of the i-th input, for the caller to fill. It is always the same slice.
func (s *Session) Input(i int) []float32 { return s.inputs[i] }

// Output is the buffer of the i-th output, which each Run overwrites. It is always the same slice.
func (s *Session) Output(i int) []float32 { return s.outputs[i] }

// Run computes the outputs, and leaves the inputs as they are. It allocates nothing, keeps nothing
// from one run to the next, and cannot fail: bad input gives NaN or Inf.
func (s *Session) Run() {
	for _, step := range s.steps {
		step()
	}
}

// FirstNonFinite explains an output that is NaN or Inf on the current inputs. It names the input
// or the first node of the file at fault, as in `node "sigma" (Exp)`, and is "" if all outputs are
// finite. It takes about as long as two runs, allocates nothing, and changes no input or output.
func (s *Session) FirstNonFinite() string { return s.tracer.FirstNonFinite() }
