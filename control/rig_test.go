package control_test

import (
	"cmp"
	"math"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/onnxtest"
)

const period = 20 * time.Millisecond

// twoJoints is a robot with no legs described.
func twoJoints() hal.Description {
	joint := func(name string) hal.Joint {
		return hal.Joint{
			Name: name, Min: -1, Max: 1, MaxTorque: 100, MaxVelocity: 30,
			Rest: -0.5, StandKp: 60, StandKd: 3, DampKd: 2,
		}
	}
	return hal.Description{Name: "two", Joints: []hal.Joint{joint("hip"), joint("knee")}}
}

// legged makes the two joints the first of four such legs, each 0.4 m long, under a belly that hangs 0.05 m low.
func legged(c *control.Config) {
	d, leg := &c.Robot, c.Robot.Joints[:2]
	straight := [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	link := func(parent, joint int, at [3]float64) hal.Body {
		return hal.Body{Parent: parent, Joint: joint, Origin: hal.Pose{Position: at, Rotation: straight},
			Axis: [3]float64{0, 1, 0}}
	}
	d.Joints, d.Bodies = nil, []hal.Body{{Parent: -1, Joint: -1, Mass: 10, Hull: []hal.Sphere{{Radius: 0.05}}}}
	for i, suffix := range []string{"", "2", "3", "4"} {
		for _, j := range leg {
			j.Name += suffix
			d.Joints = append(d.Joints, j)
		}
		corner, down := [3]float64{0.2 - 0.4*float64(i/2), 0.1 - 0.2*float64(i%2), 0}, [3]float64{0, 0, -0.2}
		d.Bodies = append(d.Bodies, link(0, 2*i, corner), link(2*i+1, 2*i+1, down))
		d.Feet = append(d.Feet, hal.Foot{Name: "foot" + suffix, Body: 2*i + 2, Sphere: hal.Sphere{Center: down}})
	}
}

// firstEdition has the rules that logs of the first release replay under.
func firstEdition(c *control.Config) { c.Limits.Edition = 0 }

// reporting lists signals in the robot's description, and so in the rig's states.
func reporting(signals hal.Signals) func(*control.Config) {
	return func(c *control.Config) { c.Robot.Signals |= signals }
}

// running replaces the policies, with an echo policy for each change.
func running(t testing.TB, changes ...func(*policy.Spec)) func(*control.Config) {
	var policies []*policy.Policy
	for _, change := range changes {
		spec := echoSpec()
		change(&spec)
		policies = append(policies, build(t, spec))
	}
	return func(c *control.Config) { c.Policies = policies }
}

func unchanged(*policy.Spec) {}

func atRate(hz float64) func(*policy.Spec) { return func(s *policy.Spec) { s.RateHz = hz } }

// observing makes the terms all that follows the wish in the observation.
func observing(kinds ...policy.Kind) func(*policy.Spec) {
	return func(s *policy.Spec) {
		s.Observations[1].Terms = nil
		for _, kind := range kinds {
			s.Observations[1].Terms = append(s.Observations[1].Terms, policy.Term{Kind: kind})
		}
	}
}

// echoSpec is a policy whose action is the external term "wish", so a test can make it anything.
// It lists the joints the other way round, to catch a mixed-up order.
func echoSpec() policy.Spec {
	return policy.Spec{
		Name: "echo", RateHz: 50, Joints: []string{"knee", "hip"},
		DefaultPose: []float32{0.25, 0.5}, Kp: []float32{20, 30}, Kd: []float32{0.5, 1},
		Commands: append(policy.VelocityCommands(),
			policy.Command{Name: "height", Range: policy.Range{0, 2}, Default: 1}),
		Observations: []policy.Observation{
			{Name: "wish", Terms: []policy.Term{{
				Kind:     policy.ExternalTerm,
				External: policy.External{Name: "wish", Size: 2, MaxAge: time.Second},
			}}},
			{Name: "rest", Terms: []policy.Term{{Kind: policy.LastAction}, {Kind: policy.Phase, Period: time.Second}}},
		},
		Networks: []policy.Network{{
			Name:   "net",
			File:   "echo.onnx",
			Inputs: map[string][]policy.Source{"x": {"wish"}},
			State:  map[string]string{"sum": "next"},
		}},
		Action: policy.Action{From: "net.y", Scale: []float32{0.25}},
	}
}

func build(t testing.TB, spec policy.Spec) *policy.Policy {
	t.Helper()
	p, err := policy.New(spec, fstest.MapFS{"echo.onnx": {Data: echoModel()}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// rig is a controller on a robot that follows its targets perfectly.
type rig struct {
	testing.TB
	c     *control.Controller
	in    *control.Input
	sent  control.Input
	out   control.Output
	count int
	// spoil, if set, changes each tick's input last.
	spoil func(*control.Input)
}

func newRig(t testing.TB, edits ...func(*control.Config)) *rig {
	t.Helper()
	cfg := control.Config{
		Robot:    twoJoints(),
		Limits:   control.DefaultLimits(),
		Policies: []*policy.Policy{build(t, echoSpec())},
	}
	for _, edit := range edits {
		edit(&cfg)
	}
	c, err := control.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{TB: t, c: c, in: c.NewInput()}
	r.in.State = hal.State{
		Has:        hal.HasTorque | hal.HasTemperature | hal.HasVoltage,
		Quaternion: [4]float32{1},
		Voltage:    25,
	}
	r.in.State.Has |= cfg.Robot.Signals
	for i, j := range cfg.Robot.Joints {
		r.in.State.Position[i] = min(max(0, j.Min), j.Max)
	}
	for i := range r.in.External {
		r.in.External[i].Age = 0
	}
	return r
}

func (r *rig) tick() *control.Output {
	r.count++
	if r.count > 30_000 {
		r.Fatalf("still in %v after more ticks than any test needs", r.out.Mode)
	}
	r.in.Time += r.c.Period()
	r.sent = *r.in
	if r.spoil != nil {
		r.spoil(&r.sent)
	}
	r.c.Step(&r.sent, &r.out)
	r.in.Request = control.RequestNone
	r.in.State.Armed = r.out.Command.Drive == hal.Active
	if r.in.State.Armed {
		r.in.State.Position = r.out.Command.Position
	}
	return &r.out
}

func (r *rig) ticks(n int) *control.Output {
	for range n {
		r.tick()
	}
	return &r.out
}

// skip misses n ticks, and runs the next.
func (r *rig) skip(n time.Duration) *control.Output {
	r.in.Time += n * r.c.Period()
	return r.tick()
}

// spoiled runs n ticks with a changed input.
func (r *rig) spoiled(n int, spoil func(*control.Input)) *control.Output {
	before := r.spoil
	r.spoil = spoil
	r.ticks(n)
	r.spoil = before
	return &r.out
}

func silence(in *control.Input) { in.Link = control.LinkTimeout }

func (r *rig) ask(request control.Request) *control.Output {
	r.in.Request = request
	return r.tick()
}

// until ticks up to the mode, and returns how many ticks that took.
func (r *rig) until(mode control.Mode) int {
	r.Helper()
	for n := 1; n < int(20*time.Second/r.c.Period()); n++ {
		if r.tick().Mode == mode {
			return n
		}
	}
	r.Fatalf("stuck in %v on the way to %v: %s", r.out.Mode, mode, r.out.Fault.Message())
	return 0
}

func (r *rig) stand() *rig {
	r.Helper()
	r.ask(control.RequestStand)
	r.until(control.ModeStand)
	return r
}

// walk leaves the policy faded in.
func (r *rig) walk() *rig {
	r.Helper()
	r.stand().ask(control.RequestWalk)
	r.ticks(int(time.Second / r.c.Period()))
	r.expect(control.ModePolicy, control.FaultNone)
	return r
}

// again clears a fault, and stands up for one tick with the motors driven.
func (r *rig) again() *rig {
	r.ask(control.RequestStop)
	r.ask(control.RequestClear)
	r.ask(control.RequestStand)
	r.tick()
	return r
}

// expectAfter checks that a mode comes on just the nth tick from now, with the fault or warning.
func (r *rig) expectAfter(n int, mode control.Mode, reason control.FaultCode) {
	r.Helper()
	if got := r.until(mode); got != n || cmp.Or(r.out.Fault, r.out.Warning).Code != reason {
		r.Fatalf("%v after %d ticks with %v and the warning %v, want %v after %d", mode, got, r.out.Fault.Code,
			r.out.Warning.Code, reason, n)
	}
}

func (r *rig) expectMessage(f control.Fault, part string) {
	r.Helper()
	if !strings.Contains(f.Message(), part) {
		r.Fatalf("the message is %q, want %q in it", f.Message(), part)
	}
}

func near(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }

func (r *rig) wish(knee, hip float32) { copy(r.in.External[0].Values, []float32{knee, hip}) }

func (r *rig) expect(mode control.Mode, fault control.FaultCode) {
	r.Helper()
	if r.out.Mode != mode || r.out.Fault.Code != fault {
		got := r.out.Fault
		r.Fatalf("in %v with %v (%s), want %v with %v", r.out.Mode, got.Code, got.Message(), mode, fault)
	}
}

func (r *rig) expectTargets(hip, knee float32) {
	r.Helper()
	if p := r.out.Command.Position; p[0] != hip || p[1] != knee {
		r.Fatalf("targets are %g, want %g and %g", p[:2], hip, knee)
	}
}

// echoModel gives y = x, except that node "root" makes it NaN below -1000, and sums x as its state.
func echoModel() []byte {
	g := onnxtest.New()
	x, sum := g.Input("x", 1, 2), g.Input("sum", 1, 2)
	root := g.Named("root", "Sqrt", g.Op("Add", x, g.Scalar(1000)))
	return g.Output("y", g.Op("Add", x, g.Op("Sub", root, root))).Output("next", g.Op("Add", x, sum)).Bytes()
}
