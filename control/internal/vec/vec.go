// Package vec is 3-D arithmetic with the same bits on every CPU. Each product is
// wrapped in float32(), which forbids the compiler to fuse it into an addition.
package vec

import (
	"math"

	"github.com/trotrt/trot/internal/fmath"
)

// V is a vector. It is a struct because Go keeps those, unlike arrays, in registers.
type V struct{ X, Y, Z float32 }

// Of converts an array.
func Of[T float32 | float64](a [3]T) V { return V{float32(a[0]), float32(a[1]), float32(a[2])} }

// Array converts to an array.
func (a V) Array() [3]float32 { return [3]float32{a.X, a.Y, a.Z} }

// Add is a + b.
func (a V) Add(b V) V { return V{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub is a - b.
func (a V) Sub(b V) V { return V{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Scale is s·a.
func (a V) Scale(s float32) V { return V{float32(a.X * s), float32(a.Y * s), float32(a.Z * s)} }

// Dot is a·b.
func (a V) Dot(b V) float32 { return float32(a.X*b.X) + float32(a.Y*b.Y) + float32(a.Z*b.Z) }

// Cross is a × b.
func (a V) Cross(b V) V {
	return V{
		float32(a.Y*b.Z) - float32(a.Z*b.Y),
		float32(a.Z*b.X) - float32(a.X*b.Z),
		float32(a.X*b.Y) - float32(a.Y*b.X),
	}
}

// Length is |a|.
func (a V) Length() float32 { return fmath.Sqrt(a.Dot(a)) }

// Capped is a, shortened if need be to the given length.
func (a V) Capped(most float32) V {
	if length := a.Length(); length > most {
		return a.Scale(most / length)
	}
	return a
}

// Across is the part of a that is at right angles to a unit vector.
func (a V) Across(unit V) V { return a.Sub(unit.Scale(a.Dot(unit))) }

// Seen is a, which is fixed in the world, as seen from a frame that has turned by the given
// axis times angle. It keeps a's length, and the angle is short by a twelfth of its cube.
func (a V) Seen(turn V) V {
	once := a.Cross(turn)
	return a.Add(once.Add(once.Cross(turn).Scale(0.5)).Scale(4 / (4 + turn.Dot(turn))))
}

// M is a matrix, by rows.
type M struct{ X, Y, Z V }

// Apply is m·v.
func (m *M) Apply(v V) V { return V{m.X.Dot(v), m.Y.Dot(v), m.Z.Dot(v)} }

// Solve is the x for which m·x = v; m must be symmetric and positive definite.
func (m *M) Solve(v V) V {
	adjugate := M{m.Y.Cross(m.Z), m.Z.Cross(m.X), m.X.Cross(m.Y)}
	return adjugate.Apply(v).Scale(1 / m.X.Dot(adjugate.X))
}

// Times is m·n.
func (m *M) Times(n *M) M {
	row := func(r V) V { return n.X.Scale(r.X).Add(n.Y.Scale(r.Y)).Add(n.Z.Scale(r.Z)) }
	return M{row(m.X), row(m.Y), row(m.Z)}
}

// Rotation turns about a unit axis, by the angle with the given sine and cosine.
func Rotation(axis V, sin, cos float32) M {
	s, k := axis.Scale(sin), axis.Scale(1-cos)
	return M{
		k.Scale(axis.X).Add(V{cos, -s.Z, s.Y}),
		k.Scale(axis.Y).Add(V{s.Z, cos, -s.X}),
		k.Scale(axis.Z).Add(V{-s.Y, s.X, cos}),
	}
}

// Norm is the length of a quaternion.
func Norm(q [4]float32) float32 {
	v := V{q[1], q[2], q[3]}
	return fmath.Sqrt(float32(q[0]*q[0]) + v.Dot(v))
}

// Down is the world's (0, 0, -1) in the body frame, for a unit body-to-world quaternion (w, x, y, z).
func Down(q [4]float32) V {
	w, x, y, z := q[0], q[1], q[2], q[3]
	twice := V{float32(w*y) - float32(x*z), -float32(w*x) - float32(y*z), -float32(w*w) - float32(z*z)}.Scale(2)
	return V{twice.X, twice.Y, twice.Z + 1}
}

// Lerp goes from a at t = 0 to exactly b at t = 1.
func Lerp(a, b, t float32) float32 {
	if t >= 1 {
		return b
	}
	return a + float32(t*(b-a))
}

// SinCos is good to 1e-5 within a few turns, which is enough for a leg, and much cheaper than fmath.
func SinCos(angle float32) (sin, cos float32) {
	const turn = 2 * math.Pi
	turns := float32(math.Floor(float64(angle/turn + 0.5)))
	// The Taylor series are of half the angle, where they converge quickly. The double-angle formulas undo that.
	half := float32((angle - float32(turn*turns)) / 2)
	square := float32(half * half)
	series := func(sum, next float32) float32 { return float32(sum*square) + next }
	s := float32(half * series(series(series(series(1./362880, -1./5040), 1./120), -1./6), 1))
	c := series(series(series(series(series(-1./3628800, 1./40320), -1./720), 1./24), -1./2), 1)
	return float32(2 * s * c), float32((c - s) * (c + s))
}
