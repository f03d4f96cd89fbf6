package rehearse

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/loop"
)

const us = time.Microsecond

// machine is a loop in virtual time, on a computer whose caches cool. It is also that loop's robot and operator.
type machine struct {
	loop.Loop
	port.Conn
	rehearsal *Rehearsal
	idler     port.Idler
	noise     *rand.Rand

	cold, warm time.Duration // what a step takes
	slice      time.Duration // what a slice of the weights takes
	wait       time.Duration // from the poll to the state
	crowded    bool          // whatever delivers the state needs the core that the rehearsal has

	arrival, stepped, took time.Duration
	sliced                 time.Duration // when the last slice ended
	slices                 int
	runs, inferences       int // of the spare
	armed, spoil           bool
	request                control.Request
}

// oneJoint has a policy that remembers: its network has a state, and observes its last action.
func oneJoint(change func(*policy.Spec)) control.Config {
	g := onnxtest.New()
	g.Output("y", g.Layers(g.Input("x", 1, 2), 2, 1))
	g.Output("next", g.Layers(g.Input("memory", 1, 1), 1, 1))
	spec := policy.Spec{
		Name: "one", RateHz: 50, Joints: []string{"knee"}, DefaultPose: []float32{0}, Kp: []float32{20},
		Kd: []float32{1},
		Observations: []policy.Observation{{Name: "obs",
			Terms: []policy.Term{{Kind: policy.JointPosition}, {Kind: policy.LastAction}}}},
		Networks: []policy.Network{{Name: "net", File: "net.onnx", Inputs: map[string][]policy.Source{"x": {"obs"}},
			State: map[string]string{"memory": "next"}}},
		Action: policy.Action{From: "net.y", Scale: []float32{0.05}},
	}
	if change != nil {
		change(&spec)
	}
	knee := hal.Joint{
		Name: "knee", Min: -1, Max: 1, MaxTorque: 100, MaxVelocity: 30, StandKp: 60, StandKd: 3, DampKd: 2,
	}
	return control.Config{
		Robot: hal.Description{Joints: []hal.Joint{knee}}, Limits: control.DefaultLimits(),
		Policies: []*policy.Policy{must.Get(policy.New(spec, g.FS("net.onnx")))},
	}
}

type driverKind int

const (
	unrehearsed driverKind = iota
	keepsWait
	lendsWait
)

// newMachine returns one that walks.
func newMachine(t *testing.T, cfg control.Config, kind driverKind, wait time.Duration) *machine {
	t.Helper()
	m := &machine{cold: 100 * us, warm: 20 * us, wait: wait, noise: rand.New(rand.NewPCG(1, 1))}
	m.Loop = loop.Loop{Controller: must.Get(control.New(cfg)), Robot: robot{m}, Clock: new(clock.Virtual),
		Operators: []loop.Operator{m}}
	if kind != unrehearsed {
		var driver port.Waiter
		if kind == lendsWait {
			driver = m
		}
		r := must.Get(New(m.Controller, cfg, m.Clock, driver))
		r.timer.work = func() {
			r.spare.out.Inferred = false
			r.spare.step()
			m.step()
			m.runs++
			if r.spare.out.Inferred {
				m.inferences++
			}
			if m.crowded {
				m.arrival = max(m.arrival, m.Clock.Now()+m.wait)
			}
		}
		readSlice := r.timer.slice
		r.timer.slice = func() {
			readSlice()
			m.Clock.SleepUntil(m.Clock.Now() + m.slice)
			m.sliced = m.Clock.Now()
			m.slices++
		}
		m.rehearsal, m.Rehearser, m.Observers = r, r, []loop.Observer{m, r}
	}
	m.Start(cfg.Robot.Joints)
	m.walk(t)
	return m
}

func (m *machine) walk(t *testing.T) {
	t.Helper()
	for range 500 {
		switch m.Tick().Out.Mode {
		case control.ModePassive:
			m.request = control.RequestStand
		case control.ModeStand:
			m.request = control.RequestWalk
		case control.ModeDamping:
			m.request = control.RequestClear
		case control.ModePolicy:
			return
		}
	}
	t.Fatal("the robot did not walk")
}

// step passes the time of one.
func (m *machine) step() {
	m.took = m.cold
	if m.Clock.Now()-m.stepped < time.Millisecond {
		m.took = m.warm
	}
	m.Clock.SleepUntil(m.Clock.Now() + m.took)
	m.stepped = m.Clock.Now()
}

func (m *machine) WhileWaiting(idler port.Idler) { m.idler = idler }

func (m *machine) Read(_ []byte, deadline time.Duration) (int, error) {
	m.Clock.SleepUntil(min(deadline, m.arrival))
	if m.Clock.Now() < m.arrival {
		return 0, hal.ErrTimeout
	}
	return 1, nil
}

func (m *machine) Poll(in *control.Input) {
	in.Request, m.request = m.request, control.RequestNone
	in.SpoilAction, m.spoil = m.spoil, false
	in.Delay = 0 // the one input that a rehearsal is meant to change
	m.step()
}

// Observe puts the virtual time of the step in place of the real one.
func (m *machine) Observe(t *loop.Tick) { t.Step = m.took }

func (m *machine) run(ticks int) (last *loop.Tick) {
	for range ticks {
		last = m.Tick()
	}
	return last
}

type robot struct{ *machine }

func (r robot) Read(s *hal.State) error {
	r.arrival = r.Clock.Now() + r.wait
	_, err := port.ReadIdling(r.machine, nil, r.arrival+time.Second, r.idler)
	*s = hal.State{Quaternion: [4]float32{1}, Acceleration: [3]float32{2: 9.81}, Armed: r.armed}
	s.Position[0], s.Gyro[0] = r.noise.Float32()/100, r.noise.Float32()/100
	return err
}

func (r robot) Write(c *hal.Command) error {
	r.armed = c.Drive == hal.Active
	return nil
}

func (robot) Close() error { return nil }

// firstVerdict is the number of a policy's ticks until there is one.
const firstVerdict = windowSize + trialTicks

func TestTheStepIsWarmAndNothingIsLater(t *testing.T) {
	for _, kind := range []driverKind{keepsWait, lendsWait} {
		for _, wait := range []time.Duration{0, 50 * us, 250 * us, 600 * us, 2000 * us} {
			m := newMachine(t, oneJoint(nil), kind, wait)
			// Runs before the tick have cooled by the end of a long wait.
			pays := kind == lendsWait || wait < time.Millisecond
			want := m.cold
			if pays {
				want = m.warm
			}
			for i := range 2 * firstVerdict {
				got := m.Tick()
				if got.WakeLate != 0 || got.Wait != wait || i >= firstVerdict && got.Response != want {
					t.Fatalf("driver %d, wait %v, tick %d: %+v", kind, wait, i, got)
				}
			}
			counts := m.rehearsal.Counts()
			if counts.Pays != pays || counts.Overruns != 0 || counts.Ticks == 0 || m.inferences != m.runs {
				t.Errorf("driver %d, wait %v: %+v; %d of %d runs inferred", kind, wait, counts, m.inferences, m.runs)
			}
		}
	}
}

func TestSlicesGoOnUntilTheStateComes(t *testing.T) {
	for _, c := range []struct {
		kind driverKind
		wait time.Duration
	}{{keepsWait, 0}, {lendsWait, 50 * us}, {lendsWait, 250 * us}, {lendsWait, 2000 * us}} {
		m := newMachine(t, oneJoint(nil), c.kind, c.wait)
		m.slice = 3 * us
		m.run(firstVerdict)
		for range 2 * windowSize {
			got := m.Tick()
			gap := m.arrival - m.sliced
			if gap > longestSlice || got.WakeLate != 0 || got.Wait+got.Response > c.wait+m.slice+m.warm {
				t.Fatalf("driver %d, wait %v: the last slice ended %v before the state: %+v", c.kind, c.wait, gap, got)
			}
		}
		if counts := m.rehearsal.Counts(); counts.Overruns != 0 {
			t.Errorf("driver %d, wait %v: %+v", c.kind, c.wait, counts)
		}
	}
}

func TestSlicesStopWhenTheStateIsOverdue(t *testing.T) {
	m := newMachine(t, oneJoint(nil), lendsWait, 250*us)
	m.slice = 3 * us
	m.run(firstVerdict)
	m.wait = 5000 * us
	got := m.Tick()
	if lasted := m.sliced - got.In.Time; lasted < 240*us || lasted > 250*us+longestSlice {
		t.Errorf("they went on for %v", lasted)
	}
}

func TestNoBitChanges(t *testing.T) {
	cfg := oneJoint(nil)
	plain, rehearsed := newMachine(t, cfg, unrehearsed, 250*us), newMachine(t, cfg, lendsWait, 250*us)
	for i := range 400 {
		for _, m := range []*machine{plain, rehearsed} {
			m.spoil = i == 100
			if i == 200 {
				m.request = control.RequestStop
			}
			if i == 210 {
				m.walk(t)
			}
		}
		want, got := plain.Tick().Out, rehearsed.Tick().Out
		// The spoilt action is NaN, which equals nothing.
		if i != 100 && !reflect.DeepEqual(got, want) {
			t.Fatalf("tick %d gave %+v, and without a rehearsal %+v", i, got, want)
		}
		if !bytes.Equal(plain.Controller.AppendState(nil), rehearsed.Controller.AppendState(nil)) {
			t.Fatalf("the states differ after tick %d", i)
		}
	}
	if ticks := rehearsed.rehearsal.Counts().Ticks; ticks < 300 || rehearsed.inferences != rehearsed.runs {
		t.Errorf("%d ticks were rehearsed, and %d of %d runs inferred", ticks, rehearsed.inferences, rehearsed.runs)
	}
}

func TestItSwitchesItselfOffAndOnAgain(t *testing.T) {
	m := newMachine(t, oneJoint(nil), lendsWait, 2000*us)
	m.warm = 95 * us
	m.run(firstVerdict)
	tried := m.runs
	m.run(shortestHold - 1)
	if tried == 0 || m.runs != tried || m.rehearsal.Counts().Pays {
		t.Errorf("with nothing to gain, %d runs became %d", tried, m.runs)
	}
	m.warm = 20 * us
	if got := m.run(2 * trialTicks); got.Response != m.warm {
		t.Errorf("with much to gain, the response takes %v", got.Response)
	}
	m.warm = m.cold
	m.run(shortestHold + trialTicks)
	if m.rehearsal.Counts().Pays {
		t.Error("it stays on once the gain has gone")
	}
}

func TestItSwitchesItselfOffIfItHoldsTheStateUp(t *testing.T) {
	m := newMachine(t, oneJoint(nil), lendsWait, 600*us)
	m.crowded = true
	for range firstVerdict {
		if got := m.Tick(); got.Wait > 2*m.wait {
			t.Fatalf("the wait grew to %v", got.Wait)
		}
	}
	if got := m.Tick(); got.Wait != m.wait || m.rehearsal.Counts().Pays {
		t.Errorf("the wait is still %v", got.Wait)
	}
}

func TestAStepThatDoesNotFitIsNeverRehearsed(t *testing.T) {
	m := newMachine(t, oneJoint(nil), lendsWait, 2000*us)
	m.cold = 2500 * us
	m.run(2 * firstVerdict)
	if m.runs != 0 {
		t.Errorf("%d runs", m.runs)
	}
}

func TestAnEarlyStateIsCountedAndThenExpected(t *testing.T) {
	m := newMachine(t, oneJoint(nil), lendsWait, 2000*us)
	m.run(2 * firstVerdict)
	m.wait = 1605 * us
	got := m.Tick()
	if m.rehearsal.Counts().Overruns != 1 || got.Wait > m.wait || got.Delay > m.wait+2*m.warm {
		t.Errorf("%+v after %+v", m.rehearsal.Counts(), got)
	}
	if got = m.run(windowSize); m.rehearsal.Counts().Overruns != 1 || got.Response != m.warm {
		t.Errorf("%+v after %+v", m.rehearsal.Counts(), got)
	}
}

func TestTheSpareRunsNoSlowNetwork(t *testing.T) {
	m := newMachine(t, oneJoint(func(s *policy.Spec) {
		slow := s.Networks[0]
		slow.Name, slow.Every = "slow", 2
		s.Networks[0].Inputs = map[string][]policy.Source{"x": {"obs[0:1]", "slow.y"}}
		s.Networks = []policy.Network{slow, s.Networks[0]}
	}), lendsWait, 250*us)
	m.run(firstVerdict)
	putOff := 0
	for range 10 {
		if m.Tick().Out.Rules&control.RuleNetworkLate != 0 {
			t.Error("the real controller went without the slow network")
		}
		if m.rehearsal.spare.out.Rules&control.RuleNetworkLate != 0 {
			putOff++
		}
	}
	if n := len(m.rehearsal.weights[0].models); n != 1 {
		t.Errorf("the slices cover %d networks, and only one is not slow", n)
	}
	if n := m.Controller.Warm(); n != 1 {
		t.Errorf("warming the real controller runs %d networks, and only one is not slow", n)
	}
	if putOff != 5 || m.inferences != m.runs {
		t.Errorf("the spare put off %d runs of 5, and %d of its %d steps inferred", putOff, m.inferences, m.runs)
	}
}

func TestARunThatStallsIntoItsTickIsCounted(t *testing.T) {
	m := newMachine(t, oneJoint(nil), keepsWait, 0)
	m.run(2 * firstVerdict)
	m.cold = 600 * us
	if got := m.Tick(); got.WakeLate == 0 || m.rehearsal.Counts().Overruns != 1 {
		t.Errorf("%+v after %+v", m.rehearsal.Counts(), got)
	}
}

func TestItSwitchesItselfOffWhenOthersKeepTakingTheCore(t *testing.T) {
	for _, kind := range []driverKind{keepsWait, lendsWait} {
		for _, c := range []struct {
			every    int // ticks, one of which loses the core during a slice
			priority bool
			pays     bool
			overruns int64
		}{{5, false, false, 3}, {40, false, true, 5}, {5, true, false, 10}, {20, true, true, 10}} {
			m := newMachine(t, oneJoint(nil), kind, 600*us)
			if c.priority {
				m.rehearsal.HasPriority()
			}
			m.run(firstVerdict)
			for i := range 200 {
				m.slice = 3 * us
				if i%c.every == 0 {
					m.slice = 3000 * us
				}
				m.Tick()
			}
			if got := m.rehearsal.Counts(); got.Pays != c.pays || got.Overruns != c.overruns {
				t.Errorf("driver %d, with %+v: %+v", kind, c, got)
			}
		}
	}
}

func TestTrialsBecomeRare(t *testing.T) {
	trial, plain := newTrial(), 0
	const ticks = 100_000
	for range ticks {
		response := 20 * us
		if !trial.on() {
			response = 100 * us
			plain++
		}
		trial.add(0, response)
	}
	if plain > ticks/300 || plain < ticks/longestHold*windowSize {
		t.Errorf("%d of %d ticks went without a rehearsal", plain, ticks)
	}
}

func TestNothingIsAllocated(t *testing.T) {
	m := newMachine(t, oneJoint(nil), lendsWait, 250*us)
	m.slice = 3 * us
	if n := testing.AllocsPerRun(5, func() { m.run(shortestHold) }); n != 0 || m.inferences == 0 || m.slices == 0 {
		t.Errorf("%g allocations, with %d runs and %d slices", n, m.inferences, m.slices)
	}
}
