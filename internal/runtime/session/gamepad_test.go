package session_test

import (
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
	"github.com/trotrt/trot/internal/runtime/session"
)

func TestAGamepadDrivesAndIsUnplugged(t *testing.T) {
	b := newBench(t, nil, session.Plan{})
	ranges := [3]policy.Range{{-0.2, 0.8}, {-0.3, 0.4}, {-1, 1}}
	pad := &operator.Gamepad{Desk: b.Desk, Range: func() [3]policy.Range { return ranges }}
	velocity := func(want [3]float32) {
		t.Helper()
		if got := b.run(time.Second).In.Velocity; got != want {
			t.Fatalf("the command is %v, want %v", got, want)
		}
	}
	pad.Act(gamepad.Stand)
	b.run(4 * time.Second)
	pad.Act(gamepad.Walk)
	pad.Sticks([3]float32{0.5, -1, 0})
	velocity([3]float32{0.4, -0.3, 0}) // a second of silence is no loss
	pad.Lost()
	velocity([3]float32{})
	b.expect(t, control.ModePolicy, control.FaultNone)
	pad.Sticks([3]float32{-1, 0, 0.5})
	velocity([3]float32{-0.2, 0, 0.5})
	pad.Act(gamepad.Stop)
	if b.run(20*time.Millisecond).Out.Mode != control.ModeDamping {
		t.Error("the stop button did not damp")
	}
}

func TestASilentGamepadsCommandLapses(t *testing.T) {
	b := newBench(t, nil, session.Plan{})
	pad := &operator.Gamepad{
		Desk: b.Desk, Timeout: gamepad.DefaultLayout().Timeout,
		Range: func() [3]policy.Range { return [3]policy.Range{{-1, 1}} },
	}
	for i, step := range []struct {
		event func()
		wait  time.Duration
		want  float32
	}{
		{func() { pad.Sticks([3]float32{0.5}) }, 2900 * time.Millisecond, 0.5},
		{pad.Heard, 2900 * time.Millisecond, 0.5},
		{func() {}, 200 * time.Millisecond, 0},
		{pad.Heard, time.Second, 0},
		{func() { pad.Sticks([3]float32{0.4}) }, time.Second, 0.4},
	} {
		step.event()
		if got := b.run(step.wait).In.Velocity[0]; got != step.want {
			t.Fatalf("step %d: the command is %g, want %g", i, got, step.want)
		}
	}
	if n := b.Summary().Rules["source_lost"]; n != 1 {
		t.Errorf("the lapse was counted %d times", n)
	}
}

func TestHoldToWalk(t *testing.T) {
	b := newBench(t, nil, session.Plan{})
	pad := &operator.Gamepad{Desk: b.Desk}
	for i, step := range []struct {
		actions []gamepad.Action
		wait    time.Duration
		want    control.Mode
	}{
		{[]gamepad.Action{gamepad.HoldToWalk}, 100 * time.Millisecond, control.ModePassive},
		{[]gamepad.Action{gamepad.LetGo}, 100 * time.Millisecond, control.ModePassive},
		{[]gamepad.Action{gamepad.Stand, gamepad.HoldToWalk}, 4 * time.Second, control.ModePolicy},
		{[]gamepad.Action{gamepad.LetGo}, 1500 * time.Millisecond, control.ModeStand},
		{[]gamepad.Action{gamepad.HoldToWalk, gamepad.LetGo}, 100 * time.Millisecond, control.ModeStand},
		{[]gamepad.Action{gamepad.HoldToWalk}, 100 * time.Millisecond, control.ModePolicy},
		// One press starts one walk.
		{[]gamepad.Action{gamepad.Stand}, 2 * time.Second, control.ModeStand},
	} {
		for _, a := range step.actions {
			pad.Act(a)
		}
		if got := b.run(step.wait).Out.Mode; got != step.want {
			t.Fatalf("step %d: the mode is %v, want %v", i, got, step.want)
		}
	}
}
