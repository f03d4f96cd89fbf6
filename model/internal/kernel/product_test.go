package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/fmath"
)

// dot is the definition of output j.
func dot(sum float32, x []float32, w Matrix, j int) float32 {
	for i := range w.In {
		sum = fmath.FMA(x[i], w.Data[i*w.InStride+j*w.OutStride], sum)
	}
	return sum
}

// sizes calls test with every width up to two panels and a bit, and with values of several kinds.
func sizes(rng *rand.Rand, test func(rows, in, out int, values func(int) []float32)) {
	for out := range 2*panel + 10 {
		for round := range 8 {
			values := func(n int) []float32 {
				s := normal(rng, n)
				switch {
				case round == 0 && n > 0:
					s[rng.IntN(n)] = specials[rng.IntN(len(specials))]
				case round == 1:
					Mul.ApplyScalar(s, s, 1e-20) // products are subnormal
				case round == 2:
					Activation{Kind: Relu}.Apply(s, s)
				}
				return s
			}
			test(rng.IntN(15), rng.IntN(20), out, values)
		}
	}
}

func TestDense(t *testing.T) {
	bothPaths(t, func(t *testing.T, rng *rand.Rand) {
		fenceX, fenceY := fenced(t), fenced(t)
		sizes(rng, func(rows, in, out int, values func(int) []float32) {
			w := Matrix{values(in * out), in, out, out, 1}
			if rng.IntN(2) == 0 {
				w.InStride, w.OutStride = 1, in
			}
			bias, act := values(out), Activation{Kind(rng.IntN(4)), 0.5, 0}
			d := NewDense(w, bias, act)
			if int64(4*len(d.Weights())) != PackedBytes(d.In(), d.Out()) {
				t.Fatalf("%d×%d packs to %d values", in, out, len(d.Weights()))
			}

			xStride, yStride := rng.IntN(in+3), out+rng.IntN(2)*3
			x := fenceX(values(max(rows-1, 0)*xStride + in))
			want := values(max(rows-1, 0)*yStride + out)
			y := fenceY(want)
			for r := range rows {
				for j := range out {
					want[r*yStride+j] = act.At(dot(bias[j], x[r*xStride:], w, j))
				}
			}
			d.ApplyRows(y, yStride, x, xStride, rows)
			expectSame(t, y, want, "%d rows of %d×%d", rows, in, out)

			for j := range out {
				want[j] = act.At(dot(y[j], x, w, j))
			}
			d.Accumulate(y, x)
			expectSame(t, y, want, "Accumulate %d×%d", in, out)
		})
	})
}

func TestMatMul(t *testing.T) {
	bothPaths(t, func(t *testing.T, rng *rand.Rand) {
		fenceA, fenceB, fenceY := fenced(t), fenced(t), fenced(t)
		sizes(rng, func(m, k, n int, values func(int) []float32) {
			a, b, y := fenceA(values(m*k)), fenceB(values(k*n)), fenceY(values(m*n))
			want := make([]float32, m*n)
			for i := range want {
				want[i] = dot(0, a[i/n*k:], Matrix{b, k, n, n, 1}, i%n)
			}
			MatMul(y, a, b, m, k, n)
			expectSame(t, y, want, "%d×%d×%d", m, k, n)
		})
	})
}

// Large layers vary the order of their panels from call to call.
func TestLargeLayerRepeats(t *testing.T) {
	bothPaths(t, func(t *testing.T, rng *rand.Rand) {
		const in, out = 256, 333
		w, x := Matrix{normal(rng, in*out), in, out, 1, in}, normal(rng, in)
		d := NewDense(w, nil, Activation{Kind: Swish})
		want := make([]float32, out)
		for j := range want {
			want[j] = d.act.At(dot(0, x, w, j))
		}
		for call := range 3 {
			y := make([]float32, out)
			d.Apply(y, x)
			expectSame(t, y, want, "call %d", call)
		}
	})
}

// The exact sum lies just under a tie, and float64 rounds it onto the tie.
func TestProductsRoundOnce(t *testing.T) {
	bothPaths(t, func(t *testing.T, _ *rand.Rand) {
		const a, b, c = 1 + 0x1p-20, (1 - 0x1p-20) * 0x1p-24, 1 + 0x1p-23
		y, want := make([]float32, 5), slices.Repeat([]float32{c}, 5)
		NewDense(Matrix{Data: []float32{b}, In: 3, Out: 5}, want, Activation{}).Apply(y, []float32{a, a, a})
		expectSame(t, y, want, "a b + c")
	})
}

func TestTranspose(t *testing.T) {
	for rows := range 11 {
		for cols := range 11 {
			src, dst := normal(rand.New(rand.NewPCG(1, 2)), rows*cols), make([]float32, rows*cols)
			want := slices.Clone(dst)
			for i, v := range src {
				want[i%cols*rows+i/cols] = v
			}
			Transpose(dst, src, rows, cols)
			expectSame(t, dst, want, "%d×%d", rows, cols)
		}
	}
}
