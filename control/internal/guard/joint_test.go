package guard

import (
	"math/rand/v2"
	"testing"
)

func TestWithin(t *testing.T) {
	for v, want := range map[float32]bool{2: true, -2: true, 0: true, 2.001: false, -2.001: false, nan: false,
		inf: false} {
		if Within(v, 2) != want {
			t.Errorf("Within(%g, 2) is %t", v, !want)
		}
	}
}

func TestTarget(t *testing.T) {
	for _, c := range []struct {
		name                string
		target, q, dq, want float32
		byRange, byTorque   bool
	}{
		{"untouched", 0.25, 0, 0, 0.25, false, false},
		{"above the range", 3, 1.75, 0, 2, true, false},
		{"below the range", -inf, -1, 0, -1, true, false},
		{"NaN", nan, 0.5, 0, 0.5, true, false},
		{"pushing too hard", 1.5, 0.25, 0, 0.75, false, true},
		{"pulling too hard", -1, 0.25, 0, -0.25, false, true},
		{"damping helps a push", 1.5, 0, 2.5, 0.75, false, true},
		{"damping adds to a pull", -1, 0, 2.5, -0.25, false, true},
		{"the range wins", 2, 3, 0, 2, false, true},
		{"NaN state", 1, nan, 0, 1, false, true},
	} {
		got, byRange, byTorque := Target(&joints()[0], c.target, 20, 2, c.q, c.dq)
		if got != c.want || byRange != c.byRange || byTorque != c.byTorque {
			t.Errorf("%s: got %g, %t, %t", c.name, got, byRange, byTorque)
		}
	}
}

func TestVelocityAndSlew(t *testing.T) {
	for i, c := range [][2]float32{
		{Velocity(3, -1, 2), 2}, {Velocity(-3, -1, 2), -1}, {Velocity(nan, -1, 2), 0},
		{Velocity(0, 0.5, 0.5), 0}, {Velocity(0, -2, -1), 0},
		{Slew(1, 5, 0.5), 1.5}, {Slew(1, -5, 0.5), 0.5}, {Slew(1, 1.25, 0.5), 1.25}, {Slew(1, nan, 0.5), 1},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %g, want %g", i, c[0], c[1])
		}
	}
}

func TestTargetIsInRangeForAnyBits(t *testing.T) {
	rng, j := rand.New(rand.NewPCG(1, 2)), &joints()[0]
	bits := func() float32 { return anyBits(rng) }
	for range tries() {
		if got, _, _ := Target(j, bits(), bits(), bits(), bits(), bits()); !(got >= j.Min && got <= j.Max) {
			t.Fatalf("got %g", got)
		}
	}
}
