// Package fmath is float32 arithmetic that gives the same bits on every CPU, so
// that a log from an ARM robot replays exactly on an x86 laptop.
//
// Package math cannot: its Exp, Tanh and Sin differ between architectures, and
// the compiler fuses a*b+c on some of them. Here every product that meets a sum
// is either an explicit FMA or is rounded first by a conversion.
//
// NaN in gives NaN out, though its sign and payload vary by CPU. Results are
// within 4 units in the last place.
package fmath

import "math"

// Version names the numerics: the results of this package and the order in
// which the kernels sum. Logs carry it. Any change to a result's bits raises it.
const Version = 1

const (
	signBit = 1 << 31
	infBits = 0x7f800000
)

var (
	inf = math.Float32frombits(infBits)
	nan = math.Float32frombits(0x7fc00000)
)

// Finite reports whether x is neither NaN nor infinite.
func Finite(x float32) bool { return math.Float32bits(x)&infBits != infBits }

// Same reports whether a and b have the same bits, with all NaNs counted as equal.
func Same(a, b float32) bool {
	return math.Float32bits(a) == math.Float32bits(b) || a != a && b != b
}

// Abs is |x|.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ signBit) }

// Copysign has the magnitude of x and the sign of sign.
func Copysign(x, sign float32) float32 {
	return math.Float32frombits(math.Float32bits(x)&^signBit | math.Float32bits(sign)&signBit)
}

// Clamp limits x to [lo, hi], and gives hi if lo > hi. NaN stays NaN, and a NaN limit is no limit.
func Clamp(x, lo, hi float32) float32 {
	if x < lo {
		x = lo
	}
	if x > hi {
		x = hi
	}
	return x
}

// Sqrt is the correctly rounded square root.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// FMA is a*b + c rounded once, as the vector instructions compute it.
func FMA(a, b, c float32) float32 {
	p := float64(a) * float64(b) // exact, so fusing it changes nothing
	s := p + float64(c)
	if !MayTie(s) {
		return float32(s)
	}
	// Rounding twice could go the wrong way. Round to odd instead, from the sum's exact error.
	t := s - p
	lost := (p - (s - t)) + (float64(c) - t)
	bits := math.Float64bits(s)
	if lost > 0 || lost < 0 {
		if (lost > 0) == (s > 0) {
			bits++
		} else {
			bits--
		}
	}
	return float32(math.Float64frombits(bits))
}

// MayTie reports whether s could lie halfway between two float32 values. If it
// does not, a product plus a sum, computed in float64, converts to what FMA gives.
// FMA is too large to inline, so hot loops make this test themselves.
func MayTie(s float64) bool { return uint32(math.Float64bits(s))<<4 == 0 }

// horner evaluates a polynomial, highest power first.
func horner(x float32, coefficients []float32) float32 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = FMA(sum, x, c)
	}
	return sum
}

// horner64 evaluates a polynomial, highest power first, and fuses nothing.
func horner64(x float64, coefficients ...float64) float64 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = float64(sum*x) + c
	}
	return sum
}
