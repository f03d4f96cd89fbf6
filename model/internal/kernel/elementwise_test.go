package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/fmath"
)

func TestActivationsMatchTheirReference(t *testing.T) {
	bothPaths(t, func(t *testing.T, rng *rand.Rand) {
		fence := fenced(t)
		for kind := range kinds {
			a := Activation{kind, 1.67, 1.05}
			for n := range 70 {
				if n == 69 {
					n = 30000
				}
				x := wild(rng, n)
				got, want := fence(x), make([]float32, n)
				for i := range x {
					want[i] = a.At(x[i])
					if x[i] != x[i] && want[i] == want[i] {
						t.Fatalf("kind %d hides NaN", kind)
					}
				}
				a.Apply(got, got)
				expectSame(t, got, want, "kind %d in place", kind)
				clear(got)
				a.Apply(got, x)
				expectSame(t, got, want, "kind %d", kind)
			}
		}
	})
}

func TestActivationsMatchTheirDefinitions(t *testing.T) {
	const alpha, gamma = 1.5, 1.25
	elu := func(x float64) float64 { return max(x, 0) + alpha*math.Expm1(min(x, 0)) }
	softplus := func(x float64) float64 { return math.Log1p(math.Exp(x)) }
	for kind, define := range [kinds]func(float64) float64{
		Identity:  func(x float64) float64 { return x },
		Relu:      func(x float64) float64 { return max(x, 0) },
		LeakyRelu: func(x float64) float64 { return max(x, 0) + alpha*min(x, 0) },
		Elu:       elu,
		Selu:      func(x float64) float64 { return gamma * elu(x) },
		Tanh:      math.Tanh,
		Sigmoid:   func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
		Swish:     func(x float64) float64 { return x / (1 + math.Exp(-x)) },
		Exp:       math.Exp,
		Softplus:  softplus,
		Mish:      func(x float64) float64 { return x * math.Tanh(softplus(x)) },
		Erf:       math.Erf,
		Gelu:      func(x float64) float64 { return x / 2 * (1 + math.Erf(x/math.Sqrt2)) },
		GeluTanh: func(x float64) float64 {
			return x / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x)))
		},
		HardSigmoid: func(x float64) float64 { return min(max(alpha*x+gamma, 0), 1) },
		HardSwish:   func(x float64) float64 { return x * min(max(alpha*x+gamma, 0), 1) },
	} {
		for x := float32(-80); x < 80; x += 0.0371 {
			got, want := float64(Activation{Kind(kind), alpha, gamma}.At(x)), define(float64(x))
			if !(math.Abs(got-want) <= 4e-7*max(1, math.Abs(want))) {
				t.Fatalf("kind %d at %g is %g, want %g", kind, x, got, want)
			}
		}
	}
}

func TestArithmetic(t *testing.T) {
	bothPaths(t, func(t *testing.T, rng *rand.Rand) {
		fenceA, fenceB, fenceC, fenceDst := fenced(t), fenced(t), fenced(t), fenced(t)
		for round := range 2000 {
			n := round % 70
			a, b, c := fenceA(wild(rng, n)), fenceB(wild(rng, n)), fenceC(wild(rng, n))
			dst := fenceDst(make([]float32, n))
			s := wild(rng, 2)
			expect := func(name string, at func(i int) float32) {
				want := slices.Clone(dst)
				for i := range want {
					want[i] = at(i)
				}
				expectSame(t, dst, want, "%s of %d", name, n)
			}
			for op, at := range []func(a, b float32) float32{
				Add: func(a, b float32) float32 { return a + b },
				Sub: func(a, b float32) float32 { return a - b },
				Mul: func(a, b float32) float32 { return a * b },
				Div: func(a, b float32) float32 { return a / b },
			} {
				Op(op).Apply(dst, a, b)
				expect("Apply", func(i int) float32 { return at(a[i], b[i]) })
				Op(op).ApplyScalar(dst, a, s[0])
				expect("ApplyScalar", func(i int) float32 { return at(a[i], s[0]) })
				Op(op).ScalarApply(dst, s[0], b)
				expect("ScalarApply", func(i int) float32 { return at(s[0], b[i]) })
			}
			Normalise(dst, a, b, c)
			expect("Normalise", func(i int) float32 { return (a[i] - b[i]) / c[i] })
			Clip(dst, a, s[0], s[1])
			expect("Clip", func(i int) float32 { return fmath.Clamp(a[i], s[0], s[1]) })
		}
	})
}
