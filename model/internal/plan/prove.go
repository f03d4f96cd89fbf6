package plan

import (
	"slices"

	"github.com/trotrt/trot/model/internal/prim"
)

// Doubt is where range analysis lost sight of finite outputs.
type Doubt struct {
	Node string // "" if the outputs are proved finite
	step int    // negative for an input
}

// Prove carries an interval for each input element through a plan from ForTracing,
// and returns one for each output element.
func Prove(p *Plan, inputs [][]prim.Interval) (outputs [][]prim.Interval, doubt Doubt) {
	arena := make([]prim.Interval, p.Size)
	for i, v := range p.Inputs {
		copy(placed(p, arena, v.Span), inputs[i])
	}
	intervals := func(s prim.Span) []prim.Interval {
		if !s.Known() {
			return placed(p, arena, s)
		}
		points := make([]prim.Interval, s.Len)
		for i, x := range s.Data() {
			points[i] = prim.Point(x)
		}
		return points
	}
	bound := func(step int) {
		s := p.Steps[step]
		out, in := intervals(s.Out.Whole()), make([][]prim.Interval, len(s.In))
		for i, span := range s.In {
			in[i] = intervals(span)
		}
		s.Op.Bound(out, in)
		if s.Within != nil {
			for i, v := range out {
				out[i] = v.Clamp(*s.Within)
			}
		}
	}
	b := newBlame(p)
	entry := b.walk(bound, func(s prim.Span) bool {
		return slices.ContainsFunc(intervals(s), func(v prim.Interval) bool { return !v.Finite() })
	})
	for _, v := range p.Outputs {
		outputs = append(outputs, intervals(v.Span))
	}
	return outputs, Doubt{b.name(entry), entry - len(p.Inputs)}
}
