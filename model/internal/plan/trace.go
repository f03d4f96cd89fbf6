package plan

import (
	"math"

	"github.com/trotrt/trot/model/internal/prim"
)

// blame follows non-finite values from where they arise to the outputs. One that is harmless,
// such as the -Inf of an attention mask, is forgotten at the step that makes it finite again.
//
// It has an entry for each input and then for each step: the earliest entry at fault, or sound.
type blame struct {
	plan    *Plan
	entry   map[*prim.Buffer]int
	culprit []int
}

const sound = math.MaxInt

func newBlame(p *Plan) blame {
	b := blame{p, map[*prim.Buffer]int{}, make([]int, len(p.Inputs)+len(p.Steps))}
	for i, v := range p.Inputs {
		b.entry[v.Buf] = i
	}
	for i, s := range p.Steps {
		b.entry[s.Out] = len(p.Inputs) + i
	}
	return b
}

// walk calls run for each step in turn, and returns the entry to blame for a bad output.
func (b blame) walk(run func(step int), bad func(prim.Span) bool) int {
	p := b.plan
	earliest := func(sofar int, s prim.Span) int {
		if i, ok := b.entry[s.Buf]; ok && b.culprit[i] < sofar && bad(s) {
			return b.culprit[i]
		}
		return sofar
	}
	for i := range p.Inputs {
		b.culprit[i] = i
	}
	for i, s := range p.Steps {
		run(i)
		culprit := sound
		if bad(s.Out.Whole()) {
			culprit = len(p.Inputs) + i
			for _, in := range s.In {
				culprit = earliest(culprit, in)
			}
		}
		b.culprit[len(p.Inputs)+i] = culprit
	}
	culprit := sound
	for _, v := range p.Outputs {
		culprit = earliest(culprit, v.Span)
	}
	return culprit
}

// name is the input or ONNX node of an entry, or "" for sound.
func (b blame) name(entry int) string {
	p := b.plan
	switch {
	case entry == sound:
		return ""
	case entry < len(p.Inputs):
		return p.Nodes[entry]
	default:
		return p.Nodes[p.Steps[entry-len(p.Inputs)].Node]
	}
}

// Tracer runs a plan from ForTracing one step at a time.
type Tracer struct {
	blame
	arena []float32
	steps []func()
}

// NewTracer binds p to an arena, which holds the inputs.
func NewTracer(p *Plan, arena []float32) *Tracer { return &Tracer{newBlame(p), arena, p.Bind(arena)} }

// FirstNonFinite names what makes an output non-finite, or is "". It allocates nothing.
func (t *Tracer) FirstNonFinite() string { return t.trace(func(int) {}) }

func (t *Tracer) trace(after func(step int)) string {
	run := func(step int) {
		t.steps[step]()
		after(step)
	}
	return t.name(t.walk(run, func(s prim.Span) bool { return prim.NonFinite(t.plan.Slice(t.arena, s)) >= 0 }))
}
