package session_test

import (
	"errors"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/spawn"
)

// bench is the demo robot behind the wire protocol, in virtual time.
type bench struct {
	*session.Session
	clock *clock.Virtual
	world *sim.World
	cable emulate.Cable
	tap   *tap
}

// tap keeps the last command that crossed the wire.
type tap struct {
	port.Device
	parser    wire.Parser
	base      wire.Base
	last      wire.Command
	whole     [wire.MaxPayload]byte
	nonFinite int
}

func (t *tap) Baud() int { return port.Baud(t.Device) }

func (t *tap) Receive(now time.Duration, in, reply []byte) []byte {
	for _, b := range in {
		f, _ := t.parser.Feed(b)
		if f.Kind == wire.KindShort {
			f.Payload, _ = t.base.Expand(t.whole[:], f.Payload) // Decode refuses what this does
		} else if f.Kind != wire.KindCommand {
			continue
		}
		t.base.Set(f.Seq, f.Payload)
		if t.last.Decode(f.Payload, 12) != nil || !t.last.Finite(12) {
			t.nonFinite++
		}
	}
	return t.Device.Receive(now, in, reply)
}

func newBench(t testing.TB, p *policy.Policy, plan session.Plan) *bench {
	t.Helper()
	if p == nil {
		p = must.Get(config.DemoPolicy())
	}
	b := &bench{clock: new(clock.Virtual)}
	plan.Robot, plan.Policies = must.Get(config.LoadRobot("demo")), []*policy.Policy{p}
	plan.Connect = func(plan *session.Plan) (session.Link, error) {
		b.world = must.Get(sim.New(&plan.Robot.Description))
		rig := must.Get(emulate.New(plan.Robot, b.world))
		b.tap = &tap{Device: rig.Lines[0].Device}
		rig.Lines[0].Device = b.tap
		b.clock.Every(session.EmulatedStep, b.world.AdvanceTo)
		cables := rig.Connect(b.clock)
		b.cable = cables[rig.Lines[0].Name]
		options := hardware.Options{Period: p.Period(), Clock: b.clock, Dial: cables.Dial}
		device, err := hardware.Open(plan.Robot, options)
		return session.Link{Device: device, Clock: b.clock, World: b.world}, err
	}
	b.Session = must.Get(session.Open(plan))
	b.Loop.Start(b.Robot.Joints)
	t.Cleanup(func() { b.Close() })
	return b
}

func (b *bench) run(d time.Duration) (last *loop.Tick) {
	for end := b.clock.Now() + d; b.clock.Now() < end; {
		last = b.Loop.Tick()
	}
	return last
}

func (b *bench) expect(t *testing.T, mode control.Mode, fault control.FaultCode) {
	t.Helper()
	if s := b.Status(); s.Mode != mode || s.Fault.Code != fault {
		t.Fatalf("in %v with %v, want %v with %v", s.Mode, s.Fault.Code, mode, fault)
	}
}

// trapped is a policy that turns NaN once it is told to go faster than limit.
func trapped(limit float32) *policy.Policy {
	spec := must.Get(config.DemoPolicy()).Spec()
	terms := []policy.Term{{Kind: policy.CommandTerm}, {Kind: policy.Phase, Period: time.Second}}
	spec.Observations = []policy.Observation{{Name: "obs", Terms: terms}}
	spec.Networks = []policy.Network{{Name: "n", File: "trap.onnx", Inputs: map[string][]policy.Source{"obs": {"obs"}}}}
	spec.Action.From = "n.actions"
	return must.Get(policy.New(spec, onnxtest.NaNAbove(0, limit, 5, 16, 12).FS("trap.onnx")))
}

func TestAModelThatTurnsNaN(t *testing.T) {
	b := newBench(t, trapped(0.3), session.Plan{Auto: true})
	b.run(5 * time.Second)
	b.Desk.NewSource(0).SetVelocity([3]float32{0.5})
	var good [hal.MaxJoints]float32
	for tick := b.Loop.Tick(); tick.Out.Mode == control.ModePolicy; tick = b.Loop.Tick() {
		b.clock.SleepUntil(b.clock.Now() + 5*time.Millisecond) // the command crosses the wire
		if tick.Out.Rules&control.RuleBadAction == 0 {
			good = b.tap.last.Position
		} else if b.tap.last.Position != good {
			t.Error("the targets did not hold")
		}
	}
	b.run(time.Second)
	sum := b.Summary()
	if sum.NonFiniteActions != 3 || sum.Fault.Code != "non_finite_action" ||
		!strings.Contains(sum.Fault.Message, `node "trap"`) {
		t.Errorf("%d bad actions, then %+v", sum.NonFiniteActions, sum.Fault)
	}
	if last := b.tap.last; b.tap.nonFinite != 0 || last.Drive != hal.Damp || last.Kp[0] != 0 || last.Kd[0] <= 0 {
		t.Errorf("%d non-finite commands, and the last is %+v", b.tap.nonFinite, last)
	}
}

func TestAModelThatIsNaNWhenStandingIsRefused(t *testing.T) {
	robot := must.Get(config.LoadRobot("demo"))
	_, err := session.Open(session.Plan{Robot: robot, Policies: []*policy.Policy{trapped(-1)}})
	if err == nil || !strings.Contains(err.Error(), `node "trap"`) {
		t.Errorf("got %v", err)
	}
}

func TestAfterAnUnplugTheOperatorDecides(t *testing.T) {
	b := newBench(t, nil, session.Plan{})
	_ = b.Desk.Request(control.RequestStand)
	b.run(4 * time.Second)
	b.cable.Unplug()
	b.run(time.Second)
	b.cable.Plug()
	b.run(2 * time.Second)
	b.expect(t, control.ModeDamping, control.FaultLinkLost)
	if b.Status().Link != control.LinkOK || b.Status().State.Armed {
		t.Error("the link should be back, and the device disarmed")
	}
	_ = b.Desk.Request(control.RequestClear)
	_ = b.Desk.Request(control.RequestStand)
	b.run(4 * time.Second)
	b.expect(t, control.ModeStand, control.FaultNone)
}

func TestQuitting(t *testing.T) {
	for quits, want := range map[int]control.FaultCode{1: control.FaultNone, 2: control.FaultStopped} {
		b := newBench(t, nil, session.Plan{Auto: true, Command: [3]float32{0.5}})
		b.run(5 * time.Second)
		for range quits {
			b.Quit()
		}
		sum := must.Get(b.Run())
		if fault, _ := b.Faults(); fault.Code != want || quits == 1 && (sum.Sim.Fell || b.tap.last.Drive != hal.Limp) {
			t.Errorf("%d quits: fault %v, drive %d, %+v", quits, fault.Code, b.tap.last.Drive, sum.Sim)
		}
	}
}

type poll func(*control.Input)

func (p poll) Poll(in *control.Input) { p(in) }

func TestAPanicDamps(t *testing.T) {
	b := newBench(t, nil, session.Plan{Auto: true})
	b.run(5 * time.Second)
	b.Loop.Operators = append(b.Loop.Operators, poll(func(*control.Input) { panic("oops") }))
	err := b.RunUntil(func(*loop.Tick) bool { return true })
	b.clock.SleepUntil(b.clock.Now() + 10*time.Millisecond)
	if !errors.Is(err, session.ErrPanic) || b.tap.last.Drive != hal.Damp {
		t.Errorf("error %v, drive %d", err, b.tap.last.Drive)
	}
}

func TestAPanicBesideTheTickDamps(t *testing.T) {
	b := newBench(t, nil, session.Plan{Auto: true})
	b.run(5 * time.Second)
	crash := sync.OnceFunc(func() { spawn.Go(func() { panic("oops") }) })
	err := b.RunUntil(func(*loop.Tick) bool { crash(); return false })
	b.clock.SleepUntil(b.clock.Now() + 10*time.Millisecond)
	if !errors.Is(err, session.ErrPanic) || !strings.Contains(err.Error(), "oops") || b.tap.last.Drive != hal.Damp {
		t.Errorf("error %v, drive %d", err, b.tap.last.Drive)
	}
}

func TestARefusedAutomaticRunEnds(t *testing.T) {
	b := newBench(t, nil, session.Plan{Auto: true})
	b.Loop.Operators = append(b.Loop.Operators, poll(func(in *control.Input) { in.State.Position[0] = 2.5 }))
	if sum := must.Get(b.Run()); sum.Fault == nil || sum.Fault.Code != "joint_out_of_range" || !sum.Failed() {
		t.Errorf("got %+v", sum.Fault)
	}
}

func TestMissedTicksAreSkipped(t *testing.T) {
	b := newBench(t, nil, session.Plan{Auto: true})
	due := b.run(5 * time.Second).In.Time
	b.clock.SleepUntil(due + 65*time.Millisecond)
	tick := b.Loop.Tick()
	if tick.Missed != 2 || tick.In.Time != due+60*time.Millisecond || tick.WakeLate != 45*time.Millisecond {
		t.Errorf("missed %d, %v late", tick.Missed, tick.WakeLate)
	}
	if tick := b.Loop.Tick(); tick.Missed != 0 || tick.In.Time != due+80*time.Millisecond {
		t.Errorf("the next tick is %v later", tick.In.Time-due)
	}
	b.expect(t, control.ModePolicy, control.FaultNone)
}

func TestLostSourcesStopTheRobot(t *testing.T) {
	b := newBench(t, nil, session.Plan{Auto: true, Command: [3]float32{0.25}})
	asked := func(after time.Duration, want float32) {
		t.Helper()
		if got := b.run(after).In.Velocity[0]; got != want {
			t.Errorf("asked for %g, want %g", got, want)
		}
	}
	asked(5*time.Second, 0.25)
	script, stick := b.Desk.NewSource(operator.Deadman), b.Desk.NewSource(0)
	script.SetVelocity([3]float32{0.5})
	asked(460*time.Millisecond, 0.5)
	asked(60*time.Millisecond, 0)
	stick.SetVelocity([3]float32{0.125})
	script.Close()
	asked(2*time.Second, 0.125)
	stick.Close()
	asked(time.Millisecond, 0)
	if n := b.Summary().Rules["source_lost"]; n != 2 {
		t.Errorf("counted %d losses", n)
	}
}

func TestStopCancelsWaitingRequests(t *testing.T) {
	b := newBench(t, nil, session.Plan{})
	for _, r := range []control.Request{control.RequestClear, control.RequestStand, control.RequestStop} {
		_ = b.Desk.Request(r)
	}
	b.run(time.Second)
	b.expect(t, control.ModeDamping, control.FaultStopped)
}

func TestTheEstimateFollowsTheTruth(t *testing.T) {
	for name, lacks := range map[string]hal.Signals{
		"all": 0, "no torque": hal.HasTorque, "no accelerometer": hal.HasAcceleration,
	} {
		b := newBench(t, nil, session.Plan{Auto: true, Command: [3]float32{0.5, 0.2, 0.5}})
		b.Loop.Operators = append(b.Loop.Operators, poll(func(in *control.Input) { in.State.Has &^= lacks }))
		b.run(5 * time.Second)
		var squares float64
		for range 200 {
			tick := b.Loop.Tick()
			for i, v := range tick.Out.Estimate[:2] {
				squares += math.Pow(float64(v-tick.In.State.LinearVelocity[i]), 2)
			}
		}
		if rms := math.Sqrt(squares / 200); !(rms < 0.06) {
			t.Errorf("%s: %.3f m/s RMS off", name, rms)
		}
	}
}

func TestATickDoesNotAllocate(t *testing.T) {
	// The ticks that are counted enter the policy, which happens once in a run. So each try is a new run.
	count := func() float64 {
		b := newBench(t, nil, session.Plan{Auto: true, Command: [3]float32{0.4}})
		b.run(time.Second)
		defer b.expect(t, control.ModePolicy, control.FaultNone)
		return testing.AllocsPerRun(1, func() { b.run(2 * time.Second) })
	}
	if n := min(count(), count(), count()); n != 0 {
		t.Errorf("%g allocations in 100 ticks", n)
	}
}
