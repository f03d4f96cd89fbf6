package control_test

import (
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
		return hal.Joint{Name: name, Min: -1, Max: 1, MaxTorque: 100, MaxVelocity: 30, Rest: -0.5, StandKp: 60, StandKd: 3, DampKd: 2}
	}
	return hal.Description{Name: "two", Joints: []hal.Joint{joint("hip"), joint("knee")}}
}

// echoSpec is a policy whose action is the external term "wish", so a test can make it anything.
// It lists the joints the other way round, to catch a mixed-up order.
func echoSpec() policy.Spec {
	return policy.Spec{
		Name: "echo", RateHz: 50, Joints: []string{"knee", "hip"},
		DefaultPose: []float32{0.25, 0.5}, Kp: []float32{20, 30}, Kd: []float32{0.5, 1},
		Commands: append(policy.VelocityCommands(), policy.Command{Name: "height", Range: policy.Range{0, 2}, Default: 1}),
		Observations: []policy.Observation{
			{Name: "wish", Terms: []policy.Term{{Kind: policy.ExternalTerm, External: policy.External{Name: "wish", Size: 2, MaxAge: time.Second}}}},
			{Name: "rest", Terms: []policy.Term{{Kind: policy.LastAction}, {Kind: policy.Phase, Period: time.Second}}},
		},
		Networks: []policy.Network{{Name: "net", File: "echo.onnx", Inputs: map[string][]policy.Source{"x": {"wish"}}, State: map[string]string{"sum": "next"}}},
		Action:   policy.Action{From: "net.y", Scale: []float32{0.25}},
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
	c    *control.Controller
	in   *control.Input
	sent control.Input
	out  control.Output
	// spoil, if set, changes each tick's input last.
	spoil func(*control.Input)
}

func newRig(t testing.TB, edits ...func(*control.Config)) *rig {
	t.Helper()
	cfg := control.Config{Robot: twoJoints(), Limits: control.DefaultLimits(), Policies: []*policy.Policy{build(t, echoSpec())}}
	for _, edit := range edits {
		edit(&cfg)
	}
	c, err := control.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{TB: t, c: c, in: c.NewInput()}
	r.in.State = hal.State{Has: hal.HasTorque | hal.HasTemperature | hal.HasVoltage, Quaternion: [4]float32{1}, Voltage: 25}
	for i, j := range cfg.Robot.Joints {
		r.in.State.Position[i] = min(max(0, j.Min), j.Max)
	}
	for i := range r.in.External {
		r.in.External[i].Age = 0
	}
	return r
}

func (r *rig) tick() *control.Output {
	r.in.Time += r.c.Period()
	r.sent = *r.in
	if r.spoil != nil {
		r.spoil(&r.sent)
	}
	r.c.Step(&r.sent, &r.out)
	r.in.Request = control.RequestNone
	if r.in.State.Armed = r.out.Command.Drive == hal.Active; r.in.State.Armed {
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

func (r *rig) ask(request control.Request) *control.Output {
	r.in.Request = request
	return r.tick()
}

// until ticks up to the mode, and returns how many ticks that took.
func (r *rig) until(mode control.Mode) int {
	r.Helper()
	for n := 1; n < 20_000; n++ {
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

func (r *rig) wish(knee, hip float32) { copy(r.in.External[0].Values, []float32{knee, hip}) }

func (r *rig) expect(mode control.Mode, fault control.FaultCode) {
	r.Helper()
	if r.out.Mode != mode || r.out.Fault.Code != fault {
		r.Fatalf("in %v with %v (%s), want %v with %v", r.out.Mode, r.out.Fault.Code, r.out.Fault.Message(), mode, fault)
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
