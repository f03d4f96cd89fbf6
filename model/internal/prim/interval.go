package prim

import (
	"math"

	"github.com/trotrt/trot/internal/fmath"
)

// Values that Go has no literal for.
var (
	Inf       = float32(math.Inf(1))
	NaN       = float32(math.NaN())
	minusZero = math.Float32frombits(1 << 31)
)

// Interval holds every value that an element can take. Its ends may be infinite.
// They are NaN if the element may be NaN, and then nothing else is known of it.
type Interval struct{ Lo, Hi float32 }

var unknown = Interval{NaN, NaN}

// Point is the interval of one value.
func Point(x float32) Interval { return Interval{x, x} }

// Finite reports whether every value in the interval is.
func (v Interval) Finite() bool { return fmath.Finite(v.Lo) && fmath.Finite(v.Hi) }

// MayBeNaN reports whether the element may be NaN.
func (v Interval) MayBeNaN() bool { return math.IsNaN(float64(v.Lo)) || math.IsNaN(float64(v.Hi)) }

// Has reports whether x lies in the interval.
func (v Interval) Has(x float32) bool { return v.Lo <= x && x <= v.Hi }

// Hull is the least interval that holds both. Go's min and max pass NaN on, as it must.
func (v Interval) Hull(w Interval) Interval { return Interval{min(v.Lo, w.Lo), max(v.Hi, w.Hi)} }

func hull(list []Interval) Interval {
	all := Interval{Inf, -Inf}
	for _, v := range list {
		all = all.Hull(v)
	}
	return all
}

// Clamp narrows the interval to limit, unless it may be NaN.
func (v Interval) Clamp(limit Interval) Interval {
	return Interval{min(max(v.Lo, limit.Lo), limit.Hi), min(max(v.Hi, limit.Lo), limit.Hi)}
}

// Widen allows for a function that is approximated, and so not quite monotonic. It keeps signs.
func (v Interval) Widen() Interval {
	const more, less = 1 + 1e-5, 1 - 1e-5
	return Interval{min(v.Lo*more, v.Lo*less), max(v.Hi*more, v.Hi*less)}
}

// corners appends the points of v where arithmetic takes its extremes: the ends, and zero.
func (v Interval) corners(to []float32) []float32 {
	to = append(to, v.Lo)
	if v.Hi != v.Lo {
		to = append(to, v.Hi)
	}
	if v.Has(0) {
		to = append(to, 0, minusZero)
	}
	return to
}
