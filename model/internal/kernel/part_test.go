package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestASumInTwoPartsGivesTheSameBits(t *testing.T) {
	bothPaths(t, func(t *testing.T, rng *rand.Rand) {
		fenceX, fenceY, fenceSums := fenced(t), fenced(t), fenced(t)
		check := func(_, in, out int, values func(int) []float32) {
			w, bias := Matrix{rounded(values(in * out)), in, out, 1, in}, values(out)
			act := Activation{Kind(rng.IntN(4)), 0.5, 0}
			x, want := fenceX(values(in)), make([]float32, out)
			NewDense(w, bias, act).Apply(want, x)
			for _, d := range []*Dense{NewDense(w, bias, act), NewCompact(w, bias, act)} {
				for _, done := range []int{0, rng.IntN(in + 1), in} {
					sums, y := fenceSums(values(out)), fenceY(values(out))
					d.Begin(sums, x[:done])
					d.Finish(y, sums, x, done)
					expectSame(t, y, want, "%d×%d, split at %d, in 16 bits: %t", in, out, done, d.halves != nil)
				}
			}
		}
		sizes(rng, check)
		check(0, 256, 333, func(n int) []float32 { return normal(rng, n) }) // its streams are spaced apart
	})
}
