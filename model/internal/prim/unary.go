package prim

import (
	"github.com/trotrt/trot/model/internal/kernel"
)

// Unary is a function of each element.
type Unary struct {
	At     func(x float32) float32
	Vector func(dst, src []float32)  // optional: At for a whole slice
	Act    kernel.Activation         // the kernel that it is, if any, which a product can take on
	Turns  []float32                 // between these points and zero, it is monotonic
	Approx bool                      // it is approximated, and so only nearly monotonic there
	Over   func(x Interval) Interval // optional: the bound of a function that the fields here cannot describe
	Swing  bool                      // it goes up and down between -1 and 1
	Test   bool                      // it gives 0 or 1, even for NaN
}

// Activation is the Unary of a kernel.
func Activation(act kernel.Activation, turns ...float32) *Unary {
	exact := act.Kind == kernel.Relu || act.Kind == kernel.LeakyRelu || act.Kind == kernel.HardSigmoid
	return &Unary{At: act.At, Vector: act.Apply, Act: act, Turns: turns, Approx: !exact}
}

// Map applies f to each element.
func (b *Builder) Map(f *Unary, x Value) Value { return b.emit(f, x.Type, x.Shape, x.Span) }

// Bind implements Op.
func (f *Unary) Bind(out []float32, in [][]float32) func() {
	x := in[0][:len(out)]
	if vector := f.Vector; vector != nil {
		return func() { vector(out, x) }
	}
	at := f.At
	return func() {
		for i, v := range x {
			out[i] = at(v)
		}
	}
}

// Bound implements Op.
func (f *Unary) Bound(out []Interval, in [][]Interval) {
	limits := f.limits()
	for i, x := range in[0] {
		out[i] = f.bound(x, limits)
	}
}

// limits is what widening must not go past, such as 1 for a sigmoid.
func (f *Unary) limits() Interval { return f.over(Interval{-Inf, Inf}) }

func (f *Unary) bound(x, limits Interval) Interval {
	switch {
	case f.Test:
		return Interval{0, 1}
	case x.MayBeNaN() || f.Swing && !x.Finite():
		return unknown
	case f.Over != nil:
		return f.Over(x)
	case f.Swing:
		return Interval{-1, 1}
	case !f.Approx:
		return f.over(x)
	case f.Turns != nil:
		const noise = 1e-6 // in a tail such as Gelu's, which is a difference of nearly equal numbers
		y := f.over(x).Widen()
		return Interval{y.Lo - noise, y.Hi + noise}
	case limits.MayBeNaN():
		return f.over(x).Widen()
	}
	return f.over(x).Widen().Clamp(limits)
}

func (f *Unary) over(x Interval) Interval {
	var room [4]float32
	y := Interval{Inf, -Inf}
	for _, p := range x.corners(room[:0]) {
		y = y.Hull(Point(f.At(p)))
	}
	for _, p := range f.Turns {
		if x.Has(p) {
			y = y.Hull(Point(f.At(p)))
		}
	}
	return y
}

// Cost implements Op.
func (f *Unary) Cost(n int) int64 { return int64(n) * scalarCost }
