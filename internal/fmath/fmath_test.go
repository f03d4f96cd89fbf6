package fmath

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

var specials = []float32{
	0, Copysign(0, -1), nan, inf, -inf, 1, -1, 2, -2, 3, -3, 0.5, -0.5,
	1e-45, -1e-45, math.MaxFloat32, -math.MaxFloat32,
}

// samples are made from integers alone, so that they are the same on every CPU.
func samples(n int) []float32 {
	rng := rand.New(rand.NewPCG(1, 2))
	s := append([]float32(nil), specials...)
	for len(s) < n {
		anyBits := math.Float32frombits(rng.Uint32())
		ordinary := float32(rng.Int32()-1<<30) / float32(int32(1)<<(23+rng.Int32N(8)))
		s = append(s, anyBits, ordinary)
	}
	return s
}

type function struct {
	name string
	ours func(float32) float32
	want func(float64) float64
	ulps float64
}

var unary = []function{
	{"Exp", Exp, math.Exp, 1.5},
	{"Expm1", Expm1, math.Expm1, 2.5},
	{"Tanh", Tanh, math.Tanh, 4},
	{"Sigmoid", Sigmoid, func(x float64) float64 {
		if math.Exp(-x) > math.MaxFloat32 {
			return 0
		}
		return 1 / (1 + math.Exp(-x))
	}, 3},
	{"Softplus", Softplus, func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }, 4},
	{"Erf", Erf, math.Erf, 3},
	{"Log", Log, math.Log, 0.51},
	{"Sin", Sin, math.Sin, 0.51},
	{"Cos", Cos, math.Cos, 0.51},
	{"Atan", Atan, math.Atan, 0.51},
	{"Sqrt", Sqrt, math.Sqrt, 0.5},
}

// angles have a checksum of their own, so that the one of Version 1 stays as it was released.
var angles = []function{
	{"Tan", Tan, math.Tan, 0.51},
	{"Asin", Asin, math.Asin, 0.51},
	{"Acos", Acos, math.Acos, 0.51},
}

// ulps is the error in units of the last place.
func ulps(got float32, want float64) float64 {
	rounded := float32(want)
	switch {
	case Same(got, rounded):
		return 0
	case !Finite(got) || !Finite(rounded):
		return math.Inf(1)
	}
	size := Abs(rounded)
	return math.Abs(float64(got)-want) / max(float64(size-math.Nextafter32(size, 0)), 0x1p-149)
}

func TestAccuracy(t *testing.T) {
	for _, f := range slices.Concat(unary, angles) {
		for _, x := range samples(100_000) {
			if e := ulps(f.ours(x), f.want(float64(x))); e > f.ulps {
				t.Errorf("%s(%g) = %g, want %g: off by %.2f ulp", f.name, x, f.ours(x), f.want(float64(x)), e)
				break
			}
		}
	}
}

func pairs(visit func(a, b float32)) {
	for _, a := range specials {
		for _, b := range specials {
			visit(a, b)
		}
	}
	s := samples(30_000)
	for i := range len(s) - 2 {
		visit(s[i], s[i+2])
		visit(s[i], float32(i%9-4))
	}
}

func TestPowAndAtan2(t *testing.T) {
	pairs(func(a, b float32) {
		want := math.Pow(float64(a), float64(b))
		if a != a || b != b {
			want = math.NaN()
		}
		if got := Pow(a, b); ulps(got, want) > 0.51 {
			t.Fatalf("Pow(%g, %g) = %g, want %g", a, b, got, want)
		}
		if got, want := Atan2(a, b), math.Atan2(float64(a), float64(b)); ulps(got, want) > 0.51 {
			t.Fatalf("Atan2(%g, %g) = %g, want %g", a, b, got, want)
		}
	})
}

func TestFMARoundsOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	exact := func(x float32) *big.Float { return new(big.Float).SetPrec(600).SetFloat64(float64(x)) }
	hard := 0
	for range 20_000 {
		// The product is a hair from half a unit in the last place of c, which may be subnormal.
		c := math.Float32frombits(rng.Uint32N(3)*60<<23 | rng.Uint32()&0x807fffff)
		unit := float64(math.Nextafter32(Abs(c), inf) - Abs(c))
		hair := float32(rng.IntN(200)-100) / (1 << 23)
		a, b := (1+hair)*0x1p-30, Copysign((1-hair)*float32(unit*0x1p29), float32(rng.IntN(2))-0.5)
		sum := exact(a)
		want, _ := sum.Add(sum.Mul(sum, exact(b)), exact(c)).Float32()
		if got := FMA(a, b, c); !Same(got, want) {
			t.Fatalf("FMA(%g, %g, %g) = %g, want %g", a, b, c, got, want)
		}
		if float32(float64(a)*float64(b)+float64(c)) != want {
			hard++
		}
	}
	if hard < 1000 {
		t.Errorf("only %d cases would round wrongly through float64", hard)
	}
	pairs(func(a, b float32) {
		if got, want := FMA(a, 1, b), a+b; !Same(got, want) {
			t.Fatalf("FMA(%g, 1, %g) = %g, want %g", a, b, got, want)
		}
	})
}

func TestFiniteAndClamp(t *testing.T) {
	for _, x := range specials {
		if want := x == x && !math.IsInf(float64(x), 0); Finite(x) != want {
			t.Errorf("Finite(%g) = %v", x, !want)
		}
		if got, want := Clamp(x, -1, 2), min(max(x, -1), 2); !Same(got, want) {
			t.Errorf("Clamp(%g, -1, 2) = %g", x, got)
		}
	}
}

// Every CPU must reach this sum. If a change moves it, raise Version.
func TestSameBitsEverywhere(t *testing.T) {
	var bytes []byte
	add := func(y float32) {
		if y != y {
			y = nan
		}
		bytes = binary.LittleEndian.AppendUint32(bytes, math.Float32bits(y))
	}
	for _, f := range unary {
		for _, x := range samples(30_000) {
			add(f.ours(x))
		}
	}
	pairs(func(a, b float32) {
		add(Pow(a, b))
		add(Atan2(a, b))
	})
	if got, want := crc32.ChecksumIEEE(bytes), map[int]uint32{1: 0xa81bb3b7}[Version]; got != want {
		t.Errorf("results sum to %#x, want %#x", got, want)
	}
	bytes = nil
	for _, f := range angles {
		for _, x := range samples(30_000) {
			add(f.ours(x))
		}
	}
	if got, want := crc32.ChecksumIEEE(bytes), map[int]uint32{1: 0x74c309c0}[Version]; got != want {
		t.Errorf("the angles sum to %#x, want %#x", got, want)
	}
}
