package plan

import (
	"math"
	"slices"

	"github.com/trotrt/trot/model/internal/prim"
)

// leastEarly is the fewest multiply-adds that are worth doing early: under it, a product takes about a microsecond.
const leastEarly = 4096

// Early is the part of a plan that can be done when only some of the inputs are known.
type Early struct {
	known  map[*prim.Step]int  // of a product, how many values at the start of its row
	needed map[*prim.Step]bool // the steps that lead to those rows
}

// FindEarly returns nil if there is nothing to gain. known marks values of each input, or is nil for that input.
//
// It runs the plan with NaN for all other values, and sees how far that spreads. A step that hides a NaN makes it
// hope for too much, which costs time and changes no result.
func (p *Plan) FindEarly(known [][]bool) *Early {
	arena := make([]float32, p.Size)
	for i, v := range p.Inputs {
		input := p.Slice(arena, v.Span)
		for j := range input {
			input[j] = float32(math.NaN())
			if known[i] != nil && known[i][j] {
				input[j] = 0.5 // which no usual step turns into NaN
			}
		}
	}
	e := &Early{known: map[*prim.Step]int{}, needed: map[*prim.Step]bool{}}
	for i, run := range p.Bind(arena) {
		s := p.Steps[i]
		if d, ok := s.Op.(prim.Dense); ok && d.Splits() {
			row := p.Slice(arena, s.In[0])
			n := prim.NonFinite(row)
			if n < 0 {
				n = len(row)
			}
			if int64(n)*int64(s.Out.Len) >= leastEarly {
				e.known[s] = n
			}
		}
		run()
	}
	e.findNeeded(p.Steps)
	if !e.pays() {
		return nil
	}
	return e
}

// pays weighs the work that moves against that which is done twice. With at most a quarter more in all,
// a model that fitted its period still does.
func (e *Early) pays() bool {
	var moved, twice int64
	for s, n := range e.known {
		moved += int64(n) * int64(s.Out.Len)
	}
	for s := range e.needed {
		twice += s.Op.Cost(s.Out.Len) - int64(e.known[s])*int64(s.Out.Len)
	}
	return twice < moved/4
}

func (e *Early) findNeeded(steps []*prim.Step) {
	read := map[*prim.Buffer]bool{}
	for _, s := range slices.Backward(steps) {
		if e.known[s] > 0 {
			read[s.In[0].Buf] = true
		}
		if read[s.Out] {
			e.needed[s] = true
			for _, in := range s.In {
				read[in.Buf] = true
			}
		}
	}
}

// BindEarly is Bind, and also returns the steps that do e, which may be nil. Those may spoil the outputs.
func (p *Plan) BindEarly(arena []float32, e *Early) (steps, early []func()) {
	steps = p.Bind(arena)
	if e == nil {
		return steps, nil
	}
	for i, s := range p.Steps {
		if n := e.known[s]; n > 0 {
			var begin func()
			begin, steps[i] = s.Op.(prim.Dense).BindEarly(p.Slice(arena, s.Out.Whole()), p.operands(arena, s), n)
			early = append(early, begin)
		}
		if e.needed[s] {
			early = append(early, steps[i])
		}
	}
	return steps, early
}
