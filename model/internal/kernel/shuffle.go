package kernel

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
	for r := range rows {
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
	for r := range rows {
		row, x := dst[r*n:][:n], src[r*stride]
		for i := range row {
			row[i] = x
		}
	}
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
