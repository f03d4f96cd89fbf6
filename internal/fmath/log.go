package fmath

import "math"

// Log is the natural logarithm.
func Log(x float32) float32 { return float32(log64(float64(x))) }

// Pow is x^y, with the special cases of math.Pow, except that NaN always gives NaN.
func Pow(x, y float32) float32 {
	switch {
	case x != x || y != y:
		return nan
	case y == 2:
		return float32(x * x)
	case x == 0 || y == 0 || !Finite(x) || !Finite(y):
		return float32(math.Pow(float64(x), float64(y))) // 0, 1 or Inf: exact everywhere
	case x < 0 && math.Trunc(float64(y)) != float64(y):
		return nan
	}
	p := float32(exp64(float64(float64(y) * log64(float64(Abs(x))))))
	// An odd power keeps the sign. Every float32 from 2^24 up is even.
	if x < 0 && Abs(y) < 1<<24 && int32(y)&1 != 0 {
		return -p
	}
	return p
}

// log64 is good to about 1e-14.
func log64(x float64) float64 {
	switch {
	case x < 0:
		return math.NaN()
	case x == 0:
		return math.Inf(-1)
	case x != x || x > math.MaxFloat64:
		return x
	}
	m, e := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, e = m+m, e-1
	}
	// ln m is 2 atanh(s), and m is near enough to 1 for that series to be short.
	s := (m - 1) / (m + 1)
	series := horner64(s*s, 2./17, 2./15, 2./13, 2./11, 2./9, 2./7, 2./5, 2./3, 2)
	return float64(float64(e)*math.Ln2) + float64(s*series)
}

// exp64 is good to about 1e-12 over the range of float32, and takes no NaN.
func exp64(x float64) float64 {
	x = min(max(x, -200), 200) // far past where a float32 is 0 or infinite
	n := math.Round(x * math.Log2E)
	r := x - float64(n*math.Ln2)
	series := horner64(r, 1./3628800, 1./362880, 1./40320, 1./5040, 1./720, 1./120, 1./24, 1./6, 1./2, 1, 1)
	return math.Ldexp(series, int(n))
}
