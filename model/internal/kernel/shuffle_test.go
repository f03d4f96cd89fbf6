package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRowsAreCopiedAndFilled(t *testing.T) {
	bothPaths(t, func(t *testing.T, rng *rand.Rand) {
		source, target := fenced(t), fenced(t)
		for round := range 1000 {
			n := 1 + round%(5*lanes)
			rows, stride := 1+rng.IntN(4*lanes), rng.IntN(2*n)
			src, dst := source(wild(rng, (rows-1)*stride+n)), target(make([]float32, rows*n))
			copied, filled := make([]float32, len(dst)), make([]float32, len(dst))
			for i := range dst {
				copied[i], filled[i] = src[i/n*stride+i%n], src[i/n*stride]
			}
			CopyRows(dst, src, n, stride)
			expectSame(t, dst, copied, "copying %d rows of %d, %d apart", rows, n, stride)
			FillRows(dst, src, n, stride)
			expectSame(t, dst, filled, "filling %d rows of %d, %d apart", rows, n, stride)
		}
	})
}

func TestMaxOfEveryPair(t *testing.T) {
	bothPaths(t, func(t *testing.T, _ *rand.Rand) {
		var a, b, want []float32
		for _, x := range specials {
			for _, y := range specials {
				a, b, want = append(a, x), append(b, y), append(want, max(x, y))
			}
		}
		a = fenced(t)(a)
		Max(a, a, fenced(t)(b))
		expectSame(t, a, want, "Max")
	})
}

func TestGreatest(t *testing.T) {
	bothPaths(t, func(t *testing.T, rng *rand.Rand) {
		fence := fenced(t)
		for round := range 5000 {
			x := fence(normal(rng, 1+round%300))
			for i := range x[:len(x)*(round%2)] {
				x[i] = -x[i] * x[i]
			}
			for range rng.IntN(3) {
				x[rng.IntN(len(x))] = specials[rng.IntN(len(specials))]
			}
			expectSame(t, []float32{Greatest(x)}, []float32{slices.Max(x)}, "of %v", x)
		}
	})
}

func TestTransposeEach(t *testing.T) {
	bothPaths(t, func(t *testing.T, rng *rand.Rand) {
		source, target := fenced(t), fenced(t)
		for shape := range 13 * 13 {
			rows, cols := 1+shape/13, 1+shape%13
			size := rows * cols
			src, dst, want := source(wild(rng, 2*size)), target(make([]float32, 2*size)), make([]float32, 2*size)
			for i := range want {
				want[i] = src[i/size*size+i%rows*cols+i%size/rows]
			}
			TransposeEach(dst, src, rows, cols)
			expectSame(t, dst, want, "%d by %d", rows, cols)
		}
	})
}
