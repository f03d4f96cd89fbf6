//go:build amd64 || arm64

package kernel

import "github.com/x448/float16"

//go:generate go run ./gen

// eachBlock runs the elementwise loop with that code over n values, a positive
// multiple of block. A loop reads only the operands and scalars that it needs.
//
//go:noescape
func eachBlock(code, n int, dst, a, b, c *float32, first, second float32)

// sumTile sets y[r*yStride+j] = start[j] + Σ x[r*xStride+i] w[i*wStride+j/strip*wStep+j%strip]
// over 0 ≤ i < k, for k > 0.
// shape is rows<<8 | columns: 1 row of any multiple of lanes up to panel, or up to tileRows of 8 or 16.
//
//go:noescape
func sumTile(shape, k int, y *float32, yStride int, start, x *float32, xStride int, w *float32, wStride, wStep int)

// sumHalfTile is sumTile for one row of so many outputs, with weights in 16 bits.
//
//go:noescape
func sumHalfTile(width, k int, y, start, x *float32, w *float16.Float16, wStride, wStep int)

// slideTiles is sumTile for so many tiles of 8 or 16 columns, one below the other, with input i of
// a row at taps[i]. If shape has ownInputs, that of column j is at taps[i]+j. If it has
// rectified, the sums go through Relu, and if swished, through the usual HardSwish. If it has
// wideTile, it is 16 or 32 columns in AVX-512.
//
//go:noescape
func slideTiles(shape, k int, y *float32, yStride int, start, x *float32, xStride int, w *float32, wStride int,
	taps *int32, tiles, wStep int)

// readPanels ORs together rows × panel values, as four streams, for rows > 0.
//
//go:noescape
func readPanels(w *float32, rows int, bits *[lanes]uint32)
