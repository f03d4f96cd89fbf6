package loop

import (
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/onnxtest"
)

const period = 20 * time.Millisecond

// rig is a loop in virtual time. It is also that loop's robot, of one joint, and its operator and observer.
type rig struct {
	Loop
	state       hal.State
	read, write error                       // what the driver returns
	readTime    time.Duration               // and how long it takes
	drives      []hal.Drive                 // written on the last tick
	sent        [hal.Active + 1]hal.Command // the last with each drive
	request     control.Request
	observed    int
}

func newRig(t *testing.T) *rig {
	t.Helper()
	g := onnxtest.New()
	g.Output("y", g.Layers(g.Input("x", 1, 1), 1, 1))
	p, err := policy.New(policy.Spec{
		Name: "one", RateHz: 50, Joints: []string{"knee"}, DefaultPose: []float32{0}, Kp: []float32{20},
		Kd:           []float32{1},
		Observations: []policy.Observation{{Name: "obs", Terms: []policy.Term{{Kind: policy.JointPosition}}}},
		Networks: []policy.Network{{Name: "net", File: "net.onnx",
			Inputs: map[string][]policy.Source{"x": {"obs"}}}},
		Action: policy.Action{From: "net.y"},
	}, g.FS("net.onnx"))
	if err != nil {
		t.Fatal(err)
	}
	knee := hal.Joint{Name: "knee", Min: -1, Max: 1, MaxTorque: 100, MaxVelocity: 30, Rest: -0.5, StandKp: 60,
		StandKd: 3, DampKd: 2}
	robot := hal.Description{Joints: []hal.Joint{knee}}
	c, err := control.New(control.Config{Robot: robot, Limits: control.DefaultLimits(), Policies: []*policy.Policy{p}})
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{state: hal.State{Has: hal.HasVoltage, Quaternion: [4]float32{1}, Voltage: 25}}
	r.Loop = Loop{Controller: c, Robot: r, Clock: new(clock.Virtual), Operators: []Operator{r},
		Observers: []Observer{r}}
	r.pass(time.Minute)
	r.Start(robot.Joints)
	return r
}

func (r *rig) Read(s *hal.State) error {
	r.pass(r.readTime)
	*s, r.drives = r.state, r.drives[:0]
	return r.read
}

func (r *rig) Write(c *hal.Command) error {
	r.sent[c.Drive], r.drives, r.state.Armed = *c, append(r.drives, c.Drive), c.Drive == hal.Active
	return r.write
}

func (r *rig) Close() error { return nil }

func (r *rig) Poll(in *control.Input) {
	if r.request != control.RequestNone {
		in.Request, r.request = r.request, control.RequestNone
	}
}

func (r *rig) Observe(*Tick) { r.observed++ }

func (r *rig) pass(d time.Duration) { r.Clock.SleepUntil(r.Clock.Now() + d) }

func (r *rig) ask(request control.Request) *Tick {
	r.request = request
	return r.Tick()
}

// fault ticks until there is one, for a second at most.
func (r *rig) fault() control.Fault {
	for range time.Second / period {
		if out := r.Tick().Out; out.Mode == control.ModeDamping {
			return out.Fault
		}
	}
	return control.Fault{}
}
