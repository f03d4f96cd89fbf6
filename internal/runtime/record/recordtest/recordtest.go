// Package recordtest makes runs and logs for tests: quickly, in virtual time, and with no physics.
package recordtest

import (
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
)

// Policy is a policy for the demo robot with model as its network. It observes
// 47 values at 50 Hz, unless edit, which may be nil, changes that.
func Policy(model *onnxtest.Graph, edit func(*policy.Spec)) *policy.Policy {
	spec := must.Get(config.DemoPolicy()).Spec()
	spec.Name = "test"
	if edit != nil {
		edit(&spec)
	}
	return must.Get(policy.New(spec, model.FS(spec.Networks[0].File)))
}

// Recurrent is a small LSTM policy with two frames of history, an extra command and an external term.
func Recurrent() *policy.Policy {
	return Policy(onnxtest.Recurrent(2*(47+1+3+2), 4, 12), func(s *policy.Spec) {
		s.Commands = append(s.Commands, policy.Command{Name: "height", Range: policy.Range{-1, 1}})
		o := &s.Observations[0]
		o.Terms[0].Scale = nil
		o.History.Frames = 2
		goal := policy.External{Name: "Goal (x, y)", Size: 2, MaxAge: time.Second}
		o.Terms = append(o.Terms,
			policy.Term{Kind: policy.LinearVelocity}, policy.Term{Kind: policy.ExternalTerm, External: goal})
		s.Networks[0].State = map[string]string{"h_in": "h_out", "c_in": "c_out"}
	})
}

// Run is a session whose operator clears faults, stands up and walks whenever it can.
type Run struct {
	*session.Session
	// Script, if set, may change each tick's input. walked counts the ticks of policy mode so far.
	Script func(r *Run, in *control.Input, walked int)
	mode   control.Mode
	walked int
}

// NewRun returns a run of the policies on the demo robot.
func NewRun(policies ...*policy.Policy) *Run {
	return NewRunOn(new(clock.Virtual), realtime.Options{}, policies...)
}

// NewRunOn is NewRun on any clock.
func NewRunOn(clk clock.Clock, priority realtime.Options, policies ...*policy.Policy) *Run {
	robot := must.Get(config.LoadRobot(config.Demo))
	link := session.Link{Device: newPuppet(&robot.Description), Clock: clk}
	plan := session.Plan{Robot: robot, Policies: policies, Connect: session.Given(link), Realtime: priority}
	// A rehearsal repeats until a deadline, which never comes on a clock that only sleeping moves.
	_, live := clk.(clock.Real)
	plan.NoRehearsal = !live
	r := &Run{Session: must.Get(session.Open(plan))}
	r.Loop.Operators = append(r.Loop.Operators, r)
	return r
}

// Poll is the operator.
func (r *Run) Poll(in *control.Input) {
	in.Velocity = [3]float32{0.4, 0, float32(r.walked/100%3) / 4}
	for i := range in.Extra {
		in.Extra[i] = 0.25
	}
	for i := range in.External {
		in.External[i].Age = 0
		in.External[i].Values[0] = float32(r.walked%16) / 16
	}
	switch r.mode {
	case control.ModePassive:
		in.Request = control.RequestStand
	case control.ModeStand:
		in.Request = control.RequestWalk
	case control.ModeDamping:
		in.Request = control.RequestClear
	case control.ModePolicy:
		r.walked++
	}
	if r.Script != nil {
		r.Script(r, in, r.walked)
	}
}

// Observe keeps the operator informed. Add it to the loop's observers for a run that Ticks does not drive.
func (r *Run) Observe(t *loop.Tick) { r.mode = t.Out.Mode }

// Ticks runs that many ticks, and closes the session.
func (r *Run) Ticks(t testing.TB, n int) {
	t.Helper()
	err := r.RunUntil(func(tick *loop.Tick) bool {
		r.mode = tick.Out.Mode
		n--
		return n <= 0
	})
	if closeErr := r.Close(); err != nil || closeErr != nil {
		t.Fatal(err, closeErr)
	}
}

// Record runs that many ticks, and returns the path of their log.
func (r *Run) Record(t testing.TB, n int) string {
	t.Helper()
	path := must.Get(r.Session.Record(record.Options{Path: filepath.Join(t.TempDir(), "run.mcap"), Reserve: 1})).Path
	r.Ticks(t, n)
	return path
}

// Bytes is Record, but returns the log itself.
func (r *Run) Bytes(t testing.TB, n int) []byte {
	t.Helper()
	return must.Get(os.ReadFile(r.Record(t, n)))
}

// TroubledTicks is long enough for all of Troubles, and a walk after them.
const TroubledTicks = 900

// Troubles is a Script with a bad action, bad states and missed ticks that are ridden
// out, then three faults: non_finite_action, tilt and motor_error.
func Troubles(r *Run, in *control.Input, walked int) {
	if r.mode != control.ModePolicy {
		return
	}
	st := &in.State
	switch walked {
	case 5, 80, 81, 82:
		in.SpoilAction = true
	case 8:
		in.Link = control.LinkTimeout
	case 10:
		st.Velocity[3] = 3e15
		st.Position[5] = float32(math.NaN())
	case 12:
		r.Clock.SleepUntil(in.Time + 3*r.Loop.Controller.Period())
	case 14:
		st.Velocity[2] = -20
		st.LinkErrors = 2
	case 141, 142, 143, 144, 145, 146, 147, 148, 149, 150:
		const rate = 5.2 // rad/s; the last tick is past the limit
		sin, cos := math.Sincos(float64(walked-140) * rate * 0.02 / 2)
		st.Quaternion = [4]float32{float32(cos), float32(sin)}
		st.Gyro[0] = rate
		st.Acceleration = [3]float32{0, float32(9.81 * 2 * sin * cos), float32(9.81 * (cos*cos - sin*sin))}
	case 200:
		st.Motor[7] = hal.MotorEncoder
	}
}

// puppet is a robot whose joints close half the way to their targets each tick, with noise on every sensor.
type puppet struct {
	state  hal.State
	joints int
	noise  []float32
	drawn  int
}

func newPuppet(robot *hal.Description) *puppet {
	p := &puppet{joints: len(robot.Joints), noise: onnxtest.Random(1, 1009, 0.01)}
	p.state = hal.State{Has: robot.Signals, Voltage: 28, Acceleration: [3]float32{2: 9.81}}
	for i, j := range robot.Joints {
		p.state.Position[i] = j.Rest
	}
	return p
}

func (p *puppet) Read(st *hal.State) error {
	*st = p.state
	st.Quaternion[0] = 1
	n := p.joints
	noisy := [][]float32{st.Position[:n], st.Velocity[:n], st.Torque[:n], st.Quaternion[1:], st.Gyro[:]}
	for _, values := range noisy {
		for i := range values {
			values[i] += p.noise[p.drawn]
			p.drawn = (p.drawn + 1) % len(p.noise)
		}
	}
	return nil
}

func (p *puppet) Write(c *hal.Command) error {
	st := &p.state
	st.Armed = c.Drive == hal.Active
	for i := range p.joints {
		lag := c.Position[i] - st.Position[i]
		st.Position[i] += lag / 2
		st.Velocity[i] = lag * 16
		st.Torque[i] = lag * 8
	}
	return nil
}

func (p *puppet) Close() error { return nil }
