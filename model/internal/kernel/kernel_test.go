package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/trotrt/trot/internal/fmath"
)

var (
	nan      = float32(math.NaN())
	inf      = float32(math.Inf(1))
	specials = []float32{
		0, float32(math.Copysign(0, -1)), nan, -nan, math.Float32frombits(0x7f800001), inf, -inf,
		1e-45, -1e-45, 1e-39, -1e-39,
		math.MaxFloat32, -math.MaxFloat32, 1, -1, 4, -4, 10, -10, -20,
		88, 88.7, 88.8, 89, -87.4, -88.8, -103.9, -104, -105,
	}
)

// bothPaths runs a test on the assembly, where there is any, and on portable Go.
func bothPaths(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	run := func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) }
	if vector || fused {
		t.Run(Name(), run)
	}
	defer UsePortable()()
	t.Run(Name(), run)
}

// everyWidth is bothPaths, and then AVX2 too on a CPU that would use AVX-512.
func everyWidth(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	bothPaths(t, test)
	if vector && avx512 {
		avx512 = false
		defer func() { avx512 = true }()
		t.Run("narrow", func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

func normal(rng *rand.Rand, n int) []float32 {
	s := make([]float32, n)
	for i := range s {
		s[i] = float32(rng.NormFloat64())
	}
	return s
}

// wild mixes ordinary values, special ones and arbitrary bits.
func wild(rng *rand.Rand, n int) []float32 {
	s := normal(rng, n)
	for i := range s {
		switch rng.IntN(5) {
		case 0:
			s[i] = specials[rng.IntN(len(specials))]
		case 1:
			s[i] = math.Float32frombits(rng.Uint32())
		case 2:
			s[i] *= 40
		}
	}
	return s
}

func expectSame(t *testing.T, got, want []float32, format string, args ...any) {
	t.Helper()
	for i := range want {
		if !fmath.Same(got[i], want[i]) {
			t.Fatalf(format+": value %d is %g, want %g", append(args, i, got[i], want[i])...)
		}
	}
}

func TestUsePortable(t *testing.T) {
	before := Name()
	restore := UsePortable()
	during := Name()
	restore()
	if during != "portable" || Name() != before {
		t.Errorf("kernels went from %s to %s to %s", before, during, Name())
	}
}

func TestReadSeesEveryValue(t *testing.T) {
	bothPaths(t, func(t *testing.T, _ *rand.Rand) {
		w := fenced(t)(make([]float32, 3*panel+5))
		for i := range w {
			w[i] = 1
			if got := Read(w); got != math.Float32bits(1) {
				t.Fatalf("with value %d set, Read gives %#x", i, got)
			}
			w[i] = 0
		}
	})
}

func TestNothingAllocates(t *testing.T) {
	bothPaths(t, func(t *testing.T, rng *rand.Rand) {
		x, y := normal(rng, 500), make([]float32, 500)
		d := NewDense(Matrix{x, 7, 21, 21, 1}, nil, Activation{Kind: Tanh})
		if n := testing.AllocsPerRun(5, func() {
			d.Apply(y, x)
			d.Accumulate(y, x)
			d.ApplyRows(y, 21, x, 7, 5)
			MatMul(y, x, x, 5, 7, 3)
			Mul.Apply(y, x, x)
			Read(d.Weights())
		}); n != 0 {
			t.Errorf("%v allocations", n)
		}
	})
}

func TestShortSlicesPanic(t *testing.T) {
	bothPaths(t, func(t *testing.T, rng *rand.Rand) {
		long, short := normal(rng, 256), make([]float32, 15)
		d := NewDense(Matrix{long, 16, 16, 16, 1}, nil, Activation{})
		for i, call := range []func(){
			func() { d.Apply(short, long) },
			func() { d.Apply(long, short) },
			func() { d.ApplyRows(make([]float32, 63), 16, long, 16, 4) },
			func() { d.ApplyRows(long, 16, make([]float32, 63), 16, 4) },
			func() { MatMul(make([]float32, 64), long, make([]float32, 255), 4, 16, 16) },
			func() { Add.Apply(long[:16], long, short) },
			func() { Activation{Kind: Exp}.Apply(long[:16], short) },
		} {
			func() {
				defer func() {
					if recover() == nil {
						t.Errorf("call %d did not panic", i)
					}
				}()
				call()
			}()
		}
	})
}
