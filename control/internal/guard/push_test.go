package guard

import (
	"math/rand/v2"
	"testing"

	"github.com/trotrt/trot/hal"
)

// leg goes from -1 to 2, and gives 10 N·m and 20 rad/s. wheel has the same motor.
var (
	leg   = hal.Joint{Name: "leg", Min: -1, Max: 2, MaxTorque: 10, MaxVelocity: 20}
	wheel = hal.Joint{Name: "wheel", Min: -hal.NoLimit, Max: hal.NoLimit,
		MaxTorque: 10, MaxVelocity: 20, Unbounded: true}
)

func TestPush(t *testing.T) {
	torque := func(v float32) Effort { return Effort{Torque: v} }
	speed := func(v, kd float32) Effort { return Effort{Speed: v, Kd: kd} }
	for _, c := range []struct {
		name              string
		joint             hal.Joint
		ask               Effort
		m                 Motion
		want              Effort
		byRange, byTorque bool
	}{
		{"a torque", leg, torque(10), steadily(0, 1), torque(10), false, false},
		{"too much torque", leg, torque(-30), steadily(0, 0), torque(-10), false, true},
		{"near the top", leg, torque(8), steadily(1.8, 0), torque(5), true, false},
		{"nearing the bottom fast", leg, torque(-8), steadily(-0.6, -5), torque(-5), true, false},
		{"at the top", leg, torque(8), steadily(1.95, 0), torque(0), true, false},
		{"off the top", leg, torque(-8), steadily(2.1, 0), torque(-8), false, false},
		{"a reading that leaves the top at once", leg, torque(8), Motion{Before: 2}, torque(0), true, false},
		{"a wheel that runs away", wheel, torque(-8), steadily(9, -21), torque(0), false, true},
		{"the other way", wheel, torque(8), steadily(9, 21), torque(0), false, true},
		{"braking it", wheel, torque(8), steadily(9, -21), torque(8), false, false},
		{"a speed", wheel, speed(15, 1), steadily(1e9, 10), speed(15, 1), false, false},
		{"too much speed", wheel, speed(-50, 0.25), steadily(0, 0), speed(-20, 0.25), true, false},
		{"a hard start", wheel, speed(20, 1), steadily(0, 0), speed(20, 0.5), false, true},
		{"hard braking", wheel, speed(0, 1), steadily(0, 40), speed(0, 0.25), false, true},
		{"a speed near the top", leg, speed(8, 1), steadily(1.74, 0), speed(2, 1), true, false},
		{"a speed near the bottom", leg, speed(-8, 1), steadily(-0.74, 0), speed(-2, 1), true, false},
		{"a spring and a torque", leg, Effort{Position: 1, Kp: 32, Kd: 2, Torque: 8}, steadily(0.5, 2),
			Effort{Position: 1, Kp: 16, Kd: 1, Torque: 4}, false, true},
	} {
		got, byRange, byTorque := Push(&c.joint, c.ask, c.m, 0.1)
		if !near(got.Torque, c.want.Torque) || !near(got.Speed, c.want.Speed) || got.Kp != c.want.Kp ||
			got.Kd != c.want.Kd || byRange != c.byRange || byTorque != c.byTorque {
			t.Errorf("%s: got %+v, %t, %t", c.name, got, byRange, byTorque)
		}
	}
}

func TestPushOnlyTakesAway(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	toward0 := func(got, asked, limit float32) bool {
		return Within(got, limit) && (got == 0 || (got > 0) == (asked > 0) && Within(got, max(asked, -asked)))
	}
	for i := range tries() {
		j := &[]hal.Joint{leg, wheel}[i%2]
		ask := Effort{Kd: between(rng, 0, 3), Speed: between(rng, -40, 40), Torque: between(rng, -20, 20)}
		if i%5 == 0 {
			ask.Speed, ask.Torque = anyBits(rng)*1e10, anyBits(rng)*1e10
		}
		m := Motion{between(rng, -2, 3), between(rng, -100, 100), between(rng, -2, 3)}
		e, _, _ := Push(j, ask, m, 0.05)
		if !toward0(e.Speed, ask.Speed, 20) || !toward0(e.Torque, ask.Torque, 10) || e.Kd > ask.Kd ||
			!Within(e.Kd*(e.Speed-m.Speed)+e.Torque, 10.01) {
			t.Fatalf("%+v in %+v became %+v", ask, m, e)
		}
	}
}
