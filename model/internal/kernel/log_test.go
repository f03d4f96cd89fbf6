package kernel

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/fmath"
)

var logStep = flag.Uint64("log-step", 9973, "TestLogGivesTheReferenceBits tries every so many floats")

func TestLogGivesTheReferenceBits(t *testing.T) {
	x := slices.Clone(specials)
	for bits := uint64(0); bits < 1<<32; x = x[:0] {
		for ; len(x) < 4096; bits += *logStep {
			x = append(x, math.Float32frombits(uint32(bits)))
		}
		var want [4096]float32
		for i, v := range x {
			want[i] = fmath.Log(v)
		}
		Log(x, x)
		expectSame(t, x, want[:], "before the bits %#x", bits)
	}
}
