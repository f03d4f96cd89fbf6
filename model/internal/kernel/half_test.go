package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/x448/float16"
)

func rounded(values []float32) []float32 {
	for i, v := range values {
		values[i] = float16.Fromfloat32(v).Float32()
	}
	return values
}

func TestHalvesGiveTheSameBits(t *testing.T) {
	everyWidth(t, func(t *testing.T, rng *rand.Rand) {
		fenceX, fenceY := fenced(t), fenced(t)
		check := func(rows, in, out int, values func(int) []float32) {
			w, bias := Matrix{rounded(values(in * out)), in, out, 1, in}, values(out)
			act := Activation{Kind(rng.IntN(4)), 0.5, 0}
			wide, compact := NewDense(w, bias, act), NewCompact(w, bias, act)
			if in*out > 0 && len(compact.Weights()) >= len(wide.Weights()) {
				t.Fatalf("%d×%d is no smaller", in, out)
			}
			rows = 1 + rows%2
			x, want := fenceX(values(rows*in)), values(rows*out)
			y := fenceY(want)
			for _, run := range []func(*Dense, []float32){
				func(d *Dense, y []float32) { d.ApplyRows(y, out, x, in, rows) },
				func(d *Dense, y []float32) { d.Accumulate(y, x) },
			} {
				run(wide, want)
				run(compact, y)
				expectSame(t, y, want, "%d rows of %d×%d", rows, in, out)
			}
		}
		sizes(rng, check)
		check(0, 256, 333, func(n int) []float32 { return normal(rng, n) }) // its streams are spaced apart
	})
}

func TestEveryHalfWidensExactly(t *testing.T) {
	everyWidth(t, func(t *testing.T, _ *rand.Rand) {
		w, y := make([]float32, 1<<16), make([]float32, 1<<16)
		for i := range w {
			w[i] = float16.Frombits(uint16(i)).Float32()
		}
		d := NewCompact(Matrix{w, 1, len(w), 0, 1}, slices.Repeat(specials[1:2], len(w)), Activation{}) // adds to -0
		d.Apply(y, []float32{1})
		expectSame(t, y, w, "widened")
		if d.halves == nil {
			t.Error("they were stored in 32 bits")
		}
	})
}

func TestOneInexactWeightKeepsALayerWide(t *testing.T) {
	for _, odd := range []float32{1 + 0x1p-11, 65536, 0x1p-25} {
		w := make([]float32, 6)
		w[5] = odd
		if NewCompact(Matrix{w, 2, 3, 3, 1}, nil, Activation{}).halves != nil {
			t.Errorf("%g was stored in 16 bits", odd)
		}
	}
}
