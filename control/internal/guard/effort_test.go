package guard

import (
	"math/rand/v2"
	"testing"
)

// torque is what a motor makes of the command.
func (e Effort) torque(q, dq float32) float32 { return e.Kp*(e.Position-q) - e.Kd*dq + e.Torque }

func steadily(angle, speed float32) Motion { return Motion{Angle: angle, Speed: speed, Before: angle} }

// The hip goes from -1 to 2, and gives 10 N·m. At a kp of 20 that is 0.5 rad from its target.
func TestLimit(t *testing.T) {
	for _, c := range []struct {
		name    string
		target  float32
		m       Motion
		want    Effort
		limited bool
	}{
		{"untouched", 0.25, steadily(0, 1), Effort{0.25, 20, 2, 0, 0}, false},
		{"pushing too hard", 1.5, steadily(0.25, 0), Effort{0.75, 20, 2, 0, 0}, true},
		{"pulling too hard", -1, steadily(0.25, 0), Effort{-0.25, 20, 2, 0, 0}, true},
		{"damping helps a push", 1.5, steadily(0, 2.5), Effort{0.75, 20, 2, 0, 0}, true},
		{"past the top", 2.125, steadily(1.75, 0), Effort{2, 20, 2, 2.5, 0}, false},
		{"past the bottom", -1.125, steadily(-0.75, 0), Effort{-1, 20, 2, -2.5, 0}, false},
		{"far past the top", 5, steadily(1.75, 0), Effort{2, 20, 2, 5, 0}, true},
		{"the angle reads too high", 0, Motion{Angle: 2}, Effort{0, 5, 0.5, 0, 0}, true},
		{"the angle reads too low", 1, Motion{Angle: -1, Before: 1}, Effort{1, 5, 0.5, 0, 0}, true},
		{"the speed reads too high", 0, steadily(0, 20), Effort{0, 5, 0.5, 0, 0}, true},
		{"a wrong angle scales the feed-forward too", 2.25, Motion{Angle: 0.25, Before: 2.25},
			Effort{2, 5, 0.5, 1.25, 0}, true},
		{"forced past its stop", 2, steadily(3, 0), Effort{2, 10, 1, 0, 0}, true},
	} {
		if got, limited := Limit(&joints()[0], c.target, 20, 2, c.m); got != c.want || limited != c.limited {
			t.Errorf("%s: got %+v, %t", c.name, got, limited)
		}
	}
}

func TestReach(t *testing.T) {
	const margin = 0.1
	for _, c := range []struct {
		name         string
		m            Motion
		below, above float32 // the room that counts toward each stop
	}{
		{"still", steadily(0, 0), 0.9, 1.9},
		{"rising", steadily(0, 5), 0.9, 1.9 - 5*lookAhead},
		{"falling", steadily(0, -5), 0.9 - 5*lookAhead, 1.9},
		{"at the margin", steadily(1.9, 0), 2.8, 0},
		{"about to reach it", steadily(1.8, 10), 2.7, 0},
		{"readings that differ", Motion{Angle: 0, Before: 1}, 0.9, 0.9},
		{"far past a stop", steadily(5, 0), 3, 0},
		{"NaN", steadily(nan, 0), 0, 0},
	} {
		lo, hi := Reach(&joints()[0], c.m, margin)
		if !near(lo, -1-maxLead*c.below) || !near(hi, 2+maxLead*c.above) {
			t.Errorf("%s: from %g to %g", c.name, lo, hi)
		}
	}
}

// One of the two angles is true, and all else that was read may be anything.
func TestLimitNeverAddsTorque(t *testing.T) {
	rng, j := rand.New(rand.NewPCG(3, 4)), &joints()[0]
	for range tries() {
		q, target := between(rng, j.Min, j.Max), between(rng, -6, 7)
		kp, kd := between(rng, 0, 100), between(rng, 0, 5)
		wrong := [...]float32{anyBits(rng), between(rng, -5, 5)}[rng.IntN(2)]
		m := Motion{Angle: wrong, Before: q, Speed: [...]float32{anyBits(rng), between(rng, -40, 40)}[rng.IntN(2)]}
		if rng.IntN(2) == 0 {
			m.Angle, m.Before = q, wrong
		}
		e, _ := Limit(j, target, kp, kd, m)
		for _, pair := range [][2]float32{
			{e.torque(q, 0), kp * (target - q)},
			{e.Torque, kp * (target - Clamp(target, j.Min, j.Max, 0))},
			{e.Kp, kp}, {e.Kd, kd},
		} {
			if got, asked := pair[0], pair[1]; !near(got, Clamp(got, min(asked, 0), max(asked, 0), 0)) {
				t.Fatalf("at %g, read as %+v, target %g gives %+v: %g where %g was asked", q, m, target, e, got, asked)
			}
		}
	}
}

func TestLimitKeepsToTheTorqueLimit(t *testing.T) {
	rng, j := rand.New(rand.NewPCG(5, 6)), &joints()[0]
	for range tries() {
		m := Motion{Angle: between(rng, -4, 5), Speed: between(rng, -100, 100), Before: anyBits(rng)}
		e, _ := Limit(j, anyBits(rng), between(rng, 0, 200), between(rng, 0, 5), m)
		if got := e.torque(m.Angle, m.Speed); !Within(got, 1.001*j.MaxTorque) {
			t.Fatalf("%+v gives %g N·m at %+v", e, got, m)
		}
	}
}

func TestLimitIsInRangeForAnyBits(t *testing.T) {
	rng, j := rand.New(rand.NewPCG(7, 8)), &joints()[0]
	for range tries() {
		// The gains come from files that were checked.
		kp, kd := [...]float32{0, 20, 1e30}[rng.IntN(3)], [...]float32{0, 2, 1e30}[rng.IntN(3)]
		m := Motion{anyBits(rng), anyBits(rng), anyBits(rng)}
		e, _ := Limit(j, anyBits(rng), kp, kd, m)
		inRange := e.Position >= j.Min && e.Position <= j.Max
		if !inRange || !Within(e.Torque, j.MaxTorque) || !(e.Kp >= 0 && e.Kp <= kp && e.Kd >= 0 && e.Kd <= kd) {
			t.Fatalf("%+v at %+v", e, m)
		}
	}
}

func TestNothingMoreGoesIntoAnEndStop(t *testing.T) {
	const margin = 0.05
	rng, j := rand.New(rand.NewPCG(9, 10)), &joints()[0]
	for range tries() {
		stop, into := j.Max, float32(1)
		if rng.IntN(2) == 0 {
			stop, into = j.Min, -1
		}
		target, kp, kd := stop+into*between(rng, 0, 10), between(rng, 1, 100), between(rng, 0, 5)
		m := Motion{Angle: stop + into*between(rng, -0.99*margin, 0.3), Speed: between(rng, -20, 20),
			Before: between(rng, -2, 3)}

		lo, hi := Reach(j, m, margin)
		got, _ := Limit(j, Clamp(target, lo, hi, 0), kp, kd, m)
		if clamped, _ := Limit(j, stop, kp, kd, m); got != clamped || got.Torque != 0 {
			t.Fatalf("at %+v the command is %+v, and with a clamp %+v", m, got, clamped)
		}
		first := Effort{Kp: kp, Kd: kd}
		first.Position, _, _ = Target(j, target, kp, kd, m.Angle, m.Speed)
		now, then := into*got.torque(m.Angle, m.Speed), into*first.torque(m.Angle, m.Speed)
		if now > max(then, 0)+0.01 {
			t.Fatalf("at %+v, %g N·m go into the stop, and %g under the first edition", m, now, then)
		}
	}
}
