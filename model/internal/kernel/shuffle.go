package kernel

import "math"

// The kernels of convolution and pooling, which move or pick values and round none.

// quad is the side of the blocks that the assembly transposes.
const quad = 4

// CopyRows fills dst with rows of n values. Row r is at src[r*stride:], for a stride of 0 or more.
// They must not overlap.
func CopyRows(dst, src []float32, n, stride int) {
	rows := len(dst) / n
	if vector && n >= lanes && rows > 0 {
		_ = src[(rows-1)*stride+n-1]
		copyRows(&dst[0], &src[0], rows, n, stride)
		return
	}
	done := shortRows(rows, n)
	for done > 0 && (done-1)*stride+lanes > len(src) {
		done--
	}
	if done > 0 {
		copyShortRows(&dst[0], &src[0], done, n, stride)
	}
	for r := done; r < rows; r++ {
		row, from := dst[r*n:][:n], src[r*stride:][:n]
		if n >= lanes {
			copy(row, from)
			continue
		}
		for i, x := range from { //nolint:staticcheck // for so few values, quicker than a call of copy
			row[i] = x
		}
	}
}

// FillRows fills dst with rows of n values. Row r repeats src[r*stride], for a stride of 0 or more.
func FillRows(dst, src []float32, n, stride int) {
	rows := len(dst) / n
	if vector && n >= lanes && rows > 0 {
		_ = src[(rows-1)*stride]
		fillRows(&dst[0], &src[0], rows, n, stride)
		return
	}
	done := shortRows(rows, n)
	if done > 0 {
		_ = src[(done-1)*stride]
		fillShortRows(&dst[0], &src[0], done, n, stride)
	}
	for r := done; r < rows; r++ {
		row, x := dst[r*n:][:n], src[r*stride]
		for i := range row {
			row[i] = x
		}
	}
}

// shortRows is how many rows of under a vector have room for one to be written.
func shortRows(rows, n int) int {
	if !vector || rows < 2*lanes {
		return 0
	}
	return rows - (lanes-1)/n
}

// Greatest is the Max of all of x, which is not empty.
func Greatest(x []float32) float32 {
	const most = 64
	if vector && len(x) >= 2*most {
		var sofar [most]float32
		copy(sofar[:], x[len(x)-most:])
		for ; len(x) > most; x = x[most:] {
			maxLanes(&sofar[0], &sofar[0], &x[0], most)
		}
		for n := most / 2; n >= lanes; n /= 2 {
			maxLanes(&sofar[0], &sofar[0], &sofar[n], n)
		}
		x = sofar[:lanes]
	}
	// Integers compare far quicker than Go's floats, whose max must look for NaN and -0.
	const magnitude, infinity = math.MaxInt32, 0x7f800000
	top, largest := int32(math.MinInt32), int32(0)
	for _, v := range x {
		bits := int32(math.Float32bits(v))
		top, largest = max(top, bits^bits>>31&magnitude), max(largest, bits&magnitude)
	}
	if largest > infinity {
		top = largest
	}
	return math.Float32frombits(uint32(top ^ top>>31&magnitude))
}

// Max sets dst[i] = max(a[i], b[i]) as Go has it: NaN wins, and 0 beats -0.
func Max(dst, a, b []float32) {
	done := 0
	if vector && len(dst) >= lanes {
		done = len(dst) &^ (lanes - 1)
		_, _ = a[done-1], b[done-1]
		maxLanes(&dst[0], &a[0], &b[0], done)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = max(a[i], b[i])
	}
}

// TransposeEach is Transpose for as many matrices as dst holds.
func TransposeEach(dst, src []float32, rows, cols int) {
	for size := rows * cols; len(dst) > 0; dst, src = dst[size:], src[size:] {
		if !vector || rows < quad || cols < quad {
			Transpose(dst, src, rows, cols)
			continue
		}
		_, _ = dst[size-1], src[size-1]
		for r := 0; r < rows; r += quad {
			r := min(r, rows-quad) // the last band repeats some rows
			transposeBand(&dst[r], &src[r*cols], rows, cols)
		}
	}
}
