package estimate_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/importer"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/testenv"
)

// The signals that a robot may lack.
var lacking = map[string]hal.Signals{
	"all signals": 0, "no torque": hal.HasTorque, "no accelerometer": hal.HasAcceleration,
	"neither": hal.HasTorque | hal.HasAcceleration,
}

// trial is a walk at 0.5 m/s in the simulator, with noisy sensors.
type trial struct {
	robot        *config.Robot
	policy       *policy.Policy
	lacks        hal.Signals
	hung         bool
	ground       terrain.Spec
	trueVelocity bool
	spoil        func(*hal.State) // may be nil; it acts in policy mode
}

// outcome is what a trial showed. The speed and the error are over the ticks in policy mode, after the first second.
type outcome struct {
	speed, rms float64
	sat        control.Fault // the warning on which the robot sat down
	mode       control.Mode  // at the end
}

// demo is the demo policy with its kp multiplied. It does not observe the velocity.
func demo(gain float32) trial {
	return trial{robot: must.Get(config.LoadRobot(config.Demo)), policy: demoWith(gain, nil)}
}

// observing is demo with an observation of the velocity added, which changes nothing in its gait.
func observing(gain float32) trial {
	r := demo(gain)
	r.policy = demoWith(gain, []policy.Observation{{Name: "v", Terms: []policy.Term{{Kind: policy.LinearVelocity}}}})
	return r
}

func demoWith(gain float32, more []policy.Observation) *policy.Policy {
	spec := stiffened(must.Get(config.DemoPolicy()), gain)
	spec.Observations = slices.Concat(spec.Observations, more)
	return must.Get(policy.New(spec, os.DirFS("../../../internal/runtime/config/builtin/policies/demo")))
}

// go1 is a public policy that steers by the velocity, with its kp multiplied.
func go1(t *testing.T, gain float32) trial {
	t.Helper()
	o := importer.Options{
		Sources: []string{testenv.Shared(t, "policies", "go1-playground", "policy.onnx")}, Preset: "playground-go1",
		Dir: filepath.Join(t.TempDir(), "go1"), Robot: must.Get(config.LoadRobot("go1")),
	}
	must.Get(importer.Import(o))
	spec := stiffened(must.Get(config.LoadPolicy(o.Dir)), gain)
	return trial{robot: o.Robot, policy: must.Get(policy.New(spec, os.DirFS(o.Dir)))}
}

func stiffened(p *policy.Policy, gain float32) policy.Spec {
	spec := p.Spec()
	spec.Kp = slices.Clone(spec.Kp)
	for i := range spec.Kp {
		spec.Kp[i] *= gain
	}
	return spec
}

// onAStand gives the base four posts to rest on, which are longer than the legs.
func onAStand(d hal.Description) hal.Description {
	d.Bodies = slices.Clone(d.Bodies)
	d.Bodies[0].Hull = nil
	for _, end := range [][3]float64{{1, 1, -1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, -1}} {
		d.Bodies[0].Hull = append(d.Bodies[0].Hull, hal.Sphere{Center: end})
	}
	return d
}

// sensors is a robot whose states are changed on their way in.
type sensors struct {
	hal.Robot
	change func(*hal.State)
}

func (s sensors) Read(st *hal.State) error {
	err := s.Robot.Read(st)
	s.change(st)
	return err
}

func (r trial) open(change func(*hal.State)) *session.Session {
	connect := func(plan *session.Plan) (session.Link, error) {
		built := plan.Robot.Description
		if r.hung {
			built = onAStand(built)
		}
		world := must.Get(sim.Options{Terrain: r.ground, Seed: 1}.Open(&built))
		world.AddNoise(1)
		clk := new(clock.Virtual)
		clk.Every(plan.Period(), world.AdvanceTo)
		return session.Link{Device: sensors{world.Robot(), change}, Clock: clk}, nil
	}
	s := must.Get(session.Open(session.Plan{
		Robot: r.robot, Policies: []*policy.Policy{r.policy}, Connect: connect, TrueVelocity: r.trueVelocity,
		Auto: true, Command: [3]float32{0.5},
	}))
	s.Loop.Start(s.Robot.Joints)
	return s
}

// run stands the robot up, which takes 3 s, and goes on until the given time.
func (r trial) run(length time.Duration) (o outcome) {
	s := r.open(func(st *hal.State) {
		st.Has &^= r.lacks
		if r.spoil != nil && o.mode == control.ModePolicy {
			r.spoil(st)
		}
	})
	defer s.Close()
	var walked time.Duration
	var counted float64
	for range length / r.policy.Period() {
		tick := s.Loop.Tick()
		o.mode = tick.Out.Mode
		if tick.Out.Rules&control.RuleSitDown != 0 {
			o.sat = tick.Out.Warning
		}
		if o.mode != control.ModePolicy {
			continue
		}
		walked += r.policy.Period()
		if walked > time.Second {
			truth := vec.Of(tick.In.State.LinearVelocity)
			off := vec.Of(tick.Out.Estimate).Sub(truth)
			o.speed += float64(truth.X)
			o.rms += float64(off.Dot(off))
			counted++
		}
	}
	o.speed, o.rms = o.speed/counted, math.Sqrt(o.rms/counted)
	return o
}

func (o outcome) walksOn() bool {
	return o.mode == control.ModePolicy && o.sat.Code == control.FaultNone
}
