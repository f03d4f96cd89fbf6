package kernel

import "github.com/trotrt/trot/internal/fmath"

// The tile for several rows, which loads each weight once for all of them.
const tileRows, tileCols = 4, 16

// strided is a matrix whose row r begins at data[r*stride].
type strided struct {
	data   []float32
	stride int
}

func (s strided) from(row, col int) []float32 { return s.data[row*s.stride+col:] }

var zeros [panel]float32

// MatMul sets the m × n matrix y to the product of a (m × k) and b (k × n), all row-major.
func MatMul(y, a, b []float32, m, k, n int) {
	if m == 0 || k == 0 {
		clear(y[:m*n])
		return
	}
	for first := 0; first < n; first += panel {
		sumRows(strided{y[first:], n}, zeros[:], strided{a, k}, strided{b[first:], n}, m, k, min(panel, n-first))
	}
}

// sumRows is sumRow for several rows of k inputs and n ≤ panel outputs. start has padded(n) values.
func sumRows(y strided, start []float32, x, w strided, rows, k, n int) {
	if !vector || rows < tileRows || k == 0 {
		for r := range rows {
			sumRow(y.from(r, 0)[:n], start, x.from(r, 0)[:k], w.data, w.stride)
		}
		return
	}
	_, _, _ = y.from(rows-1, 0)[n-1], x.from(rows-1, 0)[k-1], w.from(k-1, 0)[n-1]
	for col := 0; col < n; col += tileCols {
		cols := min(tileCols, n-col)
		width, weights := padded(cols), w.data[col:]
		safe := readable(weights, w.stride, k, width)
		if safe == 0 {
			for r := range rows {
				sumRow(y.from(r, col)[:cols], start[col:], x.from(r, 0)[:k], weights, w.stride)
			}
			continue
		}
		shape := tileRows<<8 | width
		for r := 0; r < rows; r += tileRows {
			r := min(r, rows-tileRows) // the last tile repeats some rows
			if cols == width {
				sumTile(shape, k, &y.from(r, col)[0], y.stride, &start[col], &x.from(r, 0)[0], x.stride, &weights[0], w.stride)
				continue
			}
			var sums [tileRows * tileCols]float32
			sumTile(shape, safe, &sums[0], tileCols, &start[col], &x.from(r, 0)[0], x.stride, &weights[0], w.stride)
			for i := range tileRows {
				out := y.from(r+i, col)[:cols]
				copy(out, sums[i*tileCols:])
				if safe < k {
					accumulate(out, x.from(r+i, 0)[safe:k], weights[safe*w.stride:], w.stride)
				}
			}
		}
	}
}

// sumRow sets y[j] = start[j] + Σ x[i] w[i*stride+j], for len(y) ≤ panel.
func sumRow(y, start, x, w []float32, stride int) {
	width, safe := padded(len(y)), 0
	if vector {
		safe = readable(w, stride, len(x), width)
	}
	switch {
	case safe == 0:
		copy(y, start)
	case len(y) == width:
		sumTile(1<<8|width, safe, &y[0], 0, &start[:width][0], &x[0], 0, &w[0], stride)
	default:
		var sums [panel]float32
		from := &start[0]
		if len(start) < width {
			copy(sums[:], start)
			from = &sums[0]
		}
		sumTile(1<<8|width, safe, &sums[0], 0, from, &x[0], 0, &w[0], stride)
		copy(y, sums[:])
	}
	if safe < len(x) {
		accumulate(y, x[safe:], w[safe*stride:], stride)
	}
}

// readable is how many of the k rows of w can be read width values wide. The
// assembly reads whole vectors, which in a matrix with no padding would run past
// the end in the last few rows. Those are left to Go.
func readable(w []float32, stride, k, width int) int {
	for k > 0 && (k-1)*stride+width > len(w) {
		k--
	}
	return k
}

// accumulate adds x[i] * w[i*stride+j] to y[j], for each i in turn. It is the reference for all products.
func accumulate(y, x, w []float32, stride int) {
	for i, v := range x {
		wide := float64(v)
		for j, weight := range w[i*stride:][:len(y)] {
			// Zero is common after Relu, and its sums are exact.
			if s := wide*float64(weight) + float64(y[j]); !fmath.MayTie(s) || v == 0 {
				y[j] = float32(s)
			} else {
				y[j] = fmath.FMA(v, weight, y[j])
			}
		}
	}
}
