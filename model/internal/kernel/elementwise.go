package kernel

import "github.com/trotrt/trot/internal/fmath"

// Op is arithmetic on two values.
type Op uint8

// The operations.
const (
	Add Op = iota
	Sub
	Mul
	Div
)

// At is a op b.
func (op Op) At(a, b float32) float32 {
	switch op {
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return float32(a * b)
	default:
		return a / b
	}
}

// Apply sets dst[i] = a[i] op b[i].
func (op Op) Apply(dst, a, b []float32) {
	for i := range dst {
		dst[i] = op.At(a[i], b[i])
	}
}

// ApplyScalar sets dst[i] = a[i] op b.
func (op Op) ApplyScalar(dst, a []float32, b float32) {
	for i := range dst {
		dst[i] = op.At(a[i], b)
	}
}

// ScalarApply sets dst[i] = a op b[i].
func (op Op) ScalarApply(dst []float32, a float32, b []float32) {
	for i := range dst {
		dst[i] = op.At(a, b[i])
	}
}

// Normalise sets dst[i] = (x[i] - mean[i]) / std[i].
func Normalise(dst, x, mean, std []float32) {
	for i := range dst {
		dst[i] = (x[i] - mean[i]) / std[i]
	}
}

// Clip sets dst[i] = fmath.Clamp(x[i], lo, hi).
func Clip(dst, x []float32, lo, hi float32) {
	for i := range dst {
		dst[i] = fmath.Clamp(x[i], lo, hi)
	}
}

// Transpose writes the rows × cols matrix src to dst as cols × rows. They must not overlap.
func Transpose(dst, src []float32, rows, cols int) {
	for r := range rows {
		for c, v := range src[r*cols : (r+1)*cols] {
			dst[c*rows+r] = v
		}
	}
}
