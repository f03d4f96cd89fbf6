package prim

import (
	"math"

	"github.com/trotrt/trot/internal/fmath"
)

// piecewise is a Where whose condition compares a value with a number, as in
// Where(x > 20, x, Softplus(x)). That value is its fourth operand, which only Bound reads: each
// side is bounded over just the values for which it is taken.
type piecewise struct {
	where
	sides [2]side // for true, and for false
}

type side struct {
	taken   Interval // holds every tested value for which the side is taken
	formula formula  // nil unless the side is computed from the tested value alone
}

// formula bounds an element, given a bound on the element of another value that it is computed from.
type formula func(Interval) Interval

// piecewise returns nil unless the condition is such a comparison, and says something about x or y.
func (b *Builder) piecewise(condition, x, y Span) (*piecewise, Span) {
	compare, tested, limit, first := b.withNumber(condition)
	if compare == nil || !compare.Orders {
		return nil, Span{}
	}
	holds := func(v float32) bool {
		if first {
			return compare.At(v, limit) != 0
		}
		return compare.At(limit, v) != 0
	}
	below, above := Interval{-Inf, limit}, Interval{limit, Inf}
	if holds(limit) == holds(Inf) {
		below.Hi = math.Nextafter32(limit, -Inf)
	} else {
		above.Lo = math.Nextafter32(limit, Inf)
	}
	// Softplus with a beta compares beta × x, and then takes x.
	scale, unscaled, factor, _ := b.withNumber(tested)
	if scale == Mul && factor > 0 && fmath.Finite(2*(limit/factor)) && (unscaled == x || unscaled == y) {
		tested = unscaled
		below, above = below.before(factor), above.before(factor)
	}
	p := &piecewise{sides: [2]side{{taken: below}, {taken: above}}}
	if holds(Inf) {
		p.sides[0], p.sides[1] = p.sides[1], p.sides[0]
	}
	p.sides[0].formula = b.formula(x, tested, formulaDepth)
	p.sides[1].formula = b.formula(y, tested, formulaDepth)
	if p.sides[0].formula == nil && p.sides[1].formula == nil {
		return nil, Span{}
	}
	return p, tested
}

// before holds every value whose rounded product with a positive factor lies in v.
func (v Interval) before(factor float32) Interval {
	const leastNormal = 0x1p-126
	underflow := leastNormal/factor + leastNormal
	w := Interval{v.Lo / factor, v.Hi / factor}.Widen()
	return Interval{w.Lo - underflow, w.Hi + underflow}
}

// maker is the step that makes exactly s, or one with no Op.
func (b *Builder) maker(s Span) *Step {
	if step := b.makers[s.Buf]; step != nil && s.IsWhole() {
		return step
	}
	return new(Step)
}

// withNumber tells whether s is a function of x and one finite number, and whether x comes first. If not, f is nil.
func (b *Builder) withNumber(s Span) (f *Binary, x Span, number float32, first bool) {
	step := b.maker(s)
	f, binary := step.Op.(*Binary)
	for i := 0; binary && i < 2; i++ {
		if other := step.In[1-i]; other.Known() && other.Len == 1 && fmath.Finite(other.Data()[0]) {
			return f, step.In[i], other.Data()[0], i == 0
		}
	}
	return nil, Span{}, 0, false
}

// formulaDepth is enough for Log(1 + Exp(beta × x)) / beta. The work can double with each level.
const formulaDepth = 5

// formula is nil unless s comes from x and single numbers, by at most so many elementwise steps in a row.
func (b *Builder) formula(s, x Span, depth int) formula {
	step := b.maker(s)
	switch {
	case s == x:
		return func(v Interval) Interval { return v }
	case s.Known() && s.Len == 1:
		return func(Interval) Interval { return Point(s.Data()[0]) }
	case depth == 0 || step.Within != nil:
		return nil
	}
	switch f := step.Op.(type) {
	case *Unary:
		if operand := b.formula(step.In[0], x, depth-1); operand != nil {
			limits := f.limits()
			return func(v Interval) Interval { return f.bound(operand(v), limits) }
		}
	case *Binary:
		left, right := b.formula(step.In[0], x, depth-1), b.formula(step.In[1], x, depth-1)
		if left != nil && right != nil {
			return func(v Interval) Interval { return f.over(left(v), right(v)) }
		}
	}
	return nil
}

func (p *piecewise) Bound(out []Interval, in [][]Interval) {
	p.where.Bound(out, in)
	for i, tested := range in[3] {
		if tested.MayBeNaN() {
			continue
		}
		out[i] = hull(nil)
		for k, s := range p.sides {
			switch {
			case tested.Hi < s.taken.Lo || tested.Lo > s.taken.Hi:
			case s.formula == nil:
				out[i] = out[i].Hull(in[1+k][i])
			default:
				out[i] = out[i].Hull(s.formula(tested.Clamp(s.taken)))
			}
		}
	}
}
