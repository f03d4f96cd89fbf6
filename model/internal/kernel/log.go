package kernel

import (
	"math"

	"github.com/trotrt/trot/internal/fmath"
)

// logFrom is the bits of about 0.7. The table covers the values from there to twice that.
const logFrom = 0x3f330000

var logTable = func() (table [128]struct{ inverse, log float64 }) {
	for i := range table {
		middle := float64(math.Float32frombits(logFrom + uint32(i)<<16 + 1<<15))
		table[i].inverse, table[i].log = 1/middle, math.Log(middle)
	}
	return table
}()

// Log sets dst[i] = fmath.Log(x[i]). It takes a quick estimate wherever that leaves no doubt about
// how the result rounds, so the estimate's last bits may differ between CPUs.
func Log(dst, x []float32) {
	const doubt, leastNormal, infinity = 2e-12, 0x00800000, 0x7f800000
	for i, v := range x[:len(dst)] {
		bits := math.Float32bits(v)
		exponent, near := int32(bits-logFrom)>>23, &logTable[(bits-logFrom)>>16%128]
		r := float64(float64(math.Float32frombits(bits-uint32(exponent)<<23))*near.inverse) - 1
		r2 := float64(r * r)
		rest := float64(r*(1.0/3)) - 0.5 - float64(r2*0.25)
		y := float64(float64(exponent)*math.Ln2) + near.log + r + float64(r2*rest)
		dst[i] = float32(y - doubt)
		if dst[i] != float32(y+doubt) || bits < leastNormal || bits >= infinity {
			dst[i] = fmath.Log(v)
		}
	}
}
