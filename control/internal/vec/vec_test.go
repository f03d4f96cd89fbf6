package vec

import (
	"math"
	"testing"
)

func TestSinCos(t *testing.T) {
	for angle := float32(-20); angle < 20; angle += 0.01 {
		sin, cos := SinCos(angle)
		if s, c := math.Sincos(float64(angle)); math.Hypot(float64(sin)-s, float64(cos)-c) > 1e-5 {
			t.Fatalf("at %g: got %g and %g, want %g and %g", angle, sin, cos, s, c)
		}
	}
}
