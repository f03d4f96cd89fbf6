package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/fmath"
)

func TestSlideAgreesWithItsDefinition(t *testing.T) {
	everyWidth(t, func(t *testing.T, rng *rand.Rand) {
		source, target := fenced(t), fenced(t)
		for round := range 1200 {
			draw := []func(*rand.Rand, int) []float32{normal, normal, wild}[round%3]
			in, out, own := 1+rng.IntN([]int{9, 80}[rng.IntN(2)]), SlideWidth*(1+rng.IntN(11)), rng.IntN(2)
			at := Windows{Count: 1 + round%25, Step: rng.IntN(20), Depthwise: own == 1}
			at.Act = []Activation{{}, {Kind: Relu}, usualHardSwish}[rng.IntN(3)]
			for range in {
				at.Taps = append(at.Taps, rng.Int32N(200))
			}
			for range 1 + rng.IntN(3) {
				at.Lines = append(at.Lines, rng.Int32N(200))
			}
			rows, stride := len(at.Lines)*at.Count, out+rng.IntN(3)
			w, bias := draw(rng, in*out), draw(rng, out)
			x := source(draw(rng, int(slices.Max(at.Lines)+slices.Max(at.Taps))+(at.Count-1)*at.Step+own*(out-1)+1))
			want := normal(rng, (rows-1)*stride+out) // what lies between rows must stay
			got := target(want)
			for r := range rows {
				for j, sum := range bias {
					for i, tap := range at.Taps {
						sum = fmath.FMA(x[int(at.Lines[r/at.Count]+tap)+r%at.Count*at.Step+own*j], w[i*out+j], sum)
					}
					want[r*stride+j] = at.Act.At(sum)
				}
			}
			NewDense(Matrix{w, in, out, out, 1}, bias, Activation{}).Slide(got, stride, x, &at)
			expectSame(t, got, want, "%d outputs over %+v", out, at)
		}
	})
}

// With no weight, a sum is its bias, so this reaches the corners that random sums miss.
func TestSlideAtTheCornersOfHardSwish(t *testing.T) {
	inf := float32(math.Inf(1))
	corners := []float32{
		-inf, -math.MaxFloat32, -3.0000002, -3, -2.9999998, -1e-45, 0, 1e-45,
		2.9999998, 3, 3.0000002, math.MaxFloat32, inf, float32(math.NaN()), -1.5, 1.5,
	}
	n := len(corners)
	everyWidth(t, func(t *testing.T, _ *rand.Rand) {
		want, got := make([]float32, n), make([]float32, n)
		for j, x := range corners {
			want[j] = usualHardSwish.At(x)
		}
		at := Windows{Lines: []int32{0}, Taps: []int32{0}, Count: 1, Act: usualHardSwish}
		NewDense(Matrix{make([]float32, n), 1, n, n, 1}, corners, Activation{}).Slide(got, n, []float32{0}, &at)
		expectSame(t, got, want, "of %v", corners)
	})
}
