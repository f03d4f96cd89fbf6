package physics_test

import (
	"math"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim/physics"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/must"
)

const wheelRadius = 0.1

// cart has four driven wheels of 1 kg and 0.005 kg·m², and weighs 14 kg in all.
func cart() *hal.Description {
	level := geom.Identity()
	diagonal := func(v float64) [3][3]float64 { return [3][3]float64{{v}, {1: v}, {2: v}} }
	d := &hal.Description{Bodies: []hal.Body{{Parent: -1, Joint: -1, Mass: 10, Inertia: diagonal(0.3)}}}
	for i, at := range [][3]float64{{0.3, 0.2}, {0.3, -0.2}, {-0.3, 0.2}, {-0.3, -0.2}} {
		d.Joints = append(d.Joints, hal.Joint{Name: string(rune('a' + i)), Min: -hal.NoLimit, Max: hal.NoLimit,
			Unbounded: true, MaxTorque: 20, MaxVelocity: 50, StandKd: 1, DampKd: 1})
		d.Bodies = append(d.Bodies, hal.Body{Joint: i, Origin: hal.Pose{Position: at, Rotation: level.Array()},
			Axis: [3]float64{1: 1}, Mass: 1, Inertia: diagonal(0.005)})
		tyre := hal.Sphere{Radius: wheelRadius}
		d.Feet = append(d.Feet, hal.Foot{Body: i + 1, Wheel: true, Sphere: tyre, Width: 0.04})
	}
	return d
}

func on(d *hal.Description, ground string) (*physics.Engine, *physics.State) {
	e := must.Get(physics.NewOn(d, must.Get(terrain.Parse(ground)).Build(1)))
	return e, e.State()
}

func driveAt(speed float32) *hal.Command {
	var cmd hal.Command
	for i := range 4 {
		cmd.Velocity[i], cmd.Kd[i] = speed/wheelRadius, 5
	}
	return &cmd
}

// placeOnSlope sets a robot that stands so high on the first ramp.
func placeOnSlope(s *physics.State, gradient, height float64) {
	angle := math.Atan(gradient)
	s.Position = geom.Vec{X: 3.5 - height*math.Sin(angle), Z: 2*gradient + height*math.Cos(angle)}
	s.Orientation = geom.Quat{W: math.Cos(angle / 2), Y: -math.Sin(angle / 2)}
}

func TestWheelsRollWithNoSlipOrBump(t *testing.T) {
	e, s := on(cart(), "flat")
	run(t, e, driveAt(2), 1, 0.002)
	from, turned := s.Position.X, s.Angle[0]
	for range 2000 {
		run(t, e, driveAt(2), 0.002, 0.002)
		if math.Abs(s.Position.Z-wheelRadius) > 1e-5 {
			t.Fatalf("the axles are %g m high", s.Position.Z)
		}
	}
	travel, rolled := s.Position.X-from, (s.Angle[0]-turned)*wheelRadius
	if math.Abs(travel-8) > 0.001 || math.Abs(rolled-travel) > 0.001 {
		t.Errorf("it went %g m, and a wheel rolled %g m", travel, rolled)
	}
}

func TestCartRollsDownASlopeAsNewtonSays(t *testing.T) {
	e, s := on(cart(), "slope:0.2")
	placeOnSlope(s, 0.2, wheelRadius)
	run(t, e, &hal.Command{}, 1, 0.002)
	want := physics.Gravity * math.Sin(math.Atan(0.2)) * 14 / (14 + 4*0.005/(wheelRadius*wheelRadius))
	if got := s.Linear.Norm(); math.Abs(got-want) > 0.002*want {
		t.Errorf("%g m/s after 1 s, want %g", got, want)
	}
}

func TestFrictionHoldsOnASlope(t *testing.T) {
	e, s := on(sled(), "slope:0.8")
	placeOnSlope(s, 0.8, 0)
	from := s.Position
	run(t, e, &hal.Command{}, 1, 0.002)
	if s.Position.Sub(from).Norm() > 0.001 || !s.BaseTouches {
		t.Errorf("it slid from %v to %v", from, s.Position)
	}
}

func TestAxleSwingsRoundAnEdge(t *testing.T) {
	const rise = 0.04
	e, s := on(cart(), "stairs:0.04")
	s.Position.X = 1
	onEdge := 0
	for range 600 {
		run(t, e, driveAt(0.2), 0.002, 0.002)
		body := s.Orientation.Mat()
		axle := s.Position.Add(body.Apply(geom.Vec{X: 0.3}))
		if axle.X < 1.5 && axle.Z > wheelRadius+0.002 {
			onEdge++
			if reach := math.Hypot(axle.X-1.5, axle.Z-rise); math.Abs(reach-wheelRadius) > 0.001 {
				t.Fatalf("at %v the axle is %g m from the edge", axle, reach)
			}
		}
	}
	if onEdge < 100 {
		t.Errorf("it was on the edge for %d steps", onEdge)
	}
}

func TestCartCrossesAtAnAngle(t *testing.T) {
	for _, ground := range []string{"stairs:0.03", "rough:0.05", "slope:0.3"} {
		e, s := on(cart(), ground)
		s.Orientation = geom.Quat{W: math.Cos(0.25), Z: math.Sin(0.25)}
		fastest := 0.0
		for range 200 {
			run(t, e, driveAt(1), 0.04, 0.002)
			fastest = max(fastest, s.Linear.Norm())
		}
		if !(s.Position.Norm() > 6 && fastest < 1.4) {
			t.Errorf("on %s it got to %v, at up to %g m/s", ground, s.Position, fastest)
		}
	}
}

func TestRiserStopsBallsAndCorners(t *testing.T) {
	for _, radius := range []float64{0, 0.02} {
		d := sled()
		for i := range d.Bodies[0].Hull {
			d.Bodies[0].Hull[i].Radius = radius
		}
		e, s := on(d, "stairs:0.1")
		s.Linear.X = 6
		run(t, e, &hal.Command{}, 1, 0.002)
		if front := s.Position.X + 0.5 + radius; math.Abs(front-1.5) > 0.002 || math.Abs(s.Position.Z-radius) > 0.001 {
			t.Errorf("with radius %g its front stopped at %g m, %g m up", radius, front, s.Position.Z)
		}
	}
}

// The plate's corners alone would let the edge through, until the front ones lay on the second tread.
func TestBellyRestsOnAnEdge(t *testing.T) {
	d := sled()
	d.Bodies[0].Center[2] = 0.01
	e, s := on(d, "stairs:0.3")
	s.Position = geom.Vec{X: 1.1, Z: 0.31}
	run(t, e, &hal.Command{}, 2, 0.002)
	body := s.Orientation.Mat()
	edge := body.Undo(geom.Vec{X: 1.5, Z: 0.3}.Sub(s.Position))
	if math.Abs(edge.Z) > 0.002 || !(edge.X < 0.49) || !s.BaseTouches {
		t.Errorf("the edge is at %v in the plate's frame; touches: %v", edge, s.BaseTouches)
	}
}

func TestAStepOnAnyGroundAllocatesNothing(t *testing.T) {
	legged, _ := lopsided(t)
	for _, ground := range []string{"flat", "rough", "slope", "stairs"} {
		for _, d := range []*hal.Description{cart(), legged} {
			e, s := on(d, ground)
			s.Position.X, s.Position.Z = 1.5, s.Position.Z+0.1
			cmd := hold(d)
			if n := testing.AllocsPerRun(5, func() { run(t, e, cmd, 0.1, 0.002) }); n != 0 {
				t.Errorf("%g allocations on %s", n, ground)
			}
		}
	}
}
