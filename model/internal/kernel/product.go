package kernel

import "github.com/trotrt/trot/internal/fmath"

// tileRows is the most rows that share each load of a weight: 12 AVX2 or 24 NEON registers of sums.
const tileRows = 6

// strided is a matrix whose row r begins at data[r*stride].
type strided struct {
	data   []float32
	stride int
}

func (s strided) from(row, col int) []float32 { return s.data[row*s.stride+col:] }

// strips is the weights of up to a panel of outputs. That from input i to output
// j is data[i*stride + j/strip*step + j%strip].
type strips struct {
	data         []float32
	stride, step int
}

// strip is the strip that begins at output col.
func (w strips) strip(col int) strided { return strided{w.data[col/strip*w.step:], w.stride} }

// from is the strips from that of output col on.
func (w strips) from(col int) strips { return strips{w.data[col/strip*w.step:], w.stride, w.step} }

// readable is how many of k rows can be read width outputs wide. The assembly
// reads whole vectors, which in a matrix with no padding would run past the end
// in the last few rows. Those are left to Go.
func (w strips) readable(k, width int) int {
	last := (width-1)/strip*w.step + (width-1)%strip
	for k > 0 && (k-1)*w.stride+last >= len(w.data) {
		k--
	}
	return k
}

var zeros [panel]float32

// inOrder is the taps of a plain row. Tiles of so few inputs are too brief to be worth a call each.
var inOrder = func() (taps [64]int32) {
	for i := range taps {
		taps[i] = int32(i)
	}
	return taps
}()

// MatMul sets the m × n matrix y to the product of a (m × k) and b (k × n), all row-major.
func MatMul(y, a, b []float32, m, k, n int) {
	if m == 0 || k == 0 {
		clear(y[:m*n])
		return
	}
	for first := 0; first < n; first += panel {
		sumRows(strided{y[first:], n}, zeros[:], strided{a, k}, strips{b[first:], n, strip}, m, k, min(panel, n-first))
	}
}

// sumRows is sumRow for several rows of k inputs and n ≤ panel outputs. start is padded to whole vectors.
func sumRows(y strided, start []float32, x strided, w strips, rows, k, n int) {
	if !vector || rows == 1 || w.readable(k, roundUp(n, lanes)) == 0 {
		for r := range rows {
			sumRow(y.from(r, 0)[:n], start, x.from(r, 0)[:k], w)
		}
		return
	}
	_, _ = y.from(rows-1, 0)[n-1], x.from(rows-1, 0)[k-1]
	for col := 0; col < n; col += strip {
		cols := min(strip, n-col)
		width, weights := roundUp(cols, lanes), w.strip(col)
		safe := w.readable(k, col+width)
		if cols == width && safe == k && k <= len(inOrder) {
			slideLine(width, rows, strided{y.data[col:], y.stride}, start[col:], x, w.from(col), inOrder[:k])
			continue
		}
		for r := 0; r < rows; r += tileHeight(rows - r) {
			height := tileHeight(rows - r)
			shape := height<<8 | width
			xs, ws := &x.from(r, 0)[0], &weights.data[0]
			if cols == width && safe == k {
				sumTile(shape, k, &y.from(r, col)[0], y.stride, &start[col], xs, x.stride, ws, w.stride, 0)
				continue
			}
			var sums [tileRows * strip]float32
			sumTile(shape, safe, &sums[0], strip, &start[col], xs, x.stride, ws, w.stride, 0)
			for i := range height {
				out := y.from(r+i, col)[:cols]
				copy(out, sums[i*strip:])
				if safe < k {
					accumulate(out, x.from(r+i, 0)[safe:k], weights.from(safe, 0), w.stride)
				}
			}
		}
	}
}

// tileHeight is how many of the rows that are left to take next. It avoids a low last tile,
// which has too few sums to hide the latency of a multiply-add.
func tileHeight(left int) int {
	switch {
	case left <= tileRows:
		return left
	case left < tileRows+4:
		return (left + 1) / 2
	}
	return tileRows
}

// sumRow sets y[j] = start[j] + Σ x[i] w(i, j), for len(y) ≤ panel.
func sumRow(y, start, x []float32, w strips) {
	width, safe := roundUp(len(y), lanes), 0
	if vector {
		safe = w.readable(len(x), width)
	}
	switch {
	case safe == 0:
		copy(y, start)
	case len(y) == width:
		sumTile(1<<8|width, safe, &y[0], 0, &start[:width][0], &x[0], 0, &w.data[0], w.stride, w.step)
	default:
		var sums [panel]float32
		from := &start[0]
		if len(start) < width {
			copy(sums[:], start)
			from = &sums[0]
		}
		sumTile(1<<8|width, safe, &sums[0], 0, from, &x[0], 0, &w.data[0], w.stride, w.step)
		copy(y, sums[:])
	}
	for col := 0; col < len(y) && safe < len(x); col += strip {
		accumulate(y[col:min(col+strip, len(y))], x[safe:], w.strip(col).from(safe, 0), w.stride)
	}
}

// accumulate adds x[i] * w[i*stride+j] to y[j], for each i in turn. It is the reference for all products.
func accumulate(y, x, w []float32, stride int) {
	done := accumulateFused(y, x, w, stride)
	y, w = y[done:], w[done:]
	for ; len(y) >= 4; y, w = y[4:], w[4:] {
		sums := (*[4]float32)(y)
		for i := 0; i < len(x); i++ {
			if i = accumulateUntilTie(sums, x, w, stride, i); i < len(x) {
				for j := range sums {
					sums[j] = fmath.FMA(x[i], w[i*stride+j], sums[j])
				}
			}
		}
	}
	for j := range y {
		for i, v := range x {
			y[j] = fmath.FMA(v, w[i*stride+j], y[j])
		}
	}
}

// accumulateUntilTie sums through float64 from input i on, and returns the first
// input at which that could differ from an FMA. It makes no call, so the sums stay in registers.
func accumulateUntilTie(sums *[4]float32, x, w []float32, stride, i int) int {
	a, b, c, d := float64(sums[0]), float64(sums[1]), float64(sums[2]), float64(sums[3])
	for ; i < len(x); i++ {
		v, row := float64(x[i]), w[i*stride:][:4]
		p, q, r, s := a+v*float64(row[0]), b+v*float64(row[1]), c+v*float64(row[2]), d+v*float64(row[3])
		// Zero is common after Relu, and its sums are exact.
		if (fmath.MayTie(p) || fmath.MayTie(q) || fmath.MayTie(r) || fmath.MayTie(s)) && v != 0 {
			break
		}
		a, b, c, d = float64(float32(p)), float64(float32(q)), float64(float32(r)), float64(float32(s))
	}
	*sums = [4]float32{float32(a), float32(b), float32(c), float32(d)}
	return i
}
