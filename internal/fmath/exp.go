package fmath

import "math"

// The vector kernels repeat the functions of this file step for step. Their
// generator reads these constants.
const (
	Rounder = 3 << 22 // added to a small number, it leaves the nearest integer in the low bits
	Ln2Hi   = 0.693359375
	Ln2Lo   = math.Ln2 - Ln2Hi

	ExpMin, ExpMax = -104, 89 // beyond these, Exp is 0 and +Inf
	Expm1Min       = -20      // below this, Expm1 is -1
	TanhMax        = 10       // above this, Tanh is 1
	ErfMax         = 4        // above this, Erf is 1
)

// Minimax polynomials, highest power first.
var (
	// ExpPoly is (e^r - 1 - r) / r², for |r| ≤ ln 2 / 2.
	ExpPoly = [...]float32{0.0013946445, 0.008366583, 0.04166628, 0.16666543, 0.5}
	// ErfNearPoly is erf(x) / x in x², for |x| ≤ 1.
	ErfNearPoly = [...]float32{7.889119e-05, -0.0008020841, 0.005189535, -0.026854444, 0.112836, -0.37612626, 1.1283791}
	// ErfFarPoly is ln erfc(x), for 1 ≤ x ≤ 4.
	ErfFarPoly = [...]float32{
		0.00015424172, -0.0026391125, 0.02063134, -0.10064364, -0.640915, -1.1254599, -0.0007334576,
	}
	// AtanhPoly is 2 atanh(s) / s in s², for |s| ≤ 1/3.
	AtanhPoly = [...]float32{0.24424899, 0.21389963, 0.28621042, 0.39998677, 0.6666668, 2}
)

// reduce finds q and n with e^x = (1 + q) 2^n.
func reduce(x float32) (q float32, n int32) {
	t := FMA(x, math.Log2E, Rounder)
	whole := t - Rounder
	r := FMA(whole, -Ln2Lo, FMA(whole, -Ln2Hi, x))
	q = FMA(r*r, horner(r, ExpPoly[:]), r)
	n = int32(math.Float32bits(t) - math.Float32bits(Rounder))
	return q, n
}

// pow2 is 2^n, for an n that a normal float32's exponent can hold.
func pow2(n int32) float32 { return math.Float32frombits(uint32(n+127) << 23) }

// Exp is e^x.
func Exp(x float32) float32 {
	q, n := reduce(Clamp(x, ExpMin, ExpMax))
	half := n >> 1 // 2^n itself may be out of range
	return float32((q + 1) * pow2(half) * pow2(n-half))
}

// Expm1 is e^x - 1, accurate near zero.
func Expm1(x float32) float32 {
	if x > 88 { // 2^n may be out of range here, and the 1 is far below the result's last place
		return Exp(x)
	}
	q, n := reduce(Clamp(x, Expm1Min, inf))
	scale := pow2(n)
	return FMA(q, scale, scale-1)
}

// Tanh is the hyperbolic tangent.
func Tanh(x float32) float32 {
	a := Clamp(Abs(x), 0, TanhMax)
	e := Expm1(a + a)
	return Copysign(e/(e+2), x)
}

// Sigmoid is 1 / (1 + e^-x). It is 0 where the result would be subnormal and e^-x overflows.
func Sigmoid(x float32) float32 { return 1 / (1 + Exp(-x)) }

// Softplus is ln(1 + e^x), with no overflow on the way.
func Softplus(x float32) float32 {
	// This is max(x, 0) + ln(1 + u), where ln(1 + u) = 2 atanh(s).
	u := Exp(-Abs(x))
	v := 1 / (u + 2)
	s := u * v
	if x < 0 {
		x = 0
	}
	return FMA(u, v*horner(s*s, AtanhPoly[:]), x)
}

// Erf is the error function.
func Erf(x float32) float32 {
	a := Clamp(Abs(x), 0, ErfMax)
	if a > 1 {
		return Copysign(-Expm1(horner(a, ErfFarPoly[:])), x)
	}
	return Copysign(a*horner(a*a, ErfNearPoly[:]), x)
}
