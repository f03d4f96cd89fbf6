package fmath

import (
	"math"
	"math/bits"
)

// Sin is the sine of x radians.
func Sin(x float32) float32 {
	s := sine(Abs(x), 0)
	if math.Signbit(float64(x)) {
		return -s
	}
	return s
}

// Cos is the cosine of x radians.
func Cos(x float32) float32 { return sine(Abs(x), 1) }

// sine is sin(x + shift π/2), for x ≥ 0.
func sine(x float32, shift uint64) float32 {
	if !Finite(x) {
		return nan
	}
	quadrant, r := quarterTurns(x)
	return float32(sine64(quadrant+shift, r))
}

// Tan is the tangent of x radians. It is finite for every finite x, since no float32 is a pole.
func Tan(x float32) float32 {
	if !Finite(x) {
		return nan
	}
	quadrant, r := quarterTurns(Abs(x))
	t := float32(sine64(quadrant, r) / sine64(quadrant+1, r))
	if math.Signbit(float64(x)) {
		return -t
	}
	return t
}

// sine64 is sin(quadrant π/2 + r), for |r| ≤ π/4.
func sine64(quadrant uint64, r float64) float64 {
	var y float64
	if quadrant&1 == 0 {
		y = r * horner64(r*r, -1./39916800, 1./362880, -1./5040, 1./120, -1./6, 1)
	} else {
		y = horner64(r*r, 1./479001600, -1./3628800, 1./40320, -1./720, 1./24, -1./2, 1)
	}
	if quadrant&2 != 0 {
		y = -y
	}
	return y
}

// twoOverPi is the binary fraction of 2/π, after one word of zeros.
var twoOverPi = [...]uint64{0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561}

// quarterTurns splits x into n π/2 + r with |r| ≤ π/4, and n modulo 4. It works
// in integers (Payne and Hanek's method), so a phase that has grown huge stays accurate.
func quarterTurns(x float32) (n uint64, r float64) {
	if x < math.Pi/4 {
		return 0, float64(x)
	}
	b := math.Float32bits(x)
	// x is mantissa × 2^exponent.
	mantissa := uint64(b&(1<<23-1) | 1<<23)
	exponent := int(b>>23) - 150
	// Earlier bits of 2/π add only whole turns.
	first := uint(exponent + 62)
	word, shift := first/64, first%64
	hi := twoOverPi[word]<<shift | twoOverPi[word+1]>>(64-shift)
	lo := twoOverPi[word+1]<<shift | twoOverPi[word+2]>>(64-shift)
	carry, _ := bits.Mul64(mantissa, lo)
	turns := mantissa*hi + carry // 2 bits of quadrant, 62 of fraction
	n = (turns + 1<<61) >> 62
	r = float64(int64(turns<<2)) * (math.Pi / 2 / (1 << 64))
	return n, r
}

// Atan is the arctangent, in radians.
func Atan(x float32) float32 { return Copysign(float32(atan64(float64(Abs(x)))), x) }

// Asin is the arcsine, in radians. It is NaN beyond ±1.
func Asin(x float32) float32 {
	size := float64(Abs(x))
	return Copysign(float32(atan64(size/math.Sqrt((1-size)*(1+size)))), x)
}

// Acos is the arccosine, in radians. It is NaN beyond ±1.
func Acos(x float32) float32 {
	return float32(2 * atan64(math.Sqrt((1-float64(x))/(1+float64(x)))))
}

// Atan2 is the angle of the point (x, y), with the special cases of math.Atan2.
func Atan2(y, x float32) float32 {
	var angle float64
	switch {
	case x != x || y != y:
		return nan
	case !Finite(x) && !Finite(y):
		angle = math.Pi / 4
	case y != 0:
		angle = atan64(float64(Abs(y)) / float64(Abs(x)))
	}
	if math.Signbit(float64(x)) {
		angle = math.Pi - angle
	}
	return Copysign(float32(angle), y)
}

// atan64 is good to about 1e-10, for x ≥ 0.
func atan64(x float64) float64 {
	// Bring x within tan(π/8) of zero, where the series converges quickly.
	var base float64
	switch {
	case x > math.Sqrt2+1:
		base, x = math.Pi/2, -1/x
	case x > math.Sqrt2-1:
		base, x = math.Pi/4, (x-1)/(x+1)
	}
	return base + float64(x*horner64(x*x, 1./21, -1./19, 1./17, -1./15, 1./13, -1./11, 1./9, -1./7, 1./5, -1./3, 1))
}
