package physics_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim/physics"
	"github.com/trotrt/trot/internal/must"
)

// sled is a 10 kg plate with a rotor of 0.01 kg·m² on top.
func sled() *hal.Description {
	level := geom.Identity()
	diagonal := func(v float64) [3][3]float64 { return [3][3]float64{{v}, {1: v}, {2: v}} }
	var hull []hal.Sphere
	for _, corner := range [][3]float64{{0.5, 0.5}, {0.5, -0.5}, {-0.5, 0.5}, {-0.5, -0.5}} {
		hull = append(hull, hal.Sphere{Center: corner})
	}
	return &hal.Description{
		Joints: []hal.Joint{{
			Name: "rotor", Min: -1, Max: 1, MaxTorque: 2, MaxVelocity: 10,
			StandKp: 1, StandKd: 1, DampKd: 1, Friction: 0.5,
		}},
		Bodies: []hal.Body{
			{Parent: -1, Joint: -1, Mass: 9, Inertia: diagonal(1), Hull: hull},
			{Origin: hal.Pose{Rotation: level.Array()}, Axis: [3]float64{2: 1}, Mass: 1, Inertia: diagonal(0.01)},
		},
	}
}

func TestSlidingStopsWhereCoulombSays(t *testing.T) {
	e := must.Get(physics.New(sled()))
	s := e.State()
	s.Linear = geom.Vec{X: 1.2, Y: -1.6}
	run(t, e, &hal.Command{}, 1, 0.002)
	want := geom.Vec{X: 0.6, Y: -0.8}.Scale(2 * 2 / (2 * physics.Gravity))
	if s.Position.Sub(want).Norm() > 0.003 || !s.BaseTouches {
		t.Errorf("stopped at %v, want %v; touches: %v", s.Position, want, s.BaseTouches)
	}
}

func TestMotor(t *testing.T) {
	for _, c := range []struct {
		name                   string
		target, kp, kd, torque float32
		seconds, angle, felt   float64
	}{
		{name: "friction holds a small torque", torque: 0.4, seconds: 0.5, angle: 0, felt: 0.4},
		{
			name:   "the torque limit bounds the acceleration",
			torque: 100, seconds: 0.1, angle: 1.5 / 0.01 * 0.1 * 0.1 / 2, felt: 2,
		},
		{name: "the upper stop holds", target: 5, kp: 50, seconds: 1, angle: 1, felt: 2},
		{name: "the lower stop holds", target: -5, kp: 50, seconds: 1, angle: -1, felt: -2},
		{name: "a huge kd is stable", kd: 1000, torque: 100.5, seconds: 1, angle: 0.1, felt: 0.5},
		{name: "a huge kp is stable", target: 0.3, kp: 1e6, kd: 1e5, seconds: 2, angle: 0.3, felt: math.NaN()},
	} {
		e := must.Get(physics.New(sled()))
		var cmd hal.Command
		cmd.Position[0], cmd.Kp[0], cmd.Kd[0], cmd.Torque[0] = c.target, c.kp, c.kd, c.torque
		run(t, e, &cmd, c.seconds, 0.001)
		if s := e.State(); !(math.Abs(s.Angle[0]-c.angle) < 0.01) || math.Abs(s.Torque[0]-c.felt) > 0.01 {
			t.Errorf("%s: %g rad and %g N·m, want %g and %g", c.name, s.Angle[0], s.Torque[0], c.angle, c.felt)
		}
	}
}

func TestFeetCarryTheWeight(t *testing.T) {
	d, _ := lopsided(t)
	e := must.Get(physics.New(d))
	run(t, e, hold(d), 3, 0.002)
	var weight, carried float64
	for _, b := range d.Bodies {
		weight += b.Mass * physics.Gravity
	}
	for _, f := range e.State().FootForce {
		carried += f
	}
	if math.Abs(carried-weight) > 0.01*weight || e.State().BaseTouches {
		t.Errorf("the feet carry %g N of %g", carried, weight)
	}
}

func TestWildCommandsStayPhysical(t *testing.T) {
	d, _ := lopsided(t)
	e := must.Get(physics.New(d))
	s, rng := e.State(), rand.New(rand.NewPCG(1, 2))
	size := func() float32 { return float32(math.Pow(10, rng.Float64()*rng.Float64()*40-2)) }
	for range 500 {
		var cmd hal.Command
		for i := range d.Joints {
			cmd.Position[i], cmd.Velocity[i], cmd.Torque[i] = size()-size(), size()-size(), size()-size()
			cmd.Kp[i], cmd.Kd[i] = size(), size()
		}
		run(t, e, &cmd, 0.02, 0.002)
		for i, j := range d.Joints {
			if !(math.Abs(s.Torque[i]) <= float64(j.MaxTorque)+1e-6 && math.Abs(s.Angle[i]) < float64(j.Max)+0.1) {
				t.Fatalf("%s is at %g rad with %g N·m", j.Name, s.Angle[i], s.Torque[i])
			}
		}
		if !(s.Position.Z > 0 && s.Position.Z < 10) {
			t.Fatalf("the base is at %v", s.Position)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, spoil := range map[string]func(*hal.Description){
		"no bodies":             func(d *hal.Description) { d.Bodies = nil },
		"no collision shapes":   func(d *hal.Description) { d.Bodies[0].Hull = nil },
		`"rotor" moves no mass`: func(d *hal.Description) { d.Bodies[1].Inertia = [3][3]float64{} },
		"base has no mass":      func(d *hal.Description) { d.Bodies[0].Mass, d.Bodies[1].Mass = 0, 0 },
		"torque limit":          func(d *hal.Description) { d.Joints[0].MaxTorque = 0 },
	} {
		d := sled()
		spoil(d)
		if _, err := physics.New(d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
