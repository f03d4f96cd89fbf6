package session_test

import (
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/session"
)

// ask makes a request, and runs for a while.
func (b *bench) ask(r control.Request, wait time.Duration) *loop.Tick {
	_ = b.Desk.Request(r)
	return b.run(wait)
}

func TestAKeyedSpeedLivesOnlyWithinAWalk(t *testing.T) {
	b := newBench(t, nil, session.Plan{})
	keys := b.Desk.NewKeySource(0)
	b.ask(control.RequestStand, 4*time.Second)
	keys.SetVelocity([3]float32{0.3})
	if tick := b.ask(control.RequestWalk, time.Second); tick.Out.Velocity != [3]float32{} || keys.Obeyed() {
		t.Fatalf("a speed set while standing became %v", tick.Out.Velocity)
	}
	keys.SetVelocity([3]float32{0.1})
	if b.run(time.Second).Out.Velocity != [3]float32{0.1} || !keys.Obeyed() {
		t.Error("a speed set while walking was not obeyed")
	}
	b.ask(control.RequestStand, 2*time.Second)
	tick := b.ask(control.RequestWalk, time.Second)
	b.expect(t, control.ModePolicy, control.FaultNone)
	if tick.Out.Velocity != [3]float32{} || keys.Obeyed() {
		t.Errorf("the next walk set off at %v", tick.Out.Velocity)
	}
}

func TestAPresetCommandLapsesAtAStop(t *testing.T) {
	b := newBench(t, nil, session.Plan{Command: [3]float32{0.3}})
	walk := func() float32 {
		b.ask(control.RequestStand, 4*time.Second)
		defer b.expect(t, control.ModePolicy, control.FaultNone)
		return b.ask(control.RequestWalk, time.Second).Out.Velocity[0]
	}
	if first, second := walk(), walk(); first != 0.3 || second != 0.3 {
		t.Errorf("walks with no stop between were at %g and %g", first, second)
	}
	b.ask(control.RequestSit, 4*time.Second)
	b.ask(control.RequestStop, time.Second)
	b.ask(control.RequestClear, time.Second)
	if speed := walk(); speed != 0 {
		t.Errorf("after a stop it set off at %g", speed)
	}
}

func TestASignOfLifeBringsNoLostCommandBack(t *testing.T) {
	b := newBench(t, nil, session.Plan{})
	source := b.Desk.NewSource(time.Second)
	source.SetVelocity([3]float32{0.3})
	for range 3 {
		if b.run(900 * time.Millisecond).In.Velocity[0] != 0.3 {
			t.Fatal("a renewed command ended")
		}
		source.Renew()
	}
	b.run(1100 * time.Millisecond)
	source.Renew()
	if v := b.Loop.Tick().In.Velocity; v != [3]float32{} || b.Summary().Rules["source_lost"] != 1 {
		t.Errorf("asked for %v, with %v", v, b.Summary().Rules)
	}
}

func TestEndNeverDamps(t *testing.T) {
	b := newBench(t, nil, session.Plan{Auto: true})
	b.run(5 * time.Second)
	b.End()
	b.Quit()
	b.End()
	if sum := must.Get(b.Run()); sum.Failed() {
		t.Errorf("fault %+v, %+v", sum.Fault, sum.Sim)
	}
}

func TestARobotKeptPassiveCannotStandUp(t *testing.T) {
	b := newBench(t, nil, session.Plan{})
	b.run(time.Second)
	release, ok := b.KeepPassive()
	if !ok {
		t.Fatal("a passive robot cannot be kept so")
	}
	b.ask(control.RequestStand, time.Second)
	release()
	b.run(time.Second)
	b.expect(t, control.ModePassive, control.FaultNone)

	// From within the very tick that arms, until it is passive again.
	b.Loop.Operators = append(b.Loop.Operators, poll(func(*control.Input) {
		if _, ok := b.KeepPassive(); ok {
			t.Fatalf("kept passive in %v", b.Status().Mode)
		}
	}))
	b.ask(control.RequestStand, 4*time.Second)
	b.expect(t, control.ModeStand, control.FaultNone)
	b.ask(control.RequestStop, time.Second)
}
