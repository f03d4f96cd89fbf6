package diagnose

import (
	"math"
	"slices"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

// quantile is the value below which a share of the values lie, or 0 if there are none.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return sorted[int(math.Round(share*float64(len(sorted)-1)))]
}

func median(values []float64) float64 { return quantile(values, 0.5) }

func square(x float64) float64 { return x * x }

// clamp branches, which is quicker than min and max with their care for NaN.
func clamp(x, bound float64) float64 {
	if x > bound {
		return bound
	}
	if x < -bound {
		return -bound
	}
	return x
}

func positive(x float64) float64 {
	if x > 0 {
		return x
	}
	return 0
}

func mix(a, b geom.Vec, share float64) geom.Vec { return a.Add(b.Sub(a).Scale(share)) }

func dot(a, b geom.Quat) float64 { return a.W*b.W + a.X*b.X + a.Y*b.Y + a.Z*b.Z }

// turnBetween is the rotation from one attitude to another, as axis times angle in the body's axes.
func turnBetween(from, to geom.Quat) geom.Vec {
	q := geom.Quat{W: from.W, X: -from.X, Y: -from.Y, Z: -from.Z}.Mul(to)
	axis := geom.Vec{X: q.X, Y: q.Y, Z: q.Z}
	sine := axis.Norm()
	if sine == 0 {
		return geom.Vec{}
	}
	return axis.Scale(2 * math.Atan(sine/q.W) / sine)
}

// mixAttitudes is accurate for two that are a tick apart.
func mixAttitudes(a, b geom.Quat, share float64) geom.Quat {
	s, t := 1-share, math.Copysign(share, dot(a, b))
	return geom.Quat{W: s*a.W + t*b.W, X: s*a.X + t*b.X, Y: s*a.Y + t*b.Y, Z: s*a.Z + t*b.Z}.Turned(geom.Vec{})
}

// minimise narrows down, by golden sections, where between lo and hi a cost is least.
func minimise(lo, hi float64, rounds int, cost func(float64) float64) (at, least float64) {
	const golden = 0.381966 // 1 - 1/φ, with which each round can reuse one point of the last
	a, b := lo+golden*(hi-lo), hi-golden*(hi-lo)
	costA, costB := cost(a), cost(b)
	for range rounds {
		if costA < costB {
			hi, b, costB = b, a, costA
			a = lo + golden*(hi-lo)
			costA = cost(a)
		} else {
			lo, a, costA = a, b, costB
			b = hi - golden*(hi-lo)
			costB = cost(b)
		}
	}
	if costA < costB {
		return a, costA
	}
	return b, costB
}
