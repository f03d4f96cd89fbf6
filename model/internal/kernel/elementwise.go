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

// block is how many values an elementwise assembly loop takes at a time.
const block = 16

// The codes of the assembly's elementwise loops. An activation's is its Kind.
const (
	eachPair        = int(kinds) + 4*iota // plus the Op
	eachScalarRight                       // plus the Op
	eachScalarLeft                        // plus the Op
	eachNormalise
	eachClip
)

// each runs an assembly loop over the whole blocks of dst, if assembly is in
// use, and returns how many values that covered.
func each(code int, dst, a, b, c []float32, first, second float32) (done int) {
	n := len(dst) &^ (block - 1)
	if !vector || n == 0 {
		return 0
	}
	_, _, _ = a[n-1], b[n-1], c[n-1]
	eachBlock(code, n, &dst[0], &a[0], &b[0], &c[0], first, second)
	return n
}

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
	for i := each(eachPair+int(op), dst, a, b, b, 0, 0); i < len(dst); i++ {
		dst[i] = op.At(a[i], b[i])
	}
}

// ApplyScalar sets dst[i] = a[i] op b.
func (op Op) ApplyScalar(dst, a []float32, b float32) {
	for i := each(eachScalarRight+int(op), dst, a, a, a, b, 0); i < len(dst); i++ {
		dst[i] = op.At(a[i], b)
	}
}

// ScalarApply sets dst[i] = a op b[i].
func (op Op) ScalarApply(dst []float32, a float32, b []float32) {
	for i := each(eachScalarLeft+int(op), dst, b, b, b, a, 0); i < len(dst); i++ {
		dst[i] = op.At(a, b[i])
	}
}

// Normalise sets dst[i] = (x[i] - mean[i]) / std[i].
func Normalise(dst, x, mean, std []float32) {
	for i := each(eachNormalise, dst, x, mean, std, 0, 0); i < len(dst); i++ {
		dst[i] = (x[i] - mean[i]) / std[i]
	}
}

// Clip sets dst[i] = fmath.Clamp(x[i], lo, hi).
func Clip(dst, x []float32, lo, hi float32) {
	for i := each(eachClip, dst, x, x, x, lo, hi); i < len(dst); i++ {
		dst[i] = fmath.Clamp(x[i], lo, hi)
	}
}

// Transpose writes the rows × cols matrix src to dst as cols × rows. They must not overlap.
func Transpose(dst, src []float32, rows, cols int) {
	if cols < rows { // the inner loop should be the long one
		for c := range cols {
			column := dst[c*rows:][:rows]
			for r := range column {
				column[r] = src[r*cols+c]
			}
		}
		return
	}
	for r := range rows {
		for c, v := range src[r*cols : (r+1)*cols] {
			dst[c*rows+r] = v
		}
	}
}
